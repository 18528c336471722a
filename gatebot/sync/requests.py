"""Replies to the agent's commands. A request is untrusted, and a slow or bad one holds up no other."""

import asyncio
import json
import logging
import os
import time
from collections.abc import Callable, Coroutine
from concurrent.futures import Executor
from contextlib import suppress
from contextvars import copy_context
from typing import Any, TypeVar

from gatebot.core.errors import GateError, PacketError
from gatebot.core.packet import Packet
from gatebot.runtime.faults import EXPECTED, cause_of
from gatebot.runtime.logs import redact
from gatebot.runtime.worker import IDLE, Worker
from gatebot.service.report import take_report
from gatebot.service.unit import Service
from gatebot.service.workspaces import Workspace
from gatebot.sync.claims import Caller, Claims
from gatebot.sync.intake import Intake
from gatebot.sync.live_view import LiveView
from gatebot.sync.publisher import Publisher
from gatebot.sync.request_folder import MAX_LISTED, Waiting, list_waiting, remove_junk
from gatebot.workspace.commands.check import CheckRequest, ClaimRequest
from gatebot.workspace.commands.dispatch import Request, parse_request, reply_to
from gatebot.workspace.commands.submit import SubmitRequest
from gatebot.workspace.layout import REQUESTS
from gatebot.workspace.reports import read_report
from gatebot.workspace.requests import (
    MAX_REQUEST_BYTES,
    REPLY,
    REPORT,
    REQUEST,
    SEEN,
    TAKEN,
    Reply,
    request_path,
)

log = logging.getLogger(__name__)

T = TypeVar("T")
_BATCH = 25
_MAX_IN_HAND = 50
_SHOW_LIFE_EVERY = 1.0


