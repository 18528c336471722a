"""Keeps GATE.md up to date."""

import asyncio

from gatebot.core.briefing import brief
from gatebot.core.evidence import Evidence, as_of_now
from gatebot.core.times import HOUR, utc_label
from gatebot.daemon.gate import Gate
from gatebot.daemon.loop import Loop
from gatebot.store.database import Transaction
from gatebot.sync.publisher import Publisher
from gatebot.workspace.folder import Stamp
from gatebot.workspace.gate_md import is_sealed, render_gate_md, sealed
from gatebot.workspace.layout import GATE_MD, require_packets, set_aside

_MAX_BYTES = 2**26


class GateMdWriter(Loop):
    job = "write GATE.md"
    lag = 0.2

    def __init__(self, gate: Gate, publisher: Publisher) -> None:
        super().__init__(gate)
        self._publisher = publisher
        self._lock = asyncio.Lock()
        self._stamp: Stamp | None = None
        self._due_at = 0.0
        gate.store.on_commit.append(self._note_changes)

    async def step(self) -> float:
        gate = self.gate
        async with self._lock:
            if gate.clock() >= self._due_at or gate.folder.hint(GATE_MD) != self._stamp:
                # Notices age out, so it is looked over now and then.
                self._stamp, self._due_at = None, gate.clock() + HOUR
                await self._publisher.publish()
                self._write(sealed(await self._text()))
        return 2

    def _note_changes(self, tx: Transaction) -> None:
        if tx.packets.changed or tx.meta.restored_at != self._publisher.overview.restored_at:
            self._due_at = 0

    async def _text(self) -> str:
        gate = self.gate
        async with gate.store.transaction() as tx:
            packets = await tx.packets.for_briefing()
        now = gate.clock() if gate.clock.is_trusted else gate.home.last_poll() or gate.clock()
        outlooks = (as_of_now(packet, Evidence(), now) for packet in packets)
        return render_gate_md(brief(self._publisher.overview, outlooks, now))

    def _write(self, text: bytes) -> None:
        folder = self.gate.folder
        require_packets(folder)
        try:
            found = folder.read(GATE_MD, _MAX_BYTES)
        except OSError:
            found = b""
        if found != text:
            if folder.stat(GATE_MD) and not is_sealed(found):
                set_aside(folder, GATE_MD, utc_label(self.gate.clock()))
            folder.write(GATE_MD, text, shared=False)
        self._stamp = folder.hint(GATE_MD)
