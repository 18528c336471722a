"""The day's chores: deleting what nothing needs any more."""

import asyncio
from collections.abc import Collection
from contextlib import suppress
from datetime import date

from gatebot.core.times import DAY, local_day
from gatebot.folder import Folder
from gatebot.runtime.worker import IDLE, Worker
from gatebot.service.caps import refresh_under_new_caps
from gatebot.service.plan import plan_file_hashes
from gatebot.service.unit import Service, Unit
from gatebot.workspace.layout import CLAIMS

KEPT_FOR = 90 * DAY
# Telegram holds an update for a day at most, so none can be replayed after this.
_UPDATES_KEPT_FOR = 7 * DAY


class Pruner(Worker):
    job = "delete old files"
    lag = 1.0
    needs_clock = True

    def __init__(self, service: Service) -> None:
        super().__init__()
        self._service = service
        self._day: date | None = None

    async def step(self) -> float:
        service = self._service
        today = local_day(service.clock(), service.settings.timezone)
        if today == self._day:
            return IDLE
        async with service.begin() as unit:
            await unit.tx.updates.forget_before(unit.now - _UPDATES_KEPT_FOR)
            await refresh_under_new_caps(unit)
            await self._prune_snapshots(unit)
            approvals = await unit.tx.approvals.kept(unit.now - KEPT_FOR)
        await asyncio.to_thread(self._prune_copies, approvals)
        self._day = today
        return IDLE

    async def _prune_snapshots(self, unit: Unit) -> None:
        """Inside the transaction, so that no new revision comes to need a file as it goes."""
        hashes = await unit.tx.revisions.kept_hashes(unit.now - KEPT_FOR) | await plan_file_hashes(unit)
        hashes |= await unit.tx.amendments.kept_hashes(unit.now - KEPT_FOR)
        await asyncio.to_thread(self._service.snapshots.prune, hashes, self._service.clock.system() - DAY)

    def _prune_copies(self, approvals: Collection[str]) -> None:
        written_before = self._service.clock.system() - KEPT_FOR
        self._service.attachments.prune(written_before)
        for workspace in self._service.workspaces.open:
            with suppress(OSError):
                _prune_claims(workspace.folder, approvals, written_before)


def _prune_claims(folder: Folder, approvals: Collection[str], written_before: float) -> None:
    for name in folder.names(CLAIMS):
        if name.rpartition("-")[0] not in approvals:
            info = folder.stat(f"{CLAIMS}/{name}")
            if info and info.st_mtime < written_before:
                folder.remove(f"{CLAIMS}/{name}")