class RequestServer(Worker):
    job = "answer the agent's commands"

    def __init__(
        self, service: Service, workspace: Workspace, intake: Intake, publisher: Publisher, threads: Executor
    ) -> None:
        """`threads` are its own, as they wait for transactions, which may wait for the shared ones."""
        super().__init__()
        # A request that takes longer than this goes on in the background.
        self.patience: float | None = 0.05
        self._service = service
        self._workspace = workspace
        self._folder = workspace.folder
        self._intake = intake
        self._publisher = publisher
        self._threads = threads
        self._claims = Claims(service, workspace, self._look)
        self._in_hand: dict[str, asyncio.Task[None]] = {}
        self._cleaning: asyncio.Future[None] | None = None
        self._life_shown_at = 0.0

    async def step(self) -> float:
        self._collect_finished()
        waiting = await self._list()
        if waiting.junk and not self._cleaning:
            self._cleaning = asyncio.ensure_future(asyncio.to_thread(remove_junk, self._folder, waiting.junk))
            await asyncio.wait([self._cleaning], timeout=self.patience)
            self._collect_finished()
        # Before any claim, since a late report of success ends the approval for another try.
        if waiting.reports and self._service.clock.is_trusted:
            await self._take_reports(waiting.reports[:_BATCH])
        for name in waiting.taken[:_BATCH]:
            await self._start(name, self._reply_to_taken(name))
        for name in waiting.requests[: min(_BATCH, _MAX_IN_HAND - len(self._in_hand))]:
            await self._start(name, self._serve(name))
        self._show_life()
        if self._in_hand:
            return _SHOW_LIFE_EVERY / 4
        has_more_reports = len(waiting.reports) > _BATCH and self._service.clock.is_trusted
        return 0 if has_more_reports or max(len(waiting.taken), len(waiting.requests)) > _BATCH else IDLE

    def is_news(self, file_name: str) -> bool:
        """Of an entry that changed. The bot's own replies are not, and nor is a file that has gone."""
        is_own = file_name.endswith((REPLY, SEEN))
        return not is_own and bool(self._folder.hint(f"{REQUESTS}/{file_name}"))

    async def close(self) -> None:
        tasks = [*self._in_hand.values(), *filter(None, [self._cleaning])]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    async def _list(self) -> Waiting:
        """A few entries take less time to list than the trip to a thread would."""
        in_hand = set(self._in_hand)
        waiting = list_waiting(self._folder, in_hand, _BATCH)
        if waiting.listed < _BATCH:
            return waiting
        return await asyncio.to_thread(list_waiting, self._folder, in_hand, MAX_LISTED)

    async def _start(self, name: str, work: Coroutine[Any, Any, None]) -> None:
        task = self._in_hand[name] = asyncio.create_task(work)
        await asyncio.wait([task], timeout=self.patience)
        self._collect_finished()

    def _collect_finished(self) -> None:
        if self._cleaning and self._cleaning.done():
            cleaning, self._cleaning = self._cleaning, None
            cleaning.result()
        for name in [name for name, task in self._in_hand.items() if task.done()]:
            self._in_hand.pop(name).result()

    def _show_life(self) -> None:
        if self._in_hand and time.monotonic() - self._life_shown_at >= _SHOW_LIFE_EVERY:
            self._life_shown_at = time.monotonic()
            for name in self._in_hand:
                with suppress(OSError):
                    self._folder.write(request_path(name, SEEN), b"", durable=False)

    async def _take_reports(self, names: list[str]) -> None:
        reports = [read_report(self._folder, name) for name in names]
        async with self._service.begin() as unit:
            for report in filter(None, reports):
                await take_report(unit, self._workspace, report)
        # Until state.json says the same, a command needs the files if the bot stops.
        await self._publisher.publish()
        for name in names:
            self._folder.unlink(request_path(name, REPORT))

    async def _serve(self, name: str) -> None:
        try:
            reply = await self._reply_to(name)
        except PacketError as error:
            reply = {"invalid": str(error)}
        except Exception as error:
            if not isinstance(error, EXPECTED):
                log.exception("Could not serve a request")
            reply = {"fault": redact(f"{cause_of(error)}.", self._service.secrets)}
            if self._folder.stat(request_path(name, TAKEN)):
                # The commit may have gone through, so only the record can give the reply.
                self.wake()
                return
        await self._send(name, reply)

    def _read(self, name: str, ending: str) -> Request | None:
        try:
            fields = json.loads(self._folder.read(request_path(name, ending), MAX_REQUEST_BYTES))
        except FileNotFoundError:
            return None
        except (ValueError, RecursionError):
            raise GateError("The request is not JSON") from None
        return parse_request(fields)

    def _caller(self, name: str) -> Caller:
        def take() -> bool:
            try:
                self._folder.rename(request_path(name, REQUEST), request_path(name, TAKEN), durable=False)
            except FileNotFoundError:
                return False
            return True

        info = self._folder.stat(request_path(name, REQUEST))
        return Caller(take, is_another_user=info is not None and info.st_uid != os.geteuid())

    async def _reply_to(self, name: str) -> Reply | None:
        request = self._read(name, REQUEST)
        if request is None:
            return None
        return await self.reply(request, self._caller(name) if isinstance(request, ClaimRequest) else None)

    async def reply(self, request: Request, caller: Caller | None, only_agent: str = "") -> Reply | None:
        """A claim needs a `caller`, and gets None if that has gone. `only_agent` hides others' packets."""
        reply: Reply | None
        if isinstance(request, ClaimRequest):
            assert caller
            reply = await self._claims.serve(request, caller)
            has_written = bool(reply and "path" in reply)
        else:
            view = LiveView(self._service, self._workspace, self._intake)
            view.only_agent = only_agent
            if isinstance(request, SubmitRequest | CheckRequest):
                await view.load(request.id)
            reply = await self._in_thread(lambda: reply_to(view, request))
            has_written = view.has_written
        if has_written:
            # So that the command's next step finds this in state.json, should the bot stop now.
            with suppress(*EXPECTED):
                await self._publisher.publish()
        return reply

    async def _reply_to_taken(self, name: str) -> None:
        request = None
        with suppress(GateError, OSError):
            request = self._read(name, TAKEN)
        # A claim that an earlier version took has no key, and was recorded under its request's name.
        key = request.key if isinstance(request, ClaimRequest) else name
        await self._send(name, await self._claims.recorded_reply(key))

    async def _send(self, name: str, reply: Reply | None) -> None:
        """The reply comes first, so that a command never finds both it and its request missing."""
        if reply is not None:
            data = json.dumps(reply).encode()
            with suppress(IsADirectoryError):
                self._folder.write(request_path(name, REPLY), data, durable=False)
        for ending in (REQUEST, TAKEN, SEEN):
            with suppress(IsADirectoryError):
                self._folder.unlink(request_path(name, ending))

    async def _look(self, packet_id: str) -> Packet:
        view = LiveView(self._service, self._workspace, self._intake)
        return await self._in_thread(lambda: view.look(packet_id))

    async def _in_thread(self, work: Callable[[], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._threads, copy_context().run, work)
