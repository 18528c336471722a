"""Reporting on an approval that was taken up."""

from dataclasses import dataclass

from gatebot.client.desk import Desk
from gatebot.core.errors import PacketError
from gatebot.core.fields import with_status
from gatebot.core.jsontext import dumps, parse_object
from gatebot.core.lifecycle import Ticket
from gatebot.core.manifest import MANIFEST
from gatebot.core.packet import Packet, Receipt, State
from gatebot.workspace.layout import CLAIMS
from gatebot.workspace.packets import MAX_MANIFEST_BYTES, Packets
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
    candidates = _reportable(packet)
    if not candidates:
        return Report(packet, _NO_APPROVAL)
    if approval not in (None, *candidates):
        return Report(packet, f"Its approval is {candidates[0]}, not that one.")
    receipt = Receipt(approval or candidates[0], failed, note)
    is_current = receipt.approval == packet.approval
    if is_current and failed and packet.state is State.DONE:
        return Report(packet, "It is already known to have happened.")
    if is_current and packet.state is State.APPROVED and not _spend_ticket(desk, packet):
        return Report(desk.afresh().look(packet_id), _NO_APPROVAL)
    desk.receipts.leave(receipt)
    # A late success ends the packet too, unless another run has taken it up since.
    ends_it = is_current or (not failed and desk.afresh().look(packet_id).state is State.DONE)
    if ends_it and not _holds_a_new_question(desk, packet, receipt.approval):
        _finish_manifest(desk, packet_id, "failed" if failed else "done")
    return Report(desk.afresh().look(packet_id))


def _reportable(packet: Packet) -> list[str]:
    """The approvals that a report may be about, the likeliest first."""
    attempts = packet.attempts[::-1]
    unreported = [attempt.approval for attempt in attempts]
    if packet.state is State.APPROVED:
        # A run that claimed this content earlier is likelier to be speaking than one that has yet to claim.
        earlier = [attempt.approval for attempt in attempts if attempt.revision == packet.revision]
        return [*earlier, packet.approval, *unreported]
    return [packet.approval, *unreported] if packet.state in _TAKEN_UP else unreported


def _spend_ticket(desk: Desk, packet: Packet) -> bool:
    """False if the owner, or the clock, ended the approval first."""
    desk.tickets.take(packet.approval, Holder(Ticket.REPORTED))
    return desk.tickets.holder(packet.approval).ticket in (Ticket.REPORTED, Ticket.CLAIMED)


def _holds_a_new_question(desk: Desk, packet: Packet, approval: str) -> bool:
    """Whether the folder was revised under the claim. A finished status would keep that from the owner."""
    content = desk.packets.read(packet.id).content
    if not content or content.fingerprint == packet.fingerprint:
        return False
    claims = Packets(desk.folder, desk.packets.zone, CLAIMS)
    copies = (claims.read(name).content for name in desk.folder.names(CLAIMS) if name.startswith(approval))
    return not any(copy and content.only_adds_to(copy) for copy in copies)


def _finish_manifest(desk: Desk, packet_id: str, status: str) -> None:
    path = desk.packets.path(packet_id, MANIFEST)
    try:
        fields = parse_object(desk.folder.read(path, MAX_MANIFEST_BYTES))
    except (FileNotFoundError, PacketError):
        # The receipt is the report; a folder that is gone or broken has no status to give.
        return
    desk.folder.write(path, dumps(with_status(fields, status)).encode())
