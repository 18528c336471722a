"""What happens before a route: the key is checked, and the body is bounded in size and in time."""

import asyncio
from contextlib import suppress

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from gatebot.core.errors import GateError
from gatebot.http.site import Site
from gatebot.store.agent_keys import Agent
from gatebot.workspace.layout import MAX_MANIFEST_BYTES, MAX_PACKET_BYTES

NO_KEY = "No valid key. Send `Authorization: Bearer KEY`, with a key from `gatebot agent add`."
# A packet, and the form around it.
_MAX_FORM = MAX_PACKET_BYTES + 2 * MAX_MANIFEST_BYTES
_SILENCE = 30
# So that a flood of wrong keys takes little of the bot's time.
_PAUSE_FOR_A_STRANGER = 0.25


class Admission:
    def __init__(self, site: Site, app: ASGIApp) -> None:
        self._site = site
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_marked(message: Message) -> None:
            if message["type"] == "http.response.start":
                # By the first, a client tells this reply from a proxy's page.
                marks = {"Gatebot-Api": "1", "Connection": "close", "Cache-Control": "no-store"}
                MutableHeaders(scope=message).update(marks)
            await send(message)

        headers = Headers(scope=scope)
        limit = _MAX_FORM if is_form(headers) else MAX_MANIFEST_BYTES
        try:
            agent = await self._agent(headers)
            if int(headers.get("content-length", 0)) > limit:
                raise _too_large()
        except HTTPException as refusal:
            reply = JSONResponse({"error": refusal.detail}, refusal.status_code, refusal.headers)
            await reply(scope, receive, send_marked)
            return
        scope["state"] = {"site": self._site, "agent": agent}
        await self._app(scope, _bounded(receive, limit), send_marked)

    async def _agent(self, headers: Headers) -> Agent:
        site = self._site
        scheme, _, key = headers.get("authorization", "").partition(" ")
        try:
            agent = site.keys.with_key(key.strip()) if scheme.lower() == "bearer" else None
        except (GateError, OSError):
            raise HTTPException(503, "The bot cannot read its keys. `gatebot agent list` says why.") from None
        workspace = site.service.workspaces.get(agent.workspace) if agent else None
        if not agent or not workspace or workspace.is_removed:
            await asyncio.sleep(_PAUSE_FOR_A_STRANGER)
            raise HTTPException(401, NO_KEY, {"WWW-Authenticate": "Bearer"})
        with suppress(OSError):
            site.keys.note_contact(agent, site.service.clock())
        return agent


def is_form(headers: Headers) -> bool:
    return headers.get("content-type", "").lower().startswith("multipart/form-data")


def _too_large() -> HTTPException:
    return HTTPException(413, "The limit is 1 MiB for a manifest, and 100 files and 1 GiB for a packet.")


def _bounded(receive: Receive, limit: int) -> Receive:
    size = 0

    async def receive_some() -> Message:
        nonlocal size
        try:
            async with asyncio.timeout(_SILENCE):
                message = await receive()
        except TimeoutError:
            raise HTTPException(408, f"No more of the body came for {_SILENCE} seconds.") from None
        size += len(message.get("body", b""))
        if size > limit:
            raise _too_large()
        return message

    return receive_some
