"""The operations, done for one agent. It reaches only the packets that bear its name."""

import asyncio
import re
import secrets
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from contextvars import copy_context
from functools import partial
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import quote

from starlette.exceptions import HTTPException
from starlette.requests import Request

from gatebot.client.folder.operations import FolderOperations
from gatebot.client.operations import is_open
from gatebot.core.call import ID_PATTERN, Call
from gatebot.core.content import Content
from gatebot.core.errors import GateError, PacketError
from gatebot.core.fields import standard_name
from gatebot.core.instruction import PREFIX as INSTRUCTION
from gatebot.core.names import same_name
from gatebot.core.packet import Packet, PacketKey, State
from gatebot.http.admission import NO_KEY
from gatebot.http.bodies import Body
from gatebot.http.site import Site
from gatebot.service.unit import Service
from gatebot.service.workspaces import Workspace
from gatebot.store.agent_keys import Agent
from gatebot.sync.claims import Caller
from gatebot.sync.requests import RequestServer
from gatebot.workspace.commands.dispatch import parse_request
from gatebot.workspace.facts import packet_facts
from gatebot.workspace.layout import id_problem
from gatebot.workspace.requests import PROTOCOL, Reply

T = TypeVar("T")
MAX_WAITING = 250
_LOOK_UP_EVERY = 1
_CLAIM_AGAIN_AFTER = 0.05
_SERVED = {"bot_running": True, "served": True}
_NO_FOLDER = """

## On this machine

`packets/` is on the bot's machine, so you cannot write or edit there. To file or revise a packet, give
`gatebot submit ID` its fields, and each of its files with `--file`.
"""
_TAKEN_UP = (State.CLAIMED, State.UNCONFIRMED, State.DONE, State.FAILED)


