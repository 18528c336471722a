"""Opens and closes workspaces, as the record lists them, while the bot runs."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from gatebot.core.packet import FIRST_WORKSPACE
from gatebot.daemon.loop import Loop
from gatebot.daemon.workspace_loops import WorkspaceWorkers
from gatebot.runtime.faults import EXPECTED, Fault, Faults, cause_of
from gatebot.runtime.worker import IDLE, Worker
from gatebot.service.removal import finish_removal, still_has_its_folder, void_and_close
from gatebot.service.unit import Service
from gatebot.service.workspaces import Workspace
from gatebot.store.records import Registration
from gatebot.sync.file_events import FileEvents

_RETRY = 2.0


class WorkspaceManager(Worker):
    job = "follow the list of workspaces"

    def __init__(
        self,
        service: Service,
        faults: Faults,
        events: FileEvents,
        timer: Callable[[], float],
        wake_others: Callable[[], None],
    ) -> None:
        super().__init__()
        self._service = service
        self._faults = faults
        self._events = events
        self._timer = timer
        self._wake_others = wake_others
        self.workers: dict[str, WorkspaceWorkers] = {}
        self.loops: dict[str, list[Loop]] = {}
        # Set once the bot runs by itself. A test steps the loops by hand instead.
        self._stop: asyncio.Event | None = None
        self._tasks: dict[str, list[asyncio.Task[None]]] = {}

    @property
    def tasks(self) -> list[asyncio.Task[None]]:
        return [task for tasks in self._tasks.values() for task in tasks]

    async def load(self) -> None:
        """If the only workspace cannot be opened, the bot does not start."""
        await self._read_list()
        served = self._service.workspaces.served
        if len(served) == 1:
            await self._open(served[0])
        await self.step()

    def start(self, stop: asyncio.Event) -> None:
        self._stop = stop
        for workspace in self.loops:
            self._start_loops(workspace)

    async def step(self) -> float:
        wait = IDLE
        for workspace in await self._read_list():
            if workspace.is_removed:
                await self._remove(workspace)
            elif workspace.id not in self.workers:
                try:
                    await self._open(workspace)
                except EXPECTED as error:
                    cause = f"Cannot open the workspace {workspace.name}: {cause_of(error)}"
                    self._faults.note(workspace, Fault(cause, self._service.clock(), can_be_told=True))
                    wait = _RETRY
        return wait

    async def close(self) -> None:
        for workspace in list(self.workers):
            await self._close(workspace)

    async def _read_list(self) -> list[Workspace]:
        """Returns all but those whose removal is finished."""
        workspaces, unfinished = self._service.workspaces, []
        async with self._service.begin() as unit:
            for registration in await unit.tx.registrations.all():
                workspace = self._note(registration)
                if not (await unit.tx.progress.of(workspace.id)).is_closed:
                    unfinished.append(workspace)
            name = workspaces.shown_name(FIRST_WORKSPACE)
            if name != unit.tx.meta.name_on_cards:
                # The first workspace's cards have just come to need its name, or no longer do.
                await unit.tx.cards.mark_open_stale()
                await unit.tx.remember(name_on_cards=name)
        return unfinished

    def _note(self, registration: Registration) -> Workspace:
        service = self._service
        if registration.id not in service.workspaces:
            service.workspaces[registration.id] = Workspace(registration, service.settings.timezone)
        workspace = service.workspaces[registration.id]
        workspace.name, workspace.is_removed = registration.name, registration.is_removed
        return workspace

    async def _open(self, workspace: Workspace) -> None:
        service = self._service
        workers = WorkspaceWorkers(service, workspace, self._events, self._timer, self._wake_others)
        try:
            await workers.open()
        except BaseException:
            await workers.close()
            raise
        self._faults.clear(workspace)
        where = partial(service.workspaces.shown_name, workspace.id)
        self.workers[workspace.id] = workers
        self.loops[workspace.id] = [
            Loop(worker, service.clock, self._faults, service.secrets, where) for worker in workers.all
        ]
        self._start_loops(workspace.id)
        self._wake_others()

    def _start_loops(self, workspace: str) -> None:
        if self._stop:
            self._tasks[workspace] = [
                asyncio.create_task(loop.run(self._stop)) for loop in self.loops[workspace]
            ]

    async def _remove(self, workspace: Workspace) -> None:
        """Its folder is told if it can be, but it may be the very reason for the removal."""
        if workspace.id not in self.workers:
            async with self._service.begin() as unit:
                has_its_folder = await still_has_its_folder(unit, workspace)
            if has_its_folder:
                with suppress(*EXPECTED):
                    await self._open(workspace)
        async with self._service.begin() as unit:
            await void_and_close(unit, workspace)
        if workers := self.workers.get(workspace.id):
            with suppress(*EXPECTED):
                await workers.publisher.publish()
                await workers.gate_md.step()
            await self._close(workspace.id)
        self._faults.clear(workspace)
        async with self._service.begin() as unit:
            await finish_removal(unit, workspace)

    async def _close(self, workspace: str) -> None:
        tasks = self._tasks.pop(workspace, [])
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        for loop in self.loops.pop(workspace):
            self._faults.clear(loop)
        await self.workers.pop(workspace).close()
