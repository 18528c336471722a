"""Takes in what decisions.json holds and the record lacks: history, and entries later than a backup."""

import json
from dataclasses import replace
from decimal import Decimal

from gatebot.core.decision import Entry
from gatebot.core.lifecycle import (
    Decision,
    advance,
    event_behind,
    way_back_to_asking,
    with_answer,
    with_content,
)
from gatebot.core.packet import Amendment, Answer, Event, Expects, Packet, Person, State, Words
from gatebot.core.plan import is_plan_topic
from gatebot.core.signature import is_signed, public_key_text
from gatebot.core.status import Status, classify
from gatebot.core.times import from_utc_text
from gatebot.service import ledger
from gatebot.service.asking import revision_of
from gatebot.service.cards import follow, replace_card
from gatebot.service.entries import store_entry
from gatebot.service.pause import paused_workspaces
from gatebot.service.reading import keep_snapshot, with_command
from gatebot.service.tell import replay_instruction
from gatebot.service.unit import Unit
from gatebot.service.workspaces import Workspace
from gatebot.store.packet_writer import save_packet
from gatebot.store.records import EntryRow, Progress, Revision

# The chat holds buttons from turns that the record has lost, and none of them may match again.
_TURNS_SKIPPED = 1000


async def adopt(unit: Unit, workspace: Workspace, texts: list[str]) -> None:
    """`texts` are the entries that the file holds."""
    progress = await unit.tx.progress.of(workspace.id)
    position = last_seq = progress.position
    for text in texts:
        entry = json.loads(text)
        if _is_own_later_entry(unit, workspace, progress, entry, last_seq):
            last_seq = entry["seq"]
            position = max(last_seq, position + 1)
            logged = EntryRow(position, text, entry["packet_id"], at=from_utc_text(entry["at_utc"]))
            logged = replace(logged, by_owner=bool(entry["by"]))
            await store_entry(unit, replace(logged, workspace=workspace.id))
            event = (
                await _replay(unit, workspace, entry)
                if entry["packet_id"]
                else await _replay_other(unit, workspace, entry)
            )
            await unit.tx.entries.put(replace(logged, workspace=workspace.id, event=event))
            await unit.tx.progress.note(workspace.id, is_from_backup=True)
        elif progress.met_at is None:
            position += 1
            about = str(entry.get("packet_id")) if isinstance(entry, dict) else ""
            logged = EntryRow(position, text, about=about if about.isprintable() else None)
            await store_entry(unit, replace(logged, workspace=workspace.id))
    if progress.met_at is None:
        await unit.tx.progress.note(workspace.id, met_at=0 if workspace.is_first else int(unit.now))


async def doubt_what_was_under_way(unit: Unit, workspace: Workspace) -> None:
    """At a start: an action that was running, and after a restore every approval that may have been spent."""
    for packet in await unit.tx.packets.of_workspace(workspace.id, State.CLAIMED):
        if packet.action:
            await ledger.apply(unit, packet, Event.INTERRUPT)
    if (await unit.tx.progress.of(workspace.id)).is_from_backup:
        for packet in await unit.tx.packets.of_workspace(workspace.id, State.APPROVED):
            await lose_track(unit, packet)
        # The owner may have ended any of them since.
        await unit.tx.standing.end_all(workspace.id)
        await unit.tx.progress.note(workspace.id, is_from_backup=False)


async def lose_track(unit: Unit, packet: Packet) -> None:
    """The approval may have been spent. One that leaves no work still stands, but cannot be claimed."""
    await unit.tx.approvals.spend(packet.approval, "unknown")
    if packet.is_work:
        await ledger.apply(unit, packet, Event.LOSE_TRACK)


def _is_own_later_entry(
    unit: Unit, workspace: Workspace, progress: Progress, entry: object, last_seq: int
) -> bool:
    if not isinstance(entry, dict) or not isinstance(entry.get("seq"), int) or entry["seq"] <= last_seq:
        return False
    if not is_signed(entry, public_key_text(unit.service.key)):
        return False
    name = entry.get("workspace")
    if workspace.is_first:
        # It may have been renamed, and entries of format version 1 name no workspace.
        return not any(other.name == name and not other.is_first for other in unit.workspaces.values())
    # What an added folder came with is history, even if an earlier workspace of its name wrote it.
    is_later = progress.met_at is not None and from_utc_text(entry["at_utc"]) >= progress.met_at
    return name == workspace.name and is_later


