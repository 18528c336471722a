"""The heartbeat, and the day's chores."""

import asyncio
from collections.abc import Collection
from datetime import date

from gatebot.core.times import DAY, local_day
from gatebot.daemon.gate import Gate
from gatebot.daemon.loop import Loop
from gatebot.service.outbox import refresh_prices
from gatebot.service.plan import plan_revision
from gatebot.store.database import Transaction
from gatebot.sync.attachments import prune_attachments
from gatebot.workspace.layout import CLAIMS, TICKETS, require_packets
from gatebot.workspace.presence import HEARTBEAT_EVERY, beat

KEPT_FOR = 90 * DAY
# Telegram holds an update for a day at most, so none can be replayed after this.
_UPDATES_KEPT_FOR = 7 * DAY


class Housekeeper(Loop):
    job = "write to the workspace"
    lag = 1.0

    def __init__(self, gate: Gate) -> None:
        super().__init__(gate)
        self._beat_at = 0.0
        self._correction = 0
        self._day: date | None = None

    async def step(self) -> float:
        gate = self.gate
        # The agent's commands compare it with the machine's clock.
        system_time = gate.clock.system()
        correction = round(gate.clock() - system_time)
        if abs(system_time - self._beat_at) >= HEARTBEAT_EVERY or correction != self._correction:
            require_packets(gate.folder)
            beat(gate.folder, system_time, correction)
            self._beat_at, self._correction = system_time, correction
        if gate.clock.is_trusted and (today := local_day(gate.clock(), gate.zone)) != self._day:
            await self._do_chores()
            self._day = today
        return self._beat_at + HEARTBEAT_EVERY - system_time

    async def _do_chores(self) -> None:
        gate, now = self.gate, self.gate.clock()
        async with gate.store.transaction() as tx:
            await tx.updates.forget_before(now - _UPDATES_KEPT_FOR)
            # A new month, or new caps after a restart.
            if self._day is None or (gate.policy.caps and local_day(now, gate.zone).month != self._day.month):
                await refresh_prices(tx)
            await self._prune_snapshots(tx, now)
            approvals = await tx.approvals.kept(now - KEPT_FOR)
        await asyncio.to_thread(self._prune_copies, approvals)

    async def _prune_snapshots(self, tx: Transaction, now: float) -> None:
        """Inside the transaction, so that no new revision comes to need a file as it goes."""
        plan = await plan_revision(tx)
        hashes = await tx.revisions.kept_hashes(now - KEPT_FOR)
        hashes.update(file.sha256 for file in (plan.files if plan else ()))
        await asyncio.to_thread(self.gate.snapshots.prune, hashes, self.gate.clock.system() - DAY)

    def _prune_copies(self, approvals: Collection[str]) -> None:
        folder, written_before = self.gate.folder, self.gate.clock.system() - KEPT_FOR
        prune_attachments(self.gate, written_before)
        for place, separator in ((CLAIMS, "-"), (TICKETS, ".")):
            for name in folder.names(place):
                if name.rpartition(separator)[0] not in approvals:
                    info = folder.stat(f"{place}/{name}")
                    if info and info.st_mtime < written_before:
                        folder.remove(f"{place}/{name}")
