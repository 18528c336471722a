"""A workspace as the agent's commands see it: the bot's record, brought up to the present."""

from abc import ABC, abstractmethod

from gatebot.core.briefing import Overview, Scope
from gatebot.core.content import Content, Reading
from gatebot.core.evidence import Evidence, as_of_now, may_be_a_repeat, nested_ids, with_only_new
from gatebot.core.names import same_name
from gatebot.core.packet import Packet, Report, State
from gatebot.workspace.packets import Packets


class View(ABC):
    """The running bot fills this in from its database, and otherwise a command does from state.json."""

    def __init__(self, workspace_id: str, packets: Packets, now: float) -> None:
        self.workspace_id = workspace_id
        self.packets = packets
        self.folder = packets.folder
        self.now = now
        # An agent that calls over HTTP sees only the packets that bear its name.
        self.only_agent = ""

    def may_see(self, packet: Packet) -> bool:
        return not self.only_agent or same_name(packet.agent, self.only_agent)

    @abstractmethod
    def overview(self) -> Overview: ...

    @abstractmethod
    def is_paused(self) -> bool: ...

    @abstractmethod
    def recorded(self, packet_id: str) -> Packet:
        """The packet as the bot last recorded it, or a blank one."""

    @abstractmethod
    def twins(self, packet: Packet, content: Content) -> tuple[Packet, ...]:
        """The packets that this content may repeat."""

    @abstractmethod
    def briefed(self, scope: Scope) -> list[Packet]:
        """The packets that a briefing is made from, each as of now. It may have more than `scope` needs."""

    def left_out(self, scope: Scope) -> dict[State, int]:
        """How many `briefed` leaves out."""
        return {}

    @abstractmethod
    def add_report(self, report: Report) -> None: ...

    @abstractmethod
    def can_claim(self, packet: Packet) -> bool:
        """Whether a claim that began now would get this approval."""

    @abstractmethod
    def with_command(self, packet: Packet, reading: Reading) -> Reading:
        """The reading, checked against the caps and, by the bot, against the actions on offer."""

    def note_finished_editing(self, packet_id: str) -> None:  # noqa: B027
        """The agent has checked the packet, so the bot need not wait for more of its changes."""

    def note_waiting_caller(self, packet_id: str, seconds: float) -> None:  # noqa: B027
        """Only a running bot can act on this."""

    def note_caller_gone(self, packet_id: str) -> None:  # noqa: B027
        """Only a running bot can act on this."""

    def use_standing_approval(self, packet_id: str) -> None:  # noqa: B027
        """Only a running bot can act on this."""

    def read(self, packet_id: str) -> Reading:
        packet = self.recorded(packet_id)
        return self.with_command(packet, self.packets.read(packet))

    def look(self, packet_id: str, reading: Reading | None = None) -> Packet:
        packet = self.recorded(packet_id)
        reading = reading or self.with_command(packet, self.packets.read(packet))
        if reading.nested:
            reading = with_only_new(
                reading, [name for name in nested_ids(reading) if self.recorded(name).revision]
            )
        twins: tuple[Packet, ...] = ()
        if reading.content and may_be_a_repeat(packet, reading.content.fingerprint):
            twins = self.twins(packet, reading.content)
        is_paused = packet.state is State.APPROVED and self.is_paused()
        return as_of_now(packet, Evidence(reading, twins=twins, is_paused=is_paused), self.now)
