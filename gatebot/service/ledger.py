"""Applies the life cycle to the record. A transition, its entry and its card's staleness commit together.

Nothing is checked here, so only the use cases may import this.
"""

import asyncio
import logging
import secrets
from dataclasses import replace
from typing import Any

from gatebot.core.changes import describe_changes
from gatebot.core.content import Reading
from gatebot.core.decision import Entry, entry_id, entry_text, packet_fields
from gatebot.core.evidence import Evidence, having_read, may_be_a_repeat, next_event, step
from gatebot.core.lifecycle import NEED_THE_FOLDER, Decision, advance, decision_for
from gatebot.core.packet import Answer, Event, Packet, Report, State
from gatebot.core.plan import lapse_time
from gatebot.core.signature import sign
from gatebot.core.times import utc_text
from gatebot.service.asking import ask
from gatebot.service.caps import refresh_near_caps
from gatebot.service.cards import bring_back, follow, replace_card
from gatebot.service.outbox import post
from gatebot.service.unit import Unit
from gatebot.service.workspaces import Workspace
from gatebot.store.packet_writer import save_packet
from gatebot.store.records import Approval, EntryRow
from gatebot.workspace.layout import WorkspaceError

log = logging.getLogger(__name__)

_UNDER_APPROVAL = (State.APPROVED, State.CLAIMED, State.UNCONFIRMED, State.FAILED)
_LEAVE_THE_APPROVAL = (Event.ASK, Event.ASK_AFRESH, Event.REPEAT, Event.BREAK, Event.RETRY)
_MAX_REPEATS_NAMED = 50
_FIRST_ANSWERS = (Event.APPROVE, Event.AMEND, Event.ANSWER, Event.SHELVE, Event.MODIFY)
# The owner must hear of these, and an edit makes no sound.
_BAD_NEWS = (Event.FAIL, Event.SILENCE, Event.DOUBT, Event.LOSE_TRACK, Event.INTERRUPT, Event.OUTAGE)
# After any other event, the same folder may mean something else.
_KEEP_READING = (*_FIRST_ANSWERS, Event.ADD_WORDS, Event.CLAIM, Event.HOLD, Event.GO_AHEAD)


async def settle(
    unit: Unit, packet: Packet, reading: Reading | None = None, report: Report | None = None
) -> Packet:
    """Applies every event that follows from the clock, and from what is given."""
    twins: tuple[Packet, ...] = ()
    if reading and reading.content and may_be_a_repeat(packet, reading.content.fingerprint):
        twins = await unit.tx.packets.twins(packet, reading.content)
    evidence = Evidence(reading, report, twins)
    while event := next_event(packet, evidence, unit.now):
        packet = await record(unit, packet, step(packet, event, evidence, unit.now), event, reading=reading)
    noted = having_read(packet, reading, unit.now)
    if noted == packet:
        return packet
    await save_packet(unit.tx, noted)
    if (noted.present, noted.unsent) != (packet.present, packet.unsent) and noted.state in NEED_THE_FOLDER:
        await follow(unit.tx, noted)
    return noted


async def apply(unit: Unit, packet: Packet, event: Event, **changes: Any) -> Packet:
    """Records an event that is neither the owner's word nor found in the folder."""
    moved = replace(advance(packet, event, unit.now), **changes)
    return await record(unit, packet, moved, event)


async def ask_afresh(unit: Unit, packet: Packet) -> None:
    """If its revision is lost too, intake asks about what the folder now holds."""
    if packet.fingerprint:
        await apply(unit, packet, Event.ASK_AFRESH)


async def record(
    unit: Unit,
    was: Packet,
    packet: Packet,
    event: Event,
    answer: Answer | None = None,
    reading: Reading | None = None,
) -> Packet:
    tx, workspace = unit.tx, unit.workspace_of(packet)
    if decision := decision_for(was, event):
        packet = await _add_entry(unit, was, packet, event, decision, answer)
        await update_approvals(unit, was, packet, event)
    if event is Event.SUCCEED and reading and not packet.expects:
        packet = await _note_straying(unit, packet, reading)
    if was.state in _UNDER_APPROVAL and event not in _LEAVE_THE_APPROVAL:
        await _note_fate(unit, was, packet)
    if event is Event.REPEAT:
        await _count_repeat(unit, packet)
    if answer is None and unit.team.delegates and await unit.is_owner_answering(was):
        # The event closes the owner's unfinished answer, which may have been a no.
        packet = replace(packet, is_owners=True)
    await save_packet(tx, packet)
    await _update_cards(unit, was, packet, event, reading)
    if reading is None and event not in _KEEP_READING:
        await tx.watches.delete(*packet.key)
        tx.after_commit.append(lambda: workspace.reread(packet.id))
    label = "/".join(filter(None, (unit.workspaces.shown_name(workspace.id), packet.id)))
    tx.after_commit.append(lambda: log.info("%s: %s", label, packet.state))
    return packet


