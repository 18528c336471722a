"""A run's word on what became of an approval."""

from dataclasses import replace

from gatebot.core.evidence import REPORTED_STATES, needs_a_claim_first, without_attempt
from gatebot.core.packet import Event, Outcome, Packet, Report, State
from gatebot.core.secrets import mask
from gatebot.core.text import clip
from gatebot.service import ledger
from gatebot.service.cards import follow
from gatebot.service.outbox import post
from gatebot.service.unit import Unit
from gatebot.service.workspaces import Workspace
from gatebot.store.packet_writer import save_packet
from gatebot.workspace.requests import MAX_NOTE


async def take_report(unit: Unit, workspace: Workspace, report: Report) -> None:
    """Taking one twice changes nothing."""
    approval = await unit.tx.approvals.get(report.approval)
    if not approval or approval.workspace != workspace.id:
        return
    report = replace(report, note=clip(mask(report.note, unit.service.own_secrets), MAX_NOTE))
    was = await unit.tx.packets.require(*approval.packet_key)
    if was.action or approval.outcome is report.outcome:
        await _add_note(unit, was, report)
        return
    if report.approval == was.approval and needs_a_claim_first(was):
        return
    if was.state is State.INVALID and was.approval == report.approval:
        # The folder is read again afterwards, and breaks again if it still asks for anything.
        was = await ledger.apply(unit, was, Event.MEND, error="", refused="")
    packet = await ledger.settle(unit, was, report=report)
    if was.state is State.APPROVED and packet.state is State.DONE and report.approval != was.approval:
        # A late success has voided the retry.
        await ledger.release(unit, was.approval, Event.SUCCEED)
    if _agrees(packet, report):
        await _add_note(unit, packet, report)
    elif packet.turn == was.turn:
        await save_packet(unit.tx, without_attempt(packet, report.approval))
        await post(unit.tx, unit.message("notices.late_report", packet=packet, report=report))
    approval = await unit.tx.approvals.require(approval.id)
    await unit.tx.approvals.put(replace(approval, outcome=report.outcome, note=report.note))


def _agrees(packet: Packet, report: Report) -> bool:
    return (
        not packet.action
        and report.approval == packet.approval
        and packet.state is REPORTED_STATES[report.outcome]
    )


async def _add_note(unit: Unit, packet: Packet, report: Report) -> None:
    """Its status, the owner or an earlier report got there first."""
    if not _agrees(packet, report):
        return
    noted = replace(packet, note=report.note or packet.note)
    if report.outcome is not Outcome.UNKNOWN:
        noted = without_attempt(noted, report.approval)
    if noted != packet:
        await follow(unit.tx, await save_packet(unit.tx, noted))
