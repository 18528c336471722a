"""Putting a packet to the owner: its revision, how that differs from the last, and its card."""

import asyncio
from dataclasses import replace

from gatebot.core.changes import describe_changes
from gatebot.core.content import Reading
from gatebot.core.evidence import SHELF_LIFE
from gatebot.core.lifecycle import Decision
from gatebot.core.packet import Packet, State
from gatebot.core.times import DAY
from gatebot.daemon.gate import Gate
from gatebot.service.outbox import replace_card
from gatebot.service.plan import plan_revision
from gatebot.service.reading import keep_snapshot
from gatebot.store.database import Transaction
from gatebot.store.records import Revision


def revision_of(packet: Packet, reading: Reading, now: float) -> Revision:
    assert reading.content
    return Revision(
        packet.id,
        packet.revision,
        now,
        reading.content.fingerprint,
        reading.content.manifest_text,
        reading.content.files,
        packet.title,
        reading.command or (),
    )


async def ask(gate: Gate, tx: Transaction, was: Packet, packet: Packet, reading: Reading) -> None:
    now = gate.clock()
    keep_snapshot(gate, packet.id, reading)
    # Revisions that never reached the chat are no base for a comparison.
    last_seen = await tx.cards.last_posted(packet.id) if was.revision else None
    seen_number = last_seen.revision if last_seen else 0
    asked = tuple(said.words for said in packet.instructions if said.revision >= seen_number)
    if packet.revision != was.revision:
        is_shelved = was.state is State.SHELVED
        revision = replace(
            revision_of(packet, reading, now),
            asked=was.reasons if is_shelved else asked,
            after_shelving=is_shelved,
        )
        if not last_seen and (earlier := await tx.entries.earlier_decision(packet.id)) in tuple(Decision):
            revision = replace(revision, earlier_decision=earlier)
        await tx.revisions.put(await _compared(gate, tx, revision, packet.is_plan, seen_number))
    may_ring = bool(asked) or not last_seen or not await tx.cards.rang_since(packet.id, now - DAY)
    await replace_card(tx, was, packet, wanted=bool(asked), may_ring=may_ring)


async def _compared(
    gate: Gate, tx: Transaction, revision: Revision, is_plan: bool, seen_number: int
) -> Revision:
    plan = await plan_revision(tx) if is_plan else None
    base = plan or (await tx.revisions.get(revision.packet_id, seen_number) if seen_number else None)
    if base and base.fingerprint:
        contents = (base.content(gate.zone), revision.content(gate.zone))
        changes = await asyncio.to_thread(describe_changes, *contents, gate.snapshots.text)
        return replace(revision, changes=changes, changes_from_plan=plan is not None)
    similar = await tx.revisions.resembling(revision, revision.created_at - SHELF_LIFE)
    return replace(revision, resembles=similar.packet_id if similar else "")
