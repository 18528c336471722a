"""Keeps GATE.md up to date."""

import asyncio
from collections.abc import Callable

from gatebot.core.briefing import AS_TEXT, Scope, brief
from gatebot.core.evidence import Evidence, as_of_now
from gatebot.core.times import HOUR, utc_label
from gatebot.folder import READABLE, Stamp
from gatebot.runtime.worker import LOOK_AGAIN, Worker
from gatebot.service.briefing import briefed_packets, overview
from gatebot.service.unit import Service
from gatebot.service.workspaces import Workspace
from gatebot.store.database import Transaction
from gatebot.workspace.gate_md import is_sealed, render_gate_md, sealed
from gatebot.workspace.layout import GATE_MD, require_packets, set_aside

_MAX_BYTES = 2**26
_SCOPE = Scope(limits=AS_TEXT)


class GateMdWriter(Worker):
    job = "write GATE.md"
    lag = 0.2

    def __init__(self, service: Service, workspace: Workspace, on_written: Callable[[], object]) -> None:
        super().__init__()
        self._service = service
        self._workspace = workspace
        self._on_written = on_written
        self._stamp: Stamp | None = None
        self._due_at = 0.0

    def note_commit(self, tx: Transaction) -> None:
        if self._workspace.id in tx.changed_workspaces:
            self._due_at = 0
        if not self._due_at:
            self.wake()

    async def step(self) -> float:
        workspace, now = self._workspace, self._service.clock.trusted_time()
        if now < self._due_at and workspace.folder.hint(GATE_MD) == self._stamp:
            return LOOK_AGAIN
        async with self._service.begin() as unit:
            progress = await unit.tx.progress.of(workspace.id)
            if progress.has_unpublished:
                # It is never ahead of decisions.json.
                self._due_at = 0
                return LOOK_AGAIN
            # Notices age out, so it is looked over now and then.
            self._stamp, self._due_at = None, now + HOUR
            told, packets = await overview(unit, workspace), await briefed_packets(unit, workspace, _SCOPE)
            left_out = await unit.tx.packets.left_out(workspace.id, now, _SCOPE)
        briefing = brief(
            told,
            (as_of_now(packet, Evidence(is_paused=told.paused_at is not None), now) for packet in packets),
            now,
        )
        briefing.left_out = left_out
        await asyncio.to_thread(self._write, sealed(render_gate_md(briefing)))
        workspace.briefed_position = progress.position
        self._on_written()
        return LOOK_AGAIN

    def _write(self, text: bytes) -> None:
        folder = self._workspace.folder
        require_packets(folder)
        try:
            found = folder.read(GATE_MD, _MAX_BYTES)
        except OSError:
            found = b""
        if found != text:
            if folder.stat(GATE_MD) and not is_sealed(found):
                set_aside(folder, GATE_MD, utc_label(self._service.clock()))
            folder.write(GATE_MD, text, mode=READABLE)
        self._stamp = folder.hint(GATE_MD)
