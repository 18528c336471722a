"""What the bot cannot establish, after a crash, an outage or a restore.

There is one rule. Whatever holds work back stands: a no, a pause, a rule, an amount under the caps. Whatever
would let work happen is put to the owner again: an approval, an instruction, a plan whose text is lost.
"""

import json
from contextlib import suppress
from dataclasses import replace

from gatebot.core.errors import GateError
from gatebot.core.money import is_amount
from gatebot.core.packet import OPEN, Event, Hold, Packet, Spending, State
from gatebot.service import ledger
from gatebot.service.cards import bring_back, follow
from gatebot.service.outbox import new_ref, post
from gatebot.service.report import note_overspending
from gatebot.service.team import clear_count, doubt_delegates
from gatebot.service.unit import Unit
from gatebot.service.workspaces import Workspace
from gatebot.store.conversation import Dialog, Topic
from gatebot.store.home import TAP_LIFETIME
from gatebot.store.packet_writer import save_packet
from gatebot.store.records import Approval
from gatebot.workspace.state import read_state

UNKNOWN_CLAIMANT = "unknown"


async def doubt_what_was_under_way(unit: Unit, workspace: Workspace) -> None:
    tx = unit.tx
    for packet in await tx.packets.of_workspace(workspace.id, State.CLAIMED):
        if packet.action:
            await ledger.apply(unit, packet, Event.INTERRUPT)
    if not (await tx.progress.of(workspace.id)).is_from_backup and not await _is_behind(unit, workspace):
        return
    await tx.progress.note(workspace.id, is_from_backup=False)
    # The owner may since have used the pairing link, ended a standing approval, or moved a card on.
    await tx.remember(pairing_code="")
    await tx.standing.end_all(workspace.id)
    await tx.cards.mark_open_stale()
    for packet in await tx.packets.of_workspace(workspace.id, State.FAILED):
        await follow(tx, packet)
    for packet in await tx.packets.half_approved():
        if packet.workspace == workspace.id:
            await clear_count(unit, packet)
    await doubt_delegates(unit, workspace)
    await doubt_approvals(unit, workspace)
    await doubt_instructions(unit, workspace, workspace)
    await count_reported_spending(unit, workspace)
    await _end_lost_plans(unit, workspace)
    tx.changed_workspaces.add(workspace.id)


async def doubt_approvals(unit: Unit, workspace: Workspace) -> None:
    for packet in await unit.tx.packets.of_workspace(workspace.id, State.APPROVED):
        await lose_track(unit, packet)


async def doubt_instructions(unit: Unit, given_in: Workspace, workspace: Workspace) -> None:
    """A run may have followed them, so the owner is asked whether to give them to `workspace` again."""
    owners = unit.tx.meta.owner_ids(unit.settings)
    for instruction in await unit.tx.instructions.close_open(given_in.id):
        asked = instruction.by.id
        if owners and asked not in owners:
            asked = owners[0]
        dialog = Dialog(new_ref(), Topic.TELL, asked, unit.now, (), instruction.words)
        await unit.tx.dialogs.put(dialog)
        message = unit.message(
            "restore.instruction_in_doubt", words=instruction.words, workspace=workspace.id
        )
        message = unit.service.messages.with_tell_again_buttons(message, dialog.ref, workspace.id)
        await post(unit.tx, message, dialog=dialog.ref)


async def lose_track(unit: Unit, packet: Packet) -> None:
    """The approval may have been spent. One that leaves no work still stands, but cannot be claimed."""
    await unit.tx.approvals.spend(packet.approval, UNKNOWN_CLAIMANT)
    if packet.is_work:
        await ledger.apply(unit, packet, Event.LOSE_TRACK)


async def _is_behind(unit: Unit, workspace: Workspace) -> bool:
    """As when an old HOME is copied into place: the bot has published that an approval moved on."""
    approved = await unit.tx.packets.of_workspace(workspace.id, State.APPROVED)
    with suppress(GateError):
        if approved and (published := read_state(workspace.folder)):
            return any(published.packet(packet.id).turn > packet.turn for packet in approved)
    return False


