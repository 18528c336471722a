"""Reporting on an approval that was taken up."""

from dataclasses import dataclass

from gatebot.agent.desk import Desk
from gatebot.core.errors import PacketError
from gatebot.core.fields import with_status
from gatebot.core.jsontext import dumps, parse_object
from gatebot.core.lifecycle import Ticket
from gatebot.core.manifest import MANIFEST
from gatebot.core.packet import Packet, Receipt, State
from gatebot.workspace.packets import MAX_MANIFEST_BYTES
from gatebot.workspace.tickets import Holder

_TAKEN_UP = (State.CLAIMED, State.UNCONFIRMED, State.FAILED, State.DONE)
_NO_APPROVAL = "It has no approval to report on."


@dataclass(frozen=True)
class Report:
    packet: Packet
    refusal: str = ""


def report(desk: Desk, packet_id: str, *, failed: bool, note: str, approval: str | None = None) -> Report:
    packet = desk.look(packet_id)
    if packet.action:
        return Report(packet, "The bot runs this packet's action, and reports on it.")
    unreported = [attempt.approval for attempt in packet.attempts]
    current = [packet.approval] if packet.state in (*_TAKEN_UP, State.APPROVED) else []
    # A run that claimed earlier is likelier to be speaking than one that has yet to claim.
    candidates = current + unreported[::-1] if packet.state in _TAKEN_UP else unreported[::-1] + current
    chosen = next((name for name in candidates if approval in (None, name)), None)
    if chosen is None:
        return Report(
            packet, f"Its approval is {candidates[0]}, not that one." if candidates else _NO_APPROVAL
        )
    if packet.state is State.DONE and failed and chosen == packet.approval:
        return Report(packet, "It is already known to have happened.")
    settles = chosen == packet.approval or not failed
    if packet.state is State.APPROVED and settles:
        desk.tickets.take(packet.approval, Holder(Ticket.REPORTED))
        is_spent = desk.tickets.holder(packet.approval).ticket in (Ticket.REPORTED, Ticket.CLAIMED)
        if chosen == packet.approval and not is_spent:
            return Report(desk.afresh().look(packet_id), _NO_APPROVAL)
    desk.receipts.leave(Receipt(chosen, failed, note))
    if chosen == packet.approval or (settles and packet.state is State.APPROVED):
        _finish_manifest(desk, packet_id, "failed" if failed else "done")
    return Report(desk.afresh().look(packet_id))


def _finish_manifest(desk: Desk, packet_id: str, status: str) -> None:
    path = desk.packets.path(packet_id, MANIFEST)
    try:
        fields = parse_object(desk.folder.read(path, MAX_MANIFEST_BYTES))
    except (FileNotFoundError, PacketError):
        # The receipt is the report; a folder that is gone or broken has no status to give.
        return
    desk.folder.write(path, dumps(with_status(fields, status)).encode())
