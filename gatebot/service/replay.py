"""Takes in what decisions.json holds and the record lacks: history, and the bot's own later entries.

An entry proves what the owner said, and not what became of it. `recovery.py` deals with that doubt.
"""

import json
from dataclasses import replace
from decimal import Decimal

from gatebot.core.amending import Edits
from gatebot.core.decision import Entry
from gatebot.core.lifecycle import (
    Decision,
    advance,
    event_behind,
    way_back_to_asking,
    with_answer,
    with_content,
)
from gatebot.core.names import same_name
from gatebot.core.packet import Amendment, Answer, Event, Expects, Packet, Person, State, Words
from gatebot.core.plan import is_plan_topic
from gatebot.core.signature import is_signed, public_key_text
from gatebot.core.status import Status, classify
from gatebot.core.times import from_utc_text
from gatebot.service import ledger
from gatebot.service.amend import keep_amendment
from gatebot.service.asking import revision_of
from gatebot.service.cards import follow, replace_card
from gatebot.service.decide import end_of_refusal
from gatebot.service.ledger import store_entry
from gatebot.service.pause import last_pause_asked
from gatebot.service.reading import keep_snapshot, with_command
from gatebot.service.recovery import UNKNOWN_CLAIMANT, count_reported_spending
from gatebot.service.removal import take_over_from_removed
from gatebot.service.team import doubt_delegates
from gatebot.service.tell import replay_instruction
from gatebot.service.unit import Unit
from gatebot.service.workspaces import Workspace
from gatebot.store.packet_writer import save_packet
from gatebot.store.records import EntryRow, Revision

# The chat holds buttons from turns that the record has lost, and none of them may match again.
_TURNS_SKIPPED = 1000


async def adopt(unit: Unit, workspace: Workspace, texts: list[str]) -> None:
    """`texts` are the entries that the file holds. Each that the bot signed is replayed once, anywhere."""
    tx = unit.tx
    progress = await tx.progress.of(workspace.id)
    is_new = progress.met_at is None
    recorded_in = await tx.entries.workspaces_by_id() if texts else {}
    position = last_seq = progress.position
    came_from = set()
    # For each packet, its last entry that the record has under another workspace.
    last_known: dict[str | None, str] = {}
    for text in texts:
        entry = json.loads(text)
        is_own = _is_own_later_entry(unit, entry, last_seq)
        if is_own and entry["id"] not in recorded_in and (is_new or not _is_anothers(unit, workspace, entry)):
            last_seq = entry["seq"]
            position = max(last_seq, position + 1)
            await _take_own(unit, workspace, entry, EntryRow(workspace.id, position, text))
            if earlier := last_known.pop(entry["packet_id"], None):
                await _end_earlier_approval(unit, earlier, entry)
        elif is_new:
            position += 1
            about = str(entry.get("packet_id")) if isinstance(entry, dict) else ""
            logged = EntryRow(workspace.id, position, text, about=about if about.isprintable() else None)
            await store_entry(unit, logged)
            if is_own:
                came_from.add(recorded_in[entry["id"]])
                last_known[entry["packet_id"]] = entry["id"]
                await _follow_pause(unit, workspace, entry)
    if is_new:
        await tx.progress.note(workspace.id, met_at=unit.now, came_from=tuple(sorted(came_from)))
        await take_over_from_removed(unit, workspace)
        await count_reported_spending(unit, workspace)
        await doubt_delegates(unit, workspace)


async def _end_earlier_approval(unit: Unit, name: str, entry: Entry) -> None:
    """It was given before the folder was added again, and this later entry may have undone or voided it."""
    approval = await unit.tx.approvals.get(name)
    if not approval or approval.claimed_by not in (None, UNKNOWN_CLAIMANT):
        return
    as_approved = Packet(approval.packet_id, approval.workspace, state=State.APPROVED)
    event = event_behind(as_approved, Decision(entry["decision"]))
    if event and entry["revision"] == approval.revision:
        await ledger.release(unit, name, event)


def _is_own_later_entry(unit: Unit, entry: object, last_seq: int) -> bool:
    if not isinstance(entry, dict) or not isinstance(entry.get("seq"), int) or entry["seq"] <= last_seq:
        return False
    return is_signed(entry, public_key_text(unit.service.key))


def _is_anothers(unit: Unit, workspace: Workspace, entry: Entry) -> bool:
    """Any other name may be one that this workspace had. Entries of format version 1 have none."""
    name = entry.get("workspace", "")
    return not same_name(name, workspace.name) and unit.workspaces.named(name) is not None


