"""A run's word on what became of an approval."""

import re
from dataclasses import replace

from gatebot.core.evidence import (
    REPORT_EVENTS,
    REPORTED_STATES,
    needs_a_claim_first,
    with_spending,
    without_attempt,
)
from gatebot.core.money import is_amount
from gatebot.core.packet import Event, Outcome, Packet, Report, Spending, State
from gatebot.core.text import clip
from gatebot.service import ledger
from gatebot.service.cards import bring_back, follow
from gatebot.service.outbox import post
from gatebot.service.tell import report_on_instruction
from gatebot.service.unit import Unit
from gatebot.service.workspaces import Workspace
from gatebot.store.packet_writer import save_packet
from gatebot.store.records import Approval
from gatebot.workspace.requests import MAX_NOTE


async def take_report(unit: Unit, workspace: Workspace, report: Report) -> None:
    """Taking one twice changes nothing."""
    report = replace(report, note=clip(report.note, MAX_NOTE))
    if report.spent is not None and not is_amount(report.spent):
        report = replace(report, spent=None)
    if report.spent_currency is not None and not re.fullmatch("[A-Z]{3,5}", report.spent_currency):
        report = replace(report, spent_currency=None)
    approval = await unit.tx.approvals.get(report.approval)
    if approval and approval.workspace == workspace.id and report.packet_id in ("", approval.packet_id):
        await _report_on_approval(unit, approval, report)
    elif (packet := await unit.tx.packets.get(workspace.id, report.packet_id)) and packet.expects:
        await ledger.settle(unit, packet, report=report)
    else:
        await report_on_instruction(unit, workspace, report)


async def _report_on_approval(unit: Unit, approval: Approval, report: Report) -> None:
    was = await unit.tx.packets.require(*approval.packet_key)
    if was.action or (report.approval == was.approval and needs_a_claim_first(was)):
        return
    if approval.outcome is report.outcome:
        await _add_details(unit, was, report)
    else:
        await _apply(unit, was, report)
    approval = await unit.tx.approvals.require(approval.id)
    reported = replace(approval, outcome=report.outcome, note=report.note or approval.note)
    if report.spent is not None:
        reported = replace(reported, spent=report.spent, currency=approval.currency or report.spent_currency)
    if report.outcome is Outcome.DONE and approval.state is not State.DONE:
        reported = replace(reported, state=State.DONE, event=Event.SUCCEED, since=unit.now)
    elif report.outcome is not Outcome.UNKNOWN and approval.event is Event.UNREPORTED:
        state, event = REPORTED_STATES[report.outcome], REPORT_EVENTS[report.outcome]
        reported = replace(reported, state=state, event=event, since=unit.now)
    if reported.state is State.DONE or reported.spent:
        # It took effect, whatever became of the approval meanwhile, so its amount counts.
        reported = replace(reported, released_by=None)
    await ledger.save_approval(unit, reported)
    if reported.spent != approval.spent:
        await note_overspending(unit, approval.workspace, reported)


async def note_overspending(unit: Unit, workspace: str, approval: Approval) -> None:
    """`workspace` is the approval's own, or one that has taken over its folder."""
    packet = await unit.tx.packets.get(workspace, approval.packet_id) or Packet(approval.packet_id, workspace)
    noted = [one for one in packet.overspending if one.approval != approval.id]
    if approval.spent and approval.spent > (approval.amount or 0):
        noted.append(Spending(approval.id, approval.spent, approval.currency))
    if tuple(noted) != packet.overspending:
        await save_packet(unit.tx, replace(packet, overspending=tuple(noted)))


async def _apply(unit: Unit, was: Packet, report: Report) -> None:
    if was.state is State.INVALID and was.approval == report.approval:
        # The folder is read again afterwards, and breaks again if it still asks for anything.
        was = await ledger.apply(unit, was, Event.MEND, error="", refused="")
    packet = await ledger.settle(unit, was, report=report)
    if was.state is State.APPROVED and packet.state is State.DONE and report.approval != was.approval:
        # A late success has voided the retry.
        await ledger.release(unit, was.approval, Event.SUCCEED)
    if _agrees(packet, report):
        await _add_details(unit, packet, report)
    elif packet.turn == was.turn:
        await save_packet(unit.tx, without_attempt(packet, report.approval))
        # Under a standing approval, calls overlap as a matter of course.
        if not (await unit.tx.approvals.require(report.approval)).standing or not packet.call_via:
            await post(unit.tx, unit.message("announcements.late_report", packet=packet, report=report))


def _agrees(packet: Packet, report: Report) -> bool:
    return report.approval == packet.approval and packet.state is REPORTED_STATES[report.outcome]


async def _add_details(unit: Unit, packet: Packet, report: Report) -> None:
    """Its status, the owner or an earlier report got there first."""
    if not _agrees(packet, report):
        return
    noted = with_spending(replace(packet, note=report.note or packet.note), report)
    if report.outcome is not Outcome.UNKNOWN:
        noted = without_attempt(noted, report.approval)
    if noted == packet:
        return
    await save_packet(unit.tx, noted)
    if noted.is_overspent and noted.spent != packet.spent:
        await bring_back(unit.tx, noted, may_ring=True)
    else:
        await follow(unit.tx, noted)
