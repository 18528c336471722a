"""The day's chores: deleting what nothing needs any more, in transactions too short to hold up a tap."""

import asyncio
import time
from collections.abc import AsyncIterator, Collection
from contextlib import suppress
from datetime import date

from gatebot.core.packet import PacketKey
from gatebot.core.times import DAY, local_day
from gatebot.folder import Folder
from gatebot.runtime.worker import IDLE, Worker
from gatebot.service.caps import refresh_under_new_caps
from gatebot.service.plan import plan_file_hashes
from gatebot.service.take_in import forget_blank_packets, forget_removed_subjects
from gatebot.service.unit import Service
from gatebot.store.database import Transaction
from gatebot.store.leftovers import DEAD_ROWS, WITH_FILES, Batch, Cutoff
from gatebot.workspace.layout import CLAIMS
from gatebot.workspace.markers import CALLS

KEPT_FOR = 90 * DAY
# Telegram holds an update for a day at most, so none can be replayed after this.
_UPDATES_KEPT_FOR = 7 * DAY
# Seconds of deleting files in one transaction.
_TURN = 0.02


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
        now, zone = service.clock(), service.settings.timezone
        today = local_day(now, zone)
        if today == self._day:
            return IDLE
        async with service.begin() as unit:
            await refresh_under_new_caps(unit)
            await forget_removed_subjects(unit)
        before = now - KEPT_FOR
        await self._prune_rows(Cutoff(before, local_day(before, zone).isoformat(), now - _UPDATES_KEPT_FOR))
        await self._prune_snapshots(before)
        approvals: set[str] = set()
        async for batch in self._batches("approvals"):
            async with service.store.transaction() as tx:
                approvals |= await tx.leftovers.kept_approvals(batch, before)
        await asyncio.to_thread(self._prune_copies, approvals)
        self._day = today
        return IDLE

    async def _batches(self, *tables: str) -> AsyncIterator[Batch]:
        for table in tables:
            after = 0
            while True:
                async with self._service.store.transaction() as tx:
                    batch = await tx.leftovers.batch(table, after)
                if not batch:
                    break
                yield batch
                after = batch.last

    async def _prune_rows(self, cutoff: Cutoff) -> None:
        async for batch in self._batches(*DEAD_ROWS):
            async with self._service.store.transaction() as tx:
                await tx.leftovers.delete_dead(batch, cutoff)
        async for batch in self._batches("packets"):
            async with self._service.begin() as unit:
                await forget_blank_packets(unit, batch, cutoff.moment)

    async def _prune_snapshots(self, before: float) -> None:
        """A packet that changes meanwhile may come to need an old file, so it keeps all of its own."""
        service = self._service
        changed: set[PacketKey] = set()

        def note_commit(tx: Transaction) -> None:
            changed.update(tx.changed)

        service.store.on_commit.append(note_commit)
        try:
            wanted: set[str] = set()
            async for batch in self._batches(*WITH_FILES):
                async with service.store.transaction() as tx:
                    wanted |= await tx.leftovers.kept_hashes(batch, before)
            unwanted = await asyncio.to_thread(
                service.snapshots.unwanted, wanted, service.clock.system() - DAY
            )
            while unwanted:
                # Inside a transaction, so that no new revision comes to need a file as it goes.
                async with service.begin() as unit:
                    wanted |= await unit.tx.leftovers.hashes_of(changed) | await plan_file_hashes(unit)
                    changed.clear()
                    await asyncio.to_thread(self._delete_some, unwanted, wanted)
        finally:
            service.store.on_commit.remove(note_commit)

    def _delete_some(self, unwanted: list[str], wanted: Collection[str]) -> None:
        end = time.monotonic() + _TURN
        while unwanted and time.monotonic() < end:
            if (sha256 := unwanted.pop()) not in wanted:
                self._service.snapshots.delete(sha256)

    def _prune_copies(self, approvals: Collection[str]) -> None:
        written_before = self._service.clock.system() - KEPT_FOR
        self._service.attachments.prune(written_before)
        for workspace in self._service.workspaces.open:
            folder = workspace.folder
            with suppress(OSError):
                claims = [name for name in folder.names(CLAIMS) if name.rpartition("-")[0] not in approvals]
                _remove_old(folder, CLAIMS, claims, written_before)
            # A hook's marker is left behind when the harness never says how its call ended.
            with suppress(OSError):
                _remove_old(folder, CALLS, folder.names(CALLS), written_before)


def _remove_old(folder: Folder, parent: str, names: list[str], written_before: float) -> None:
    for name in names:
        info = folder.stat(f"{parent}/{name}")
        if info and info.st_mtime < written_before:
            folder.remove(f"{parent}/{name}")