async def _take_own(unit: Unit, workspace: Workspace, entry: Entry, logged: EntryRow) -> None:
    at = from_utc_text(entry["at_utc"])
    logged = replace(logged, packet_id=entry["packet_id"], at=at, by_owner=bool(entry["by"]))
    await store_entry(unit, logged)
    if entry["packet_id"]:
        await unit.tx.entries.put(replace(logged, event=await _replay(unit, workspace, entry)))
    elif entry["decision"] in (Decision.PAUSED, Decision.RESUMED):
        await _follow_pause(unit, workspace, entry)
        await _follow_pause_of_all(unit, entry, at)
    else:
        await replay_instruction(unit, workspace, entry)
    await unit.tx.progress.note(workspace.id, is_from_backup=True)


async def _follow_pause(unit: Unit, workspace: Workspace, entry: Entry) -> None:
    """A pause that has yet to become an entry is later than any in the file."""
    if (await unit.tx.progress.of(workspace.id)).pause_to_log:
        return
    if entry["decision"] == Decision.PAUSED:
        await unit.tx.progress.note(workspace.id, paused_at=from_utc_text(entry["at_utc"]))
    elif entry["decision"] == Decision.RESUMED:
        await unit.tx.progress.note(workspace.id, paused_at=None)


async def _follow_pause_of_all(unit: Unit, entry: Entry, at: float) -> None:
    if entry["decision"] == Decision.RESUMED:
        if at >= last_pause_asked(unit):
            await unit.tx.remember(all_paused_by=None)
    elif await _were_all_paused(unit, at):
        # No entry says whether the pause was for all, so in doubt it covers those added later.
        await unit.tx.remember(all_paused_by=Person(**entry["by"]))


async def _were_all_paused(unit: Unit, at: float) -> bool:
    """Of those that the record knows to have been served by then."""
    for workspace in unit.workspaces.served:
        progress = await unit.tx.progress.of(workspace.id)
        if progress.paused_at is None and progress.met_at is not None and progress.met_at <= at:
            return False
    return True


async def _replay(unit: Unit, workspace: Workspace, entry: Entry) -> Event | None:
    tx = unit.tx
    was = await tx.packets.get(workspace.id, entry["packet_id"]) or Packet(entry["packet_id"], workspace.id)
    decision, at = Decision(entry["decision"]), from_utc_text(entry["at_utc"])
    asked = (entry["revision"], entry.get("amends", entry["fingerprint"]))
    is_new_revision = (was.revision, was.fingerprint or asked[1]) != asked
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
        packet = with_answer(packet, event, _answer(entry, at))
    if event is Event.AMEND:
        packet = replace(packet, amendment=await _amendment(unit, packet, entry))
    if event is Event.SHELVE:
        packet = replace(packet, shelved_until=await end_of_refusal(unit, packet, at))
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


def _answer(entry: Entry, at: float) -> Answer:
    by = Person(**entry["by"])
    also_by = Person(**entry["also_by"]) if "also_by" in entry else None
    words = Words(entry["owner_words"], tuple(entry["owner_files"]), quote=entry.get("quoted", ""))
    words = replace(words, delegate=by.name if by.role else "")
    return Answer(by, at, words, entry["choice"], entry.get("answer"), entry.get("standing"), also_by)


async def _amendment(unit: Unit, packet: Packet, entry: Entry) -> Amendment:
    """The entry has the owner's amount and choice of files, but only the hashes of their text."""
    hashes = entry["amended_files"]
    amount = _amount(entry)
    unedited = {file.path: f"sha256:{file.sha256}" for file in (await unit.latest_content(packet)).files}
    edited = tuple(path for path in hashes if hashes[path] != unedited.get(path))
    if packet.fingerprint and not edited:
        await keep_amendment(unit, packet, Edits(amount, picked=tuple(hashes)))
    return Amendment(entry["fingerprint"], amount, tuple(hashes), edited)


def _amount(entry: Entry) -> Decimal | None:
    return Decimal(entry["amount"]) if entry["amount"] else None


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
    await unit.tx.revisions.put(Revision(*packet.key, entry["revision"], at, "", lost, title=entry["title"]))
    return replace(
        earlier,
        revision=entry["revision"],
        title=entry["title"],
        agent=entry.get("agent") or "",
        action=entry.get("action", ""),
        is_plan=is_plan_topic(entry["topic"]),
        amount=_amount(entry),
        currency=entry["currency"],
        deadline=None,
        expects=Expects.TEXT if entry["decision"] == Decision.ANSWERED else None,
    )
