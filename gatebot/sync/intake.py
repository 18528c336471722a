"""Takes packets in, once they have stopped changing."""

import asyncio
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from heapq import nsmallest

from gatebot.core.content import ANY_CONTENT, Reading
from gatebot.core.errors import PacketError
from gatebot.core.manifest import MANIFEST
from gatebot.core.packet import LIVE, Packet
from gatebot.core.status import Status, classify
from gatebot.daemon.gate import Gate
from gatebot.daemon.loop import Loop
from gatebot.service.ledger import Ledger
from gatebot.service.reading import keep_snapshot, read_packet
from gatebot.store.database import Transaction
from gatebot.store.records import Watched
from gatebot.sync.scanner import ROUND, Scanner, watch_for_arrivals
from gatebot.workspace.layout import require_packets
from gatebot.workspace.packets import Watch

QUIET = 1
GRACE = 10
# A folder found different this many times running, which takes five minutes or more, is given up on.
RESTLESS = 1200
_RECHECK = 0.25
_BATCH = 25


@dataclass
class _Change:
    """`order` puts deletions first and then the oldest, so that a copy is the duplicate, not its original."""

    order: int
    check_at: float
    changed_at: float = 0
    changes: int = 0
    watch: Watch | None = None
    failure: OSError | None = None


class Intake(Loop):
    job = "read the packets"
    needs_clock = True

    def __init__(self, gate: Gate, timer: Callable[[], float] = time.monotonic) -> None:
        super().__init__(gate)
        self.pending: dict[str, _Change] = {}
        self._timer = timer
        self._scanner = Scanner(gate.packets)
        gate.store.on_commit.append(self._note_states)

    async def load(self) -> None:
        async with self.gate.store.transaction() as tx:
            async for watched in tx.watches.each():
                self._scanner.watch(watched.packet_id, Watch(watched.paths, watched.stamp))
            self._scanner.live.update(await tx.packets.ids_in_state(*LIVE))
        # The actions on offer may have changed since these were read.
        self.gate.rereads |= self._scanner.live

    async def run(self, stop: asyncio.Event) -> None:
        loop, ended = asyncio.get_running_loop(), threading.Event()
        arguments = (self.gate.folder, lambda: loop.call_soon_threadsafe(self._stirred.set), ended)
        watcher = threading.Thread(target=watch_for_arrivals, args=arguments)
        watcher.start()
        try:
            await super().run(stop)
        finally:
            ended.set()
            watcher.join()

    async def step(self) -> float:
        now = self._timer()
        for packet_id in (self._scanner.changed(now) | self.gate.rereads) - self.pending.keys():
            hint = self.gate.folder.hint(self.gate.packets.path(packet_id, MANIFEST))
            self.pending[packet_id] = _Change(order=hint[2] if hint else 0, check_at=now)
        self.gate.rereads.clear()
        due = ((c.check_at, c.order, name) for name, c in self.pending.items() if c.check_at <= now)
        if batch := [packet_id for *_, packet_id in nsmallest(_BATCH, due)]:
            await self._take(batch)
        wait = min((change.check_at for change in self.pending.values()), default=now + ROUND) - self._timer()
        failure = next((change.failure for change in self.pending.values() if change.failure), None)
        if failure and wait > 0:
            raise failure
        return wait

    async def _take(self, batch: list[str]) -> None:
        async with self.gate.store.transaction() as tx:
            known = await tx.packets.named(batch)
        found = await asyncio.to_thread(self._examine_all, batch, known)
        if not found:
            return
        require_packets(self.gate.folder)
        async with self.gate.store.transaction() as tx:
            ledger = Ledger(self.gate, tx)
            current = await tx.packets.named(found)
            # One that moved meanwhile may have been read before the owner's answer, so it is read again.
            taken = {name: reading for name, reading in found.items() if current.get(name) == known.get(name)}
            for packet_id, reading in taken.items():
                if packet_id in current or reading.present:
                    await ledger.settle(
                        current.get(packet_id) or await tx.packets.put(Packet(packet_id)), reading
                    )
                if reading.present and (watch := self.pending[packet_id].watch):
                    await tx.watches.put(Watched(packet_id, *watch))
                else:
                    await tx.watches.delete(packet_id)
        for packet_id, reading in taken.items():
            watch = self.pending.pop(packet_id).watch
            self._scanner.watch(packet_id, watch if reading.present else None)

    def _examine_all(self, batch: list[str], known: dict[str, Packet]) -> dict[str, Reading]:
        found = {}
        for packet_id in batch:
            change = self.pending[packet_id]
            change.failure = None
            try:
                if reading := self._examine(packet_id, change, known.get(packet_id)):
                    found[packet_id] = reading
            except PacketError:
                change.watch = None
            except OSError as error:
                # Such as no room for one large snapshot, which must hold up no other packet.
                change.failure = error
            change.check_at = self._timer() + _RECHECK
        return found

    def _examine(self, packet_id: str, change: _Change, known: Packet | None) -> Reading | None:
        """The packet as it is, or None if its writer may still be at work."""
        packets, now = self.gate.packets, self._timer()
        survey = packets.survey(packet_id)
        if (watch := packets.watch(packet_id, survey)) != change.watch:
            change.watch, change.changed_at, change.changes = watch, now, change.changes + 1
        quiet = now - change.changed_at
        if quiet < QUIET and (known or not packets.manifest_is_newest(packet_id, survey)):
            if change.changes < RESTLESS:
                return None
            cause = f"{packets.path(packet_id)}: it keeps changing; finish writing it"
            return Reading(status=survey.status, error=cause, refused=ANY_CONTENT)
        packet = known or Packet(packet_id)
        reading = read_packet(self.gate, packet)
        if (reading.unfinished and quiet < GRACE) or packets.watch(
            packet_id, packets.survey(packet_id)
        ) != watch:
            return None
        # Copied here, in a thread, so that no tap waits for it.
        if packet.state in LIVE or classify(reading.status or "") is Status.WAITING:
            keep_snapshot(self.gate, packet_id, reading)
        return reading

    def _note_states(self, tx: Transaction) -> None:
        for packet in tx.packets.changed.values():
            (self._scanner.live.add if packet.state in LIVE else self._scanner.live.discard)(packet.id)
