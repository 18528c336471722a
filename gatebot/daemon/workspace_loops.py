"""The loops that one workspace has to itself, so that it holds up no other."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, suppress

from gatebot.core.errors import GateError
from gatebot.runtime.worker import Worker
from gatebot.service.calls import expect_callers
from gatebot.service.pause import catch_up_with_pause
from gatebot.service.recovery import doubt_what_was_under_way
from gatebot.service.standing import end_those_that_take_two
from gatebot.service.team import apply_todays_rules
from gatebot.service.unit import Service
from gatebot.service.upgrade import take_over_tickets
from gatebot.service.workspaces import Workspace
from gatebot.store.database import Transaction
from gatebot.sync.file_events import FileEvents
from gatebot.sync.gate_md_writer import GateMdWriter
from gatebot.sync.heartbeat import Heartbeat
from gatebot.sync.intake import Intake
from gatebot.sync.publisher import Publisher
from gatebot.sync.requests import RequestServer
from gatebot.workspace.layout import HEARTBEAT, PACKETS, PRIVATE, REQUESTS, require_packets
from gatebot.workspace.version_1 import remove_tickets


class WorkspaceWorkers:
    def __init__(
        self,
        service: Service,
        workspace: Workspace,
        events: FileEvents,
        timer: Callable[[], float],
        wake_others: Callable[[], None],
    ) -> None:
        self.workspace = workspace
        self._service = service
        self._events = events
        self._threads = ThreadPoolExecutor(max_workers=4)
        self._cleanup = AsyncExitStack()
        self.publisher = Publisher(service, workspace, wake_others)
        self.intake = Intake(service, workspace, events, timer)
        self.requests = RequestServer(service, workspace, self.intake, self.publisher, self._threads)
        self.gate_md = GateMdWriter(service, workspace, wake_others)
        self._heartbeat = Heartbeat(service.clock, workspace.folder)
        self.all: list[Worker] = [self.requests, self.intake, self.publisher, self.gate_md, self._heartbeat]

    async def open(self) -> None:
        """Locks the folder, and takes up where the last run left off. Call `close` even if it fails."""
        service, workspace, folder = self._service, self.workspace, self.workspace.folder
        require_packets(folder)
        try:
            self._cleanup.enter_context(folder.locked("", wait=False))
        except BlockingIOError:
            raise GateError(
                f"Another gatebot is already running on {folder.root}. Stop that one first."
            ) from None
        self._cleanup.callback(self._stop_heartbeat)
        self._cleanup.callback(self._threads.shutdown, wait=False, cancel_futures=True)
        self._cleanup.push_async_callback(self.requests.close)
        for place in ("", PRIVATE):
            folder.remove_leftovers(place)
        service.store.on_commit.append(self._note_commit)
        self._cleanup.callback(service.store.on_commit.remove, self._note_commit)
        async with service.begin() as unit:
            is_new = (await unit.tx.progress.of(workspace.id)).met_at is None
            await self.publisher.load(unit)
            # Inside the transaction, so that no other loop sees it open before this commits.
            workspace.is_open = True
            try:
                await take_over_tickets(unit, workspace)
                await doubt_what_was_under_way(unit, workspace)
                await apply_todays_rules(unit, workspace)
                await end_those_that_take_two(unit, workspace)
                await catch_up_with_pause(unit, workspace, is_new)
                await expect_callers(unit, workspace.id)
            finally:
                workspace.is_open = False
        workspace.is_open = True
        remove_tickets(folder)
        await self.intake.load()
        self._cleanup.callback(self.intake.close)
        # Before they are watched, since only a folder that exists gives events.
        with suppress(OSError):
            folder.make(REQUESTS)
        watched = {
            PACKETS: self.intake.wake,
            REQUESTS: self.requests.wake,
            "": self._wake_writers,
            PRIVATE: self._wake_writers,
        }
        on_entry = {PACKETS: self.intake.note_entry, REQUESTS: self.requests.is_news}
        for place, on_change in watched.items():
            self._events.watch(folder.root / place, on_change, on_entry=on_entry.get(place))
            self._cleanup.callback(self._events.forget, folder.root / place)

    async def close(self) -> None:
        self.workspace.is_open = False
        await self._cleanup.aclose()

    def _note_commit(self, tx: Transaction) -> None:
        for worker in (self.publisher, self.intake, self.gate_md):
            worker.note_commit(tx)

    def _wake_writers(self) -> None:
        for worker in (self.publisher, self.gate_md, self._heartbeat):
            worker.wake()

    def _stop_heartbeat(self) -> None:
        with suppress(OSError):
            self.workspace.folder.remove(HEARTBEAT)