async def _replay_other(unit: Unit, workspace: Workspace, entry: Entry) -> Event | None:
    """An entry about no packet."""
    if entry["decision"] == Decision.PAUSED:
        await unit.tx.progress.note(workspace.id, paused_at=from_utc_text(entry["at_utc"]), pause_to_log=None)
        if len(await paused_workspaces(unit)) == len(unit.workspaces.served):
            # No entry says whether the pause was for all, so in doubt it covers those added later.
            await unit.tx.remember(all_paused_by=Person(**entry["by"]))
    elif entry["decision"] == Decision.RESUMED:
        await unit.tx.progress.note(workspace.id, paused_at=None, pause_to_log=None)
        await unit.tx.remember(all_paused_by=None)
    else:
        await replay_instruction(unit, workspace, entry)
    return None


async def _replay(unit: Unit, workspace: Workspace, entry: Entry) -> Event | None:
    tx = unit.tx
    was = await tx.packets.get(workspace.id, entry["packet_id"]) or Packet(entry["packet_id"], workspace.id)
    decision, at = Decision(entry["decision"]), from_utc_text(entry["at_utc"])
    is_new_revision = was.revision != entry["revision"]
    before = was
    # Events that leave no entry were lost with the record. These are the fewest that lead to this entry.
    for lost in way_back_to_asking(was):
        if not is_new_revision and event_behind(before, decision):
            break
        before = advance(before, lost, at)
    if is_new_revision:
        before = await _at_revision(unit, workspace, before, entry, at)
    event = event_behind(before, decision)
    if event is None:
        return None
    packet = advance(before, event, at)
    if entry["by"]:
        words = Words(entry["owner_words"], tuple(entry["owner_files"]), quote=entry.get("quoted", ""))
        packet = with_answer(
            packet,
            event,
            Answer(
                Person(**entry["by"]), at, words, entry["choice"], entry.get("answer"), entry.get("standing")
            ),
        )
    if event is Event.AMEND:
        amount = Decimal(entry["amount"]) if entry["amount"] else None
        packet = replace(
            packet, amendment=Amendment(entry["fingerprint"], amount, tuple(entry["amended_files"]))
        )
    if packet.state is State.ANSWERED:
        packet = replace(packet, approval=entry["id"])
    if packet.state is State.APPROVED:
        lapses_at = from_utc_text(entry["expires_utc"]) if entry["expires_utc"] else None
        packet = replace(packet, approval=entry["id"], lapses_at=lapses_at)
    if event is Event.RETRY:
        packet = _past_failure(workspace, packet)
    packet = replace(packet, turn=was.turn + _TURNS_SKIPPED, sent_at=packet.sent_at or at)
    await ledger.update_approvals(unit, before, packet, event)
    await save_packet(tx, packet)
    await tx.watches.delete(*packet.key)
    if is_new_revision:
        await replace_card(tx, was, packet, may_ring=False, queued=packet.state is State.WAITING)
    else:
        await follow(tx, packet)
    return event


def _past_failure(workspace: Workspace, packet: Packet) -> Packet:
    """A failed status in the manifest may be the earlier attempt's, so it is no news of this one."""
    status = workspace.packets.survey(packet.id).status
    if status and classify(status) is Status.FAILED:
        return replace(packet, status=status)
    return packet


async def _at_revision(unit: Unit, workspace: Workspace, packet: Packet, entry: Entry, at: float) -> Packet:
    """The packet at a revision that the record never saw, whose content only the folder may still have."""
    earlier = replace(packet, revision=entry["revision"] - 1, fingerprint="")
    survey = workspace.packets.survey(packet.id, entry.get("fingerprint_version", 1))
    reading = workspace.packets.read_surveyed(packet.id, survey)
    reading = with_command(unit.service.policy, workspace, earlier, reading)
    if reading.content and reading.content.fingerprint == entry.get("amends", entry["fingerprint"]):
        keep_snapshot(unit.service.snapshots, workspace, packet.id, reading)
        found = with_content(earlier, reading)
        await unit.tx.revisions.put(revision_of(found, reading, at))
        return found
    # With no fingerprint, it can be neither approved nor claimed.
    lost = json.dumps(
        {"title": entry["title"], "summary": "(This text was lost when a backup was restored.)"}
    )
    await unit.tx.revisions.put(
        Revision(packet.id, entry["revision"], at, "", lost, title=entry["title"], workspace=workspace.id)
    )
    return replace(
        earlier,
        revision=entry["revision"],
        title=entry["title"],
        action=entry.get("action", ""),
        is_plan=is_plan_topic(entry["topic"]),
        amount=Decimal(entry["amount"]) if entry["amount"] else None,
        currency=entry["currency"],
        deadline=None,
        expects=Expects.TEXT if entry["decision"] == Decision.ANSWERED else None,
    )
