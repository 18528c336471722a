"""The demo's chat page: the owner's side of the local Bot API server, in a browser."""

import asyncio
import hashlib
import io
import json
import secrets
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from importlib.resources import files
from typing import TypeVar
from urllib.parse import quote

from aiohttp import web
from aiohttp.typedefs import Handler
from PIL import Image
from pydantic import BaseModel, Field, ValidationError

from gatebot.core.errors import GateError
from gatebot.demo.botapi import Attachment, LocalTelegram, Message, Person
from gatebot.demo.botapi.content import MAX_CAPTION, MAX_TEXT
from gatebot.demo.botapi.loopback import HOST, Loopback
from gatebot.demo.botapi.model import AttachmentKind, Json
from gatebot.demo.tour import STEPS, Tour

CONTENT_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}
PAGE_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
)
FILE_POLICY = "default-src 'none'; frame-ancestors 'none'; sandbox"
HEADERS = {
    "Content-Security-Policy": PAGE_POLICY,
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
ANSWER_CHECK_SECONDS = 0.02
MAX_ATTACHMENT_BYTES = 25_000_000

Body = TypeVar("Body", bound=BaseModel)


class Typed(BaseModel):
    text: str = Field(min_length=1, max_length=MAX_TEXT)
    reply_to: int | None = None


class Attached(BaseModel):
    name: str = Field(min_length=1, max_length=255)
    text: str = Field("", max_length=MAX_CAPTION)
    reply_to: int | None = None


class Tried(BaseModel):
    step: str


class Tapped(BaseModel):
    message: int
    data: str


class ChatPage:
    def __init__(
        self,
        tg: LocalTelegram,
        owner: Person,
        read_decisions: Callable[[], str],
        packets_dir: str,
        tour: Tour | None = None,
    ) -> None:
        """With no `tour`, the page shows the chat without the demo's welcome and guide."""
        self._tour = tour
        self._tg = tg
        self._owner = owner
        self._read_decisions = read_decisions
        self._packets_dir = packets_dir
        self._secret = secrets.token_urlsafe(16)
        self._loopback = Loopback()
        self._assets = {asset.name: asset for asset in (files("gatebot.demo") / "static").iterdir()}

    @property
    def url(self) -> str:
        return f"{self._loopback.origin}/{self._secret}/"

    async def start(self, port: int = 0) -> None:
        app = web.Application(middlewares=[self._guard], client_max_size=MAX_ATTACHMENT_BYTES)
        app.router.add_get("/{secret}/", self._asset)
        app.router.add_get("/{secret}/static/{name}", self._asset)
        app.router.add_get("/{secret}/state", self._state)
        app.router.add_get("/{secret}/files/{id:[0-9]{1,18}}", self._file)
        app.router.add_post("/{secret}/say", self._say)
        app.router.add_post("/{secret}/tap", self._tap)
        app.router.add_post("/{secret}/attach", self._attach)
        app.router.add_post("/{secret}/try", self._try)
        app.on_response_prepare.append(_add_headers)
        await self._loopback.start(app, port)

    async def stop(self) -> None:
        await self._loopback.stop()

    @web.middleware
    async def _guard(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        """The secret keeps other pages out; Host defeats DNS rebinding, and Origin a leaked address."""
        port = self._loopback.port
        known_host = request.host in (f"{HOST}:{port}", f"localhost:{port}")
        origin = request.headers.get("Origin")
        own_origin = origin == f"http://{request.host}" or (origin is None and request.method == "GET")
        knows_secret = secrets.compare_digest(quote(request.match_info.get("secret", "")), self._secret)
        if not (known_host and own_origin and knows_secret):
            raise web.HTTPForbidden(text="Open the whole address that `gatebot demo` printed.")
        return await handler(request)

    async def _asset(self, request: web.Request) -> web.Response:
        name = request.match_info.get("name", "index.html")
        content_type = CONTENT_TYPES.get(name.rpartition(".")[2])
        if name not in self._assets or content_type is None:
            raise web.HTTPNotFound
        return web.Response(body=self._assets[name].read_bytes(), content_type=content_type, charset="utf-8")

    async def _state(self, request: web.Request) -> web.Response:
        state = {
            "messages": [_view(message) for message in self._tg.messages(self._owner.id)],
            "commands": self._tg.commands,
            "decisions": self._decisions(),
            "packets_dir": self._packets_dir,
            "guide": self._tour and asdict(self._tour.guide()),
        }
        version = hashlib.sha256(json.dumps(state).encode()).hexdigest()
        if request.query.get("unless") == version:
            return web.Response(status=204)
        return web.json_response({**state, "version": version})

    async def _file(self, request: web.Request) -> web.Response:
        file = self._message(int(request.match_info["id"])).attachment
        if file is None:
            raise web.HTTPNotFound
        # The type never comes from the name. A browser reads any raster format as image/jpeg, but no SVG.
        content_type = "image/jpeg" if file.kind == "photo" else "application/octet-stream"
        headers = {
            "Content-Disposition": f"attachment; filename*=UTF-8''{quote(file.name, '', errors='replace')}",
            "Content-Security-Policy": FILE_POLICY,
        }
        return web.Response(body=file.data, content_type=content_type, headers=headers)

    async def _say(self, request: web.Request) -> web.Response:
        typed = await _read(request, Typed)
        target = None if typed.reply_to is None else self._message(typed.reply_to)
        return web.json_response({"id": self._tg.say(self._owner, typed.text, reply_to=target).id})

    async def _attach(self, request: web.Request) -> web.Response:
        try:
            attached = Attached.model_validate(dict(request.query))
            data = await request.read()
        except ValidationError:
            raise web.HTTPBadRequest(
                text=f"A file needs a name, and at most {MAX_CAPTION} characters of text."
            ) from None
        except web.HTTPRequestEntityTooLarge:
            raise web.HTTPBadRequest(text="That file is over 25 MB. Choose a smaller one.") from None
        if not data:
            raise web.HTTPBadRequest(text="That file is empty. Choose another.")
        target = None if attached.reply_to is None else self._message(attached.reply_to)
        file = Attachment(_kind_of(data), attached.name, data)
        message = self._tg.say(self._owner, attached.text, reply_to=target, attach=file)
        return web.json_response({"id": message.id})

    async def _try(self, request: web.Request) -> web.Response:
        tried = await _read(request, Tried)
        if self._tour is None or tried.step not in STEPS:
            raise web.HTTPNotFound(text="This chat has no such example.")
        try:
            return web.json_response({"is_new": await self._tour.send(tried.step)})
        except GateError as error:
            raise web.HTTPConflict(text=str(error)) from None

    async def _tap(self, request: web.Request) -> web.Response:
        tapped = await _read(request, Tapped)
        tap = self._tg.tap_data(self._owner, self._message(tapped.message), tapped.data)
        with suppress(TimeoutError):
            async with asyncio.timeout(self._tg.answer_window):
                while not tap.answered:
                    await asyncio.sleep(ANSWER_CHECK_SECONDS)
        return web.json_response({"answered": tap.answered, "answer": tap.answer, "alert": tap.alert})

    def _message(self, message_id: int) -> Message:
        chat = self._tg.chats.get(self._owner.id)
        if chat is None or message_id not in chat.history:
            raise web.HTTPNotFound(text="That message is gone.")
        return chat.history[message_id]

    def _decisions(self) -> str:
        try:
            return self._read_decisions()
        except FileNotFoundError:
            return ""


async def _add_headers(request: web.Request, response: web.StreamResponse) -> None:
    for name, value in HEADERS.items():
        response.headers.setdefault(name, value)


async def _read(request: web.Request, model: type[Body]) -> Body:
    try:
        return model.model_validate_json(await request.read())
    except ValidationError:
        raise web.HTTPBadRequest(text="That could not be sent.") from None


def _kind_of(data: bytes) -> AttachmentKind:
    try:
        Image.open(io.BytesIO(data), formats=("JPEG", "PNG")).verify()
    except (OSError, SyntaxError, Image.DecompressionBombError):
        return "document"
    return "photo"


def _view(message: Message) -> Json:
    file, target = message.attachment, message.reply_to
    return {
        **_summary(message),
        "date": message.date,
        "text": message.text,
        "entities": message.entities,
        "buttons": [[vars(button) for button in row] for row in message.buttons],
        "force_reply": message.force_reply,
        "placeholder": message.placeholder,
        "file": file and {"kind": file.kind, "name": file.name, "size": len(file.data)},
        "album": message.album,
        "reply_to": target and _summary(target),
        "quote": message.quote,
    }


def _summary(message: Message) -> Json:
    excerpt = message.text[:120] or (message.attachment.name if message.attachment else "")
    return {
        "id": message.id,
        "own": message.sender is not None,
        "author": message.sender.name if message.sender else "gatebot",
        "excerpt": "Deleted message" if message.deleted else excerpt,
    }
