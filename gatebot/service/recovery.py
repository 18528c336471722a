"""Takes in what decisions.json holds and the record lacks: history, and entries later than a backup."""

import json
from dataclasses import replace
from decimal import Decimal

from gatebot.core.content import MISSING
from gatebot.core.decision import Entry, is_signed, public_key_text
from gatebot.core.lifecycle import Decision, with_answer, with_content
from gatebot.core.packet import Answer, Event, Packet, Person, State, Words
from gatebot.core.times import from_utc_text
from gatebot.daemon.gate import Gate
from gatebot.service.asking import revision_of
from gatebot.service.outbox import follow, replace_card
from gatebot.service.reading import keep_snapshot, read_packet
from gatebot.store.database import Transaction
from gatebot.store.records import Approval, Logged, Revision

_MEANING = {
    Decision.APPROVED: (State.APPROVED, Event.APPROVE),
    Decision.SHELVED: (State.SHELVED, Event.SHELVE),
    Decision.MODIFY: (State.MODIFY, Event.MODIFY),
    Decision.REOPENED: (State.WAITING, Event.REOPEN),
    Decision.EXPIRED: (State.EXPIRED, Event.DEADLINE),
    Decision.SUPERSEDED: (State.IDLE, Event.CHANGE),
}
_ENDING_AN_APPROVAL = {Event.REOPEN: Event.UNDO, Event.DEADLINE: Event.LAPSE, Event.CHANGE: Event.CHANGE}
# The chat holds buttons from turns that the record has lost, and none of them may match again.
_TURNS_SKIPPED = 1000


async def adopt(gate: Gate, tx: Transaction, texts: list[str]) -> None:
    key, known = public_key_text(gate.key), tx.meta.position
    for text in texts:
        entry = json.loads(text)
        seq = entry.get("seq") if isinstance(entry, dict) else None
        if isinstance(seq, int) and seq > known and is_signed(entry, key):
            event = await _replay(gate, tx, entry)
            at = from_utc_text(entry["at_utc"])
            logged = Logged(max(seq, tx.meta.position + 1), text, entry["packet_id"], event, at)
            known = seq
            gate.home.restored.touch()
        elif tx.meta.met_decisions:
            continue
        else:
            about = str(entry.get("packet_id")) if isinstance(entry, dict) else ""
            logged = Logged(tx.meta.position + 1, text, about=about if about.isprintable() else None)
        await tx.entries.put(logged)
        await tx.remember(position=logged.position)
    await tx.remember(met_decisions=True)


async def _replay(gate: Gate, tx: Transaction, entry: Entry) -> Event:
    was = await tx.packets.get(entry["packet_id"]) or Packet(entry["packet_id"])
    state, event = _MEANING[Decision(entry["decision"])]
    at = from_utc_text(entry["at_utc"])
    if was.state is State.APPROVED and event in _ENDING_AN_APPROVAL:
        event = _ENDING_AN_APPROVAL[event]
        await tx.approvals.put(replace(await tx.approvals.require(was.approval), released_by=event))
    packet = was if was.revision == entry["revision"] else await _at_revision(gate, tx, was, entry, at)
    packet = replace(
        packet,
        state=state,
        event=event,
        turn=was.turn + _TURNS_SKIPPED,
        since=at,
        noticed_at=at,
        sent_at=packet.sent_at or at,
        before_invalid=None,
        instructions=() if was.state is State.APPROVED else was.instructions,
        approval=entry["id"] if state is State.APPROVED else "",
        lapses_at=from_utc_text(entry["expires_utc"]) if entry["expires_utc"] else None,
    )
    if entry["by"]:
        words = Words(entry["owner_words"], tuple(entry["owner_files"]))
        packet = with_answer(packet, event, Answer(Person(**entry["by"]), at, words, entry["choice"]))
    if state is State.APPROVED:
        await tx.approvals.put(Approval.of(packet))
    await tx.packets.put(packet)
    await tx.watches.delete(packet.id)
    if packet.revision != was.revision:
        await replace_card(tx, was, packet, may_ring=False, queued=state is State.WAITING)
    else:
        await follow(tx, packet)
    return event


async def _at_revision(gate: Gate, tx: Transaction, was: Packet, entry: Entry, at: float) -> Packet:
    """The packet at a revision that the record never saw, whose content only the folder may still have."""
    earlier = replace(was, revision=entry["revision"] - 1, fingerprint="", reasons=(), note="", sent_at=None)
    reading = read_packet(gate, earlier) if gate.folder.stat(gate.packets.path(was.id)) else MISSING
    if reading.content and reading.content.fingerprint == entry["fingerprint"]:
        keep_snapshot(gate, was.id, reading)
        packet = with_content(earlier, reading)
        await tx.revisions.put(revision_of(packet, reading, at))
        return packet
    # With no fingerprint, it can be neither approved nor claimed.
    lost = json.dumps(
        {"title": entry["title"], "summary": "(This text was lost when a backup was restored.)"}
    )
    await tx.revisions.put(Revision(was.id, entry["revision"], at, "", lost, title=entry["title"]))
    return replace(
        earlier,
        revision=entry["revision"],
        title=entry["title"],
        action=entry.get("action", ""),
        is_plan=(entry["topic"] or "").lower() == "plan",
        amount=Decimal(entry["amount"]) if entry["amount"] else None,
        currency=entry["currency"],
        deadline=None,
    )