class Access:
    """It is also the link by which the folder's operations, in their thread, reach the bot."""

    def __init__(self, request: Request) -> None:
        self._request = request
        self._site: Site = request.state.site
        self.agent: Agent = request.state.agent
        self._service: Service = self._site.service
        served = self._site.served.get(self.agent.workspace)
        if not served or not served.workspace.is_open:
            raise GateError("The bot cannot use this agent's workspace just now.")
        self.workspace: Workspace = served.workspace
        self._requests: RequestServer = served.requests
        self._loop = asyncio.get_running_loop()
        self._folder = FolderOperations(self.workspace.folder.location, self._site.timer, self)

    def ask(self, request: dict[str, Any]) -> Reply | None:
        return asyncio.run_coroutine_threadsafe(self._reply(request), self._loop).result()

    claim = ask

    async def submit(self, packet_id: str, body: Body, revise: bool, again: bool) -> Reply:
        fields = {name: value for name, value in body.fields.items() if standard_name(name) != "agent"}
        if problem := id_problem(packet_id):
            raise PacketError(problem)
        if re.fullmatch(ID_PATTERN, packet_id):
            raise PacketError("that is the id of a call, which only gatebot's own client files")
        files = body.files if body.files or fields.get("files") == [] else None
        fields["agent"] = self.agent.name
        async with self._site.filing[self.workspace.id]:
            facts = await self._command("check", id=packet_id)
            is_free = facts["state"] == State.MISSING and not facts["revision"]
            if not is_free and not await self._is_own(facts):
                refusal = "Another agent has that id. Use another."
                return _missing(packet_id) | {"written": False, "refusal": refusal, "next": refusal}
            if facts["state"] != State.WAITING:
                await self._require_room()
            submit = partial(self._folder.submit, packet_id, fields, files, revise=revise, again=again)
            return (await self._in_thread(submit)).as_dict()

    async def check(self, packet_id: str, wait: float = 0) -> Reply:
        async def look() -> Reply:
            facts = await self._command("check", id=packet_id)
            return facts if await self._is_own(facts) else _missing(packet_id)

        return await self._wait(packet_id, look, wait)

    async def take(
        self, packet_id: str, key: str, accept_edits: bool, covers: str | None, wait: float
    ) -> Reply:
        """A claim. It has `file_urls` only if it is granted. `covers` is None unless it is for a call."""
        facts = await self.check(packet_id)
        if facts["state"] == State.MISSING:
            return facts
        # No other agent, and no other request, can repeat it.
        key = f"{self.agent.name}/{accept_edits}/{key or secrets.token_hex(16)}"
        asked = {"id": packet_id, "key": key, "accept_edits": accept_edits}
        if covers is not None:
            asked |= {"is_call": True, "covers": covers}
        give_up_at = time.monotonic() + wait
        while True:
            facts = await self._command("claim", **asked)
            if "path" in facts:
                return await self._granted(facts)
            if "fault" in facts:
                raise GateError(facts["fault"])
            if not facts.get("should_wait") or time.monotonic() >= give_up_at:
                return facts
            await asyncio.sleep(_CLAIM_AGAIN_AFTER)
            if await self._has_gone():
                return facts

    async def approved_file(self, packet_id: str, name: str) -> Path | None:
        content = await self._claimed_content(packet_id)
        found = [file for file in content.files if file.path == name] if content else []
        return self._service.snapshots.path(found[0]) if found else None

    async def report(self, packet_id: str, **report: Any) -> Reply:
        facts = await self.check(packet_id)
        # An instruction is for all of a workspace's agents.
        is_instruction = packet_id.startswith(INSTRUCTION) and not (await self._recorded(packet_id)).revision
        if facts["state"] == State.MISSING and not is_instruction:
            return facts | {"refusal": "It has no approval to report on."}
        return (await self._in_thread(partial(self._folder.report, packet_id, **report))).as_dict()

    async def withdraw(self, packet_id: str) -> Reply:
        facts = await self.check(packet_id)
        if facts["state"] == State.MISSING:
            return facts | {"refusal": "There is no open card or unclaimed approval to withdraw."}
        return (await self._in_thread(partial(self._folder.withdraw, packet_id))).as_dict()

    async def inbox(self, as_text: bool) -> Reply:
        inbox = await self._command("inbox", agent=self.agent.name, as_text=as_text)
        if as_text:
            inbox["text"] += _NO_FOLDER
        return inbox

    async def wake(self, last_error: str) -> Reply:
        return await self._command("wake", agent=self.agent.name, last_error=last_error)

    async def tidy(self) -> Reply:
        return (await self._in_thread(self._folder.tidy)).as_dict()

    async def entries(self, after: int = 0, holding: str = "") -> list[str]:
        async with self._service.store.transaction() as tx:
            published = (await tx.progress.of(self.workspace.id)).published
            return await tx.entries.for_agent(self.workspace.id, self.agent.name, after, published, holding)

    async def start_call(self, body: Body, waits: float) -> Reply:
        call, title = Call.parse(body.fields.get("call")), body.fields.get("title", "")
        if not call or not isinstance(title, str) or not body.fields.keys() <= {"call", "title"}:
            raise PacketError("give a call, and perhaps a title, as gatebot's own client does")
        call = call._replace(agent=self.agent.name)
        if (await self._recorded(call.id)).state is not State.WAITING:
            await self._require_room()
        return await self._in_thread(partial(self._folder.calls.start, call, body.files, title, waits))

    async def wait_for_call(self, packet_id: str, covers: str, waits: float, wait: float) -> Reply:
        """The caller `waits` so many seconds in all, and `wait` of them in this request."""
        key, ends_at = PacketKey(self.workspace.id, packet_id), time.monotonic() + waits
        if not await self._has_call(packet_id):
            return _missing(packet_id)

        async def look() -> Reply:
            left = max(ends_at - time.monotonic(), 0)
            return await self._in_thread(partial(self._folder.calls.look, packet_id, covers, left))

        def note_still_there() -> None:
            self._service.callers[key] = self._service.clock()

        return await self._wait(packet_id, look, wait, note_still_there)

    async def leave_call(self, packet_id: str) -> None:
        if await self._has_call(packet_id):
            await self._in_thread(partial(self._folder.calls.leave, packet_id))

    async def calls(self) -> list[Call]:
        filed = await self._in_thread(self._folder.filed_calls)
        return [call for call in filed if call.agent == self.agent.name]

    async def _has_call(self, packet_id: str) -> bool:
        return bool(re.fullmatch(ID_PATTERN, packet_id)) and await self._is_own(
            await self._command("check", id=packet_id)
        )

    async def _is_own(self, facts: Reply) -> bool:
        """One that the bot has not put to the owner, such as a duplicate, goes by its manifest."""
        name = facts["agent"]
        if not facts["revision"] and facts["state"] != State.MISSING:
            survey = await self._in_thread(partial(self.workspace.packets.survey, facts["id"]))
            name = (survey.fields or {}).get("agent")
        return isinstance(name, str) and same_name(name, self.agent.name)

    async def _require_room(self) -> None:
        async with self._service.store.transaction() as tx:
            if await tx.packets.count_waiting_of(self.workspace.id, self.agent.name) >= MAX_WAITING:
                raise HTTPException(429, f"An agent may have {MAX_WAITING} packets waiting. Withdraw some.")

    async def _granted(self, facts: Reply) -> Reply:
        content = await self._claimed_content(facts["id"])
        assert content
        files = [file for file in content.files if file.path in facts["files"]]
        folder = f"/v1/packets/{quote(facts['id'], safe='')}/files"
        return facts | {
            "path": None,
            "manifest": content.manifest_text,
            "file_urls": {file.path: f"{folder}/{quote(file.path)}" for file in files},
            "file_hashes": {file.path: f"sha256:{file.sha256}" for file in files},
            "executable_files": [file.path for file in files if file.is_executable],
        }

    async def _claimed_content(self, packet_id: str) -> Content | None:
        packet = await self._recorded(packet_id)
        if packet.state not in _TAKEN_UP or not same_name(packet.agent, self.agent.name):
            return None
        async with self._service.begin() as unit:
            return await unit.approved_content(packet)

    async def _recorded(self, packet_id: str) -> Packet:
        async with self._service.store.transaction() as tx:
            return await tx.packets.get(self.workspace.id, packet_id) or Packet(packet_id, self.workspace.id)

    async def _wait(
        self,
        packet_id: str,
        look: Callable[[], Awaitable[Reply]],
        seconds: float,
        note_still_there: Callable[[], None] = lambda: None,
    ) -> Reply:
        give_up_at = time.monotonic() + seconds
        with self._site.news.about(PacketKey(self.workspace.id, packet_id)) as changed:
            facts = await look()
            while is_open(facts) and (left := give_up_at - time.monotonic()) > 0:
                with suppress(TimeoutError):
                    await asyncio.wait_for(changed.wait(), min(left, _LOOK_UP_EVERY))
                if await self._has_gone():
                    break
                note_still_there()
                # The end of a pause changes no packet.
                if changed.is_set() or facts["state"] == State.PAUSED:
                    changed.clear()
                    facts = await look()
        return facts

    async def _has_gone(self) -> bool:
        self._require_key()
        return self._site.news.is_closed or await self._request.is_disconnected()

    def _require_key(self) -> None:
        """It may have been removed during an upload or a wait."""
        if self.agent not in self._site.keys.all():
            raise HTTPException(401, NO_KEY)

    async def _command(self, command: str, **arguments: object) -> Reply:
        reply = await self._reply({"protocol": PROTOCOL, "command": command, **arguments})
        return reply | _SERVED

    async def _reply(self, request: dict[str, Any]) -> Reply:
        self._require_key()
        caller = Caller(take=lambda: True, needs_copy=False)
        reply = await self._requests.reply(parse_request(request), caller, self.agent.name)
        assert reply is not None
        return reply

    async def _in_thread(self, work: Callable[[], T]) -> T:
        return await self._loop.run_in_executor(self._site.threads, copy_context().run, work)


def _missing(packet_id: str) -> Reply:
    """Another agent's packet looks the same as none."""
    return packet_facts(Packet(packet_id, "", state=State.MISSING)) | _SERVED