async def update_approvals(unit: Unit, was: Packet, packet: Packet, event: Event) -> None:
    """After an event that has an entry: the approval that it ends, and the one that it gives."""
    if was.state is State.APPROVED or (event is Event.RETRY and was.came_to_nothing):
        await release(unit, was.approval, event)
    if packet.state is State.APPROVED:
        await save_approval(unit, Approval.of(packet))


async def release(unit: Unit, approval: str, event: Event) -> None:
    """Ends an approval, and takes its amount out of the caps."""
    await save_approval(unit, replace(await unit.tx.approvals.require(approval), released_by=event))


async def save_approval(unit: Unit, approval: Approval) -> None:
    was = await unit.tx.approvals.get(approval.id) or approval
    await unit.tx.approvals.put(approval)
    if moved := max(was.counted or 0, approval.counted or 0):
        await refresh_near_caps(unit, unit.workspaces[approval.workspace], float(moved))


async def _add_entry(
    unit: Unit, was: Packet, packet: Packet, event: Event, decision: Decision, answer: Answer | None
) -> Packet:
    content = await unit.latest_content(packet)
    name = new_entry_id(packet.id, decision, unit.now)
    if decision is Decision.ANSWERED:
        packet = replace(packet, approval=name)
    if decision is Decision.AMENDED:
        content = await unit.approved_content(packet) or content
    if decision in (Decision.APPROVED, Decision.AMENDED):
        lapses_at = lapse_time(packet, content.manifest.claimable_until(unit.now))
        packet = replace(packet, approval=name, lapses_at=lapses_at)
    waited = None
    if event in _FIRST_ANSWERS and was.answer is None and was.sent_at is not None:
        waited = max(unit.now - was.sent_at, 0)
    fields = packet_fields(decision, packet, content, answer)
    details = {"packet_id": packet.id, "event": event, "waited": waited, "by_owner": answer is not None}
    await append_entry(unit, unit.workspace_of(packet), name, fields, **details)
    return packet


async def _update_cards(
    unit: Unit, was: Packet, packet: Packet, event: Event, reading: Reading | None
) -> None:
    if event is Event.ASK:
        assert reading
        await ask(unit, was, packet, reading)
    elif event in (Event.ASK_AFRESH, Event.REVOKE):
        await replace_card(unit.tx, was, packet, wanted=True)
    elif _is_bad_news(packet, event):
        await bring_back(unit.tx, packet, may_ring=True)
    else:
        await follow(unit.tx, packet)
    if was.revision:
        await unit.tx.cards.mark_resembling_stale(packet.key)


def _is_bad_news(packet: Packet, event: Event) -> bool:
    """A command that fails is everyday work for an agent, which sees the failure itself."""
    if event is Event.FAIL and packet.call_via:
        return False
    return event in _BAD_NEWS or (event is Event.SUCCEED and packet.is_overspent)


async def _note_fate(unit: Unit, was: Packet, packet: Packet) -> None:
    """The approval remembers what became of it, since its packet may go on to other revisions."""
    if approval := await unit.tx.approvals.get(was.approval):
        approval = replace(approval, state=packet.state, event=packet.event, since=packet.since)
        await unit.tx.approvals.put(replace(approval, note=packet.note or approval.note))


async def _count_repeat(unit: Unit, packet: Packet) -> None:
    """For the digest, so that nothing is kept from the owner without their knowing."""
    counts = dict(unit.tx.meta.repeats)
    subject = f"{packet.workspace}/{packet.duplicate_of}"
    if subject not in counts and len(counts) >= _MAX_REPEATS_NAMED:
        subject = f"{packet.workspace}/"
    await unit.tx.remember(repeats=counts | {subject: counts.get(subject, 0) + 1})


async def _note_straying(unit: Unit, packet: Packet, reading: Reading) -> Packet:
    approved = await unit.latest_content(packet)
    if not reading.content or reading.content.only_adds_to(approved):
        return packet
    changes = await asyncio.to_thread(describe_changes, approved, reading.content, lambda _: None)
    await post(unit.tx, unit.message("announcements.strayed", packet=packet, changes=changes))
    return replace(packet, strayed=True)


def new_entry_id(subject: str, decision: Decision, now: float) -> str:
    return entry_id(subject, decision, now, secrets.token_hex(4))


async def append_entry(unit: Unit, workspace: Workspace, name: str, fields: Entry, **details: Any) -> None:
    """`details` are the other fields of an EntryRow."""
    if not workspace.is_open and not workspace.is_removed:
        raise WorkspaceError(f"the workspace {workspace.name} cannot be used just now; /status says why")
    position = (await unit.tx.progress.of(workspace.id)).position + 1
    heading = {"id": name, "seq": position, "at_utc": utc_text(unit.now), "workspace": workspace.name}
    text = entry_text(sign(heading | fields, unit.service.key))
    await store_entry(unit, EntryRow(workspace.id, position, text, at=unit.now, **details))


async def store_entry(unit: Unit, logged: EntryRow) -> None:
    await unit.tx.entries.put(logged)
    await unit.tx.progress.note(logged.workspace, position=logged.position)
    unit.tx.changed_workspaces.add(logged.workspace)
    unit.tx.appended_to.add(logged.workspace)
