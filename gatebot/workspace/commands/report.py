"""Reporting on an approval that was taken up."""

from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any, Literal

from gatebot.core.errors import PacketError
from gatebot.core.evidence import UNSPENT, needs_a_claim_first
from gatebot.core.instruction import PREFIX
from gatebot.core.money import amount_text, parse_currency, parse_price, stands_for
from gatebot.core.packet import Outcome, Packet, Report, State
from gatebot.core.text import clip, without_terminal_codes
from gatebot.workspace.facts import packet_facts
from gatebot.workspace.layout import CLAIMS
from gatebot.workspace.packets import Packets
from gatebot.workspace.requests import MAX_NOTE
from gatebot.workspace.view import View

_TAKEN_UP = (State.ANSWERED, State.CLAIMED, State.UNCONFIRMED, State.FAILED, State.DONE)


@dataclass(frozen=True)
class ReportRequest:
    command: Literal["done"]
    id: str
    outcome: Outcome = Outcome.DONE
    note: str = ""
    approval: str | None = None
    spent: str | None = None


def report(view: View, request: ReportRequest) -> dict[str, Any]:
    """`status` in the answer is what the command should write in the manifest, if anything."""
    reading = view.read(request.id)
    packet = view.look(request.id, reading)
    if request.id.startswith(PREFIX) and packet.state is State.MISSING:
        # An instruction has no amount, so the owner is told the figure in the note.
        said = f"Spent: {request.spent}. {request.note}".strip() if request.spent else request.note
        return _report_on_instruction(view, Report(request.id, request.outcome, clip(said, MAX_NOTE)))
    note = clip(without_terminal_codes(request.note), MAX_NOTE)
    candidates = _reportable(packet)
    if packet.call_via and request.approval and request.approval != packet.approval:
        # Any number of tries may be under way.
        candidates.append(request.approval)
    if refusal := _refusal(packet, request, candidates):
        return packet_facts(packet) | {"refusal": refusal, "status": None}
    approval = request.approval or candidates[0]
    spent, currency = _spent(view, packet, request.spent)
    view.add_report(Report(approval, request.outcome, note, spent, packet.id, spent_currency=currency))
    status = None
    if _ends_the_packet(view, packet, request, approval) and not _holds_a_new_question(
        view, packet, approval
    ):
        status = "failed" if request.outcome is Outcome.FAILED else "done"
        reading = replace(reading, status=status)
    return packet_facts(view.look(request.id, reading)) | {"refusal": None, "status": status}


def _report_on_instruction(view: View, report: Report) -> dict[str, Any]:
    facts = packet_facts(Packet(report.approval, view.workspace_id, state=State.DONE, note=report.note)) | {
        "status": None,
        "refusal": None,
    }
    if all(instruction.id != report.approval for instruction in view.overview().open_instructions):
        refusal = "No instruction with that id is open."
        return facts | {
            "state": State.MISSING.value,
            "refusal": refusal,
            "next": "`gatebot inbox` lists those that are.",
        }
    view.add_report(report)
    return facts | {"next": "The owner is told. Nothing more to do."}


def _spent(view: View, packet: Packet, written: str | None) -> tuple[Decimal | None, str | None]:
    """The figure, and the currency that it names if the packet has none."""
    if written is None:
        return None, None
    if packet.approved_amount and written == amount_text(packet.approved_amount):
        # As the claim gave it, so even "1.125" reads one way.
        return packet.approved_amount, None
    try:
        amount, sign = parse_price(written)
    except ValueError as error:
        raise _unusable(str(error)) from None
    if packet.currency:
        if sign and not stands_for(sign, packet.currency):
            raise _unusable(f"give a plain number, in the packet's currency ({packet.currency})")
        return amount, None
    if sign and sign != "$":
        return amount, parse_currency(sign)
    capped = view.overview().capped_currencies
    if sign or (amount and capped):
        example = f"{written.strip('$ ')} {capped[0] if capped else 'USD'}"
        raise _unusable(f'the packet has no currency, so name one, as in "{example}"')
    return amount, None


def _unusable(cause: str) -> PacketError:
    return PacketError(f"--spent: {cause}. Nothing was recorded; make the report again.")


def _ends_the_packet(view: View, packet: Packet, request: ReportRequest, approval: str) -> bool:
    """A late success ends it too, unless another run has taken it up since."""
    if packet.call_via:
        # Its folder may hold the next try by the time that a status is written.
        return False
    state = view.recorded(packet.id).state
    if request.outcome is Outcome.FAILED:
        return state is State.FAILED and approval == packet.approval
    return request.outcome in (Outcome.DONE, Outcome.LET_THROUGH) and state is State.DONE


def _reportable(packet: Packet) -> list[str]:
    """The approvals that a report may be about, the likeliest first."""
    attempts = packet.attempts[::-1]
    unreported = [attempt.approval for attempt in attempts]
    if needs_a_claim_first(packet):
        return unreported
    if packet.state in UNSPENT:
        # A run that claimed this content earlier is likelier to be speaking than one that has yet to claim.
        earlier = [attempt.approval for attempt in attempts if attempt.revision == packet.revision]
        return [*earlier, packet.approval, *unreported]
    if packet.state in _TAKEN_UP:
        return [packet.approval, *unreported]
    return unreported


def _refusal(packet: Packet, request: ReportRequest, candidates: list[str]) -> str:
    if packet.action:
        return "The bot runs this packet's action, and reports on it."
    if needs_a_claim_first(packet) and (not candidates or request.approval == packet.approval):
        return "This approval has not been claimed. If you are reporting on an earlier one, that is recorded."
    if packet.expects and request.outcome is not Outcome.DONE:
        return "It asked for no approval, so it cannot have failed. Report it as done."
    if not candidates:
        return "It has no approval to report on."
    if request.approval not in (None, *candidates):
        return f"Its approval is {candidates[0]}, not that one."
    is_current = (request.approval or candidates[0]) == packet.approval
    if is_current and packet.state is State.DONE and request.outcome is not Outcome.DONE:
        return "It is already known to have happened."
    return ""


def _holds_a_new_question(view: View, packet: Packet, approval: str) -> bool:
    """Whether the folder was revised under the claim. A finished status would keep that from the owner."""
    if not packet.unsent:
        return False
    claims = Packets(view.folder, view.packets.zone, CLAIMS)
    content = view.read(packet.id).content
    for name in view.folder.names(CLAIMS):
        if content and name.startswith(approval):
            copy = claims.read(Packet(name, view.workspace_id)).content
            if copy and content.only_adds_to(copy):
                return False
    return True