async def count_reported_spending(unit: Unit, workspace: Workspace) -> None:
    """Reports leave no entry. state.json is not signed, so it is believed only where it raises a figure."""
    with suppress(GateError):
        published = read_state(workspace.folder)
        if not published:
            return
        for packet_id, record in published.records.items():
            if "spent" in record or "overspending" in record:
                for spending in _spending_of(published.packet(packet_id)):
                    await _count_spending(unit, workspace, spending)


def _spending_of(packet: Packet) -> tuple[Spending, ...]:
    if packet.spent is None:
        return packet.overspending
    return (*packet.overspending, Spending(packet.approval, packet.spent, packet.currency))


async def _count_spending(unit: Unit, workspace: Workspace, reported: Spending) -> None:
    approval, spent = await unit.tx.approvals.get(reported.approval), reported.spent
    came_from = (await unit.tx.progress.of(workspace.id)).came_from
    if not approval or approval.workspace not in (workspace.id, *came_from):
        return
    if is_amount(spent) and spent > (approval.spent or 0):
        currency = approval.currency or reported.currency
        approval = replace(approval, spent=spent, currency=currency, released_by=None)
        await ledger.save_approval(unit, approval)
        packet = await unit.tx.packets.require(*approval.packet_key)
        if packet.approval == approval.id:
            await follow(unit.tx, await save_packet(unit.tx, replace(packet, spent=spent, currency=currency)))
    await note_overspending(unit, workspace.id, approval)


async def _end_lost_plans(unit: Unit, workspace: Workspace) -> None:
    """No other plan takes the place of one that is lost, since the owner put that one in their place."""
    tx = unit.tx
    plans, stood = await tx.approvals.plans(workspace.id), await tx.approvals.approved_plans(workspace.id)
    ended: dict[str, Approval] = {}
    for number, plan in enumerate(plans):
        if await _is_lost(unit, plan):
            entry = json.loads((await tx.entries.with_id(plan.packet_key, plan.id)).text)
            # Entries of format version 2 do not say whose plan it was.
            is_anyones = "agent" not in entry and not plan.agent
            for earlier in plans[number:]:
                if is_anyones or earlier.agent.casefold() == plan.agent.casefold():
                    ended[earlier.id] = earlier
            if plan.agent and plan in stood:
                ended |= {general.id: general for general in plans if not general.agent}
    for plan in ended.values():
        await tx.approvals.put(replace(plan, is_lost=True))
    for plan in stood:
        if plan.id in ended:
            await _ask_about_plan(unit, plan)


async def _is_lost(unit: Unit, plan: Approval) -> bool:
    key = (*plan.packet_key, plan.revision)
    if plan.amended_to:
        return not await unit.tx.amendments.get(*key, plan.amended_to)
    return not (await unit.tx.revisions.require(*key)).fingerprint


async def _ask_about_plan(unit: Unit, plan: Approval) -> None:
    packet = await unit.tx.packets.require(*plan.packet_key)
    if packet.state is State.APPROVED:
        await ledger.ask_afresh(unit, packet)
    await post(unit.tx, unit.message("restore.plan_lost", plan=plan), workspace=plan.workspace)


async def after_outage(unit: Unit, began: float) -> None:
    """It was long enough for Telegram to have dropped a tap."""
    lost_before = unit.now - TAP_LIFETIME
    if count := await unit.tx.packets.count_sent(lost_before, *OPEN):
        message = unit.message("announcements.outage", seconds=unit.now - began, count=count)
        await post(unit.tx, unit.service.messages.with_open_cards_button(message), slot="outage", silent=True)
    for packet in await unit.tx.packets.in_state(State.APPROVED):
        if packet.is_work and not packet.hold and _undo_may_be_lost(unit, packet, began, lost_before):
            if packet.action:
                await ledger.apply(unit, packet, Event.OUTAGE)
            else:
                held = await ledger.apply(unit, packet, Event.HOLD, hold=Hold.OUTAGE)
                await bring_back(unit.tx, held, may_ring=True)


def _undo_may_be_lost(unit: Unit, packet: Packet, began: float, lost_before: float) -> bool:
    window = unit.undo_window_of(packet)
    shown_at = packet.undo_shown_at or packet.since
    return bool(window) and shown_at < lost_before and began < shown_at + window
