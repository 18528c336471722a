"""The view that the running bot gives to an agent's command: its own record."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import TypeVar

from gatebot.core.briefing import Overview, Scope
from gatebot.core.call import PREFIX
from gatebot.core.content import Content, Reading
from gatebot.core.evidence import Evidence, as_of_now
from gatebot.core.packet import Packet, PacketKey, Report, State
from gatebot.service.briefing import briefed_packets, overview
from gatebot.service.calls import note_caller_gone, note_waiting_caller
from gatebot.service.claim import LONGEST_WAIT, NotYet, obstacle
from gatebot.service.reading import with_command
from gatebot.service.report import take_report
from gatebot.service.standing import use_for_caller
from gatebot.service.unit import Service, Unit
from gatebot.service.workspaces import Workspace
from gatebot.sync.intake import Intake
from gatebot.workspace.layout import id_problem
from gatebot.workspace.view import View

T = TypeVar("T")
# A fresh look at these matters to a run. For the others, intake's next round is soon enough.
_TO_DO = (State.APPROVED, State.MODIFY, State.INVALID, State.ANSWERED)


class LiveView(View):
    """Made on the event loop and used in a thread, so that reading a folder holds up nothing."""

    def __init__(self, service: Service, workspace: Workspace, intake: Intake) -> None:
        super().__init__(workspace.id, workspace.packets, service.clock.trusted_time())
        self._service = service
        self._workspace = workspace
        self._intake = intake
        self._loop = asyncio.get_running_loop()
        self._recorded: dict[str, Packet] = {}
        self.has_written = False

    async def load(self, packet_id: str) -> None:
        """Called ahead for the packet that a command is about, it saves a trip back from the thread."""
        async with self._service.store.transaction() as tx:
            found = await tx.packets.named(self._workspace.id, [packet_id])
        self._recorded[packet_id] = found.get(packet_id) or Packet(packet_id, self._workspace.id)

    def overview(self) -> Overview:
        return self._in_unit(lambda unit: overview(unit, self._workspace))

    def is_paused(self) -> bool:
        return self._in_unit(lambda unit: unit.is_paused(self._workspace.id))

    def recorded(self, packet_id: str) -> Packet:
        if packet_id not in self._recorded:
            asyncio.run_coroutine_threadsafe(self.load(packet_id), self._loop).result()
        return self._recorded[packet_id]

    def twins(self, packet: Packet, content: Content) -> tuple[Packet, ...]:
        return self._in_unit(lambda unit: unit.tx.packets.twins(packet, content))

    def briefed(self, scope: Scope) -> list[Packet]:
        async def fetch(unit: Unit) -> tuple[list[Packet], set[str]]:
            return await briefed_packets(unit, self._workspace, scope), self._intake.unread()

        recorded, unread = self._in_unit(fetch)
        evidence, packets = Evidence(is_paused=self.is_paused()), []
        for packet in recorded:
            if packet.state in _TO_DO and not self._intake.is_unchanged(packet.id):
                unread.add(packet.id)
            if packet.id not in unread:
                packets.append(as_of_now(packet, evidence, self.now))
        return packets + [self.look(packet_id) for packet_id in unread]

    def left_out(self, scope: Scope) -> dict[State, int]:
        return self._in_unit(lambda unit: unit.tx.packets.left_out(self._workspace.id, self.now, scope))

    def add_report(self, report: Report) -> None:
        self._in_unit(lambda unit: take_report(unit, self._workspace, report))
        self._recorded.clear()
        self.has_written = True

    def can_claim(self, packet: Packet) -> bool:
        found = self._in_unit(
            lambda unit: obstacle(unit, replace(packet, state=State.APPROVED), accepts_edits=True)
        )
        if isinstance(found, NotYet):
            return self._service.hearing.is_working and found.until - self.now <= LONGEST_WAIT
        return found is None

    def with_command(self, packet: Packet, reading: Reading) -> Reading:
        return with_command(self._service.policy, self._workspace, packet, reading)

    def note_finished_editing(self, packet_id: str) -> None:
        self._loop.call_soon_threadsafe(self._intake.note_finished_editing, packet_id)

    def note_waiting_caller(self, packet_id: str, seconds: float) -> None:
        if packet_id.startswith(PREFIX) and not id_problem(packet_id):
            self._in_unit(
                lambda unit: note_waiting_caller(unit, PacketKey(self._workspace.id, packet_id), seconds)
            )
            self._recorded.clear()

    def note_caller_gone(self, packet_id: str) -> None:
        self._in_unit(lambda unit: note_caller_gone(unit, PacketKey(self._workspace.id, packet_id)))
        self._recorded.clear()

    def use_standing_approval(self, packet_id: str) -> None:
        if self.recorded(packet_id).state is State.WAITING:
            self._in_unit(lambda unit: use_for_caller(unit, PacketKey(self._workspace.id, packet_id)))
            self._recorded.clear()

    def _in_unit(self, work: Callable[[Unit], Awaitable[T]]) -> T:
        async def run() -> T:
            async with self._service.begin() as unit:
                return await work(unit)

        return asyncio.run_coroutine_threadsafe(run(), self._loop).result()
