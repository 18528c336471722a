"""Putting a packet to the owner: its revision, how that differs from the last, and its card."""

import asyncio
from dataclasses import replace

from gatebot.core.changes import describe_changes
from gatebot.core.content import Reading
from gatebot.core.evidence import SHELF_LIFE
from gatebot.core.lifecycle import Decision
from gatebot.core.packet import Packet, State
from gatebot.core.times import DAY
from gatebot.service.cards import replace_card
from gatebot.service.plan import plan_to_compare_with
from gatebot.service.reading import keep_snapshot
from gatebot.service.unit import Unit
from gatebot.store.records import Revision


def revision_of(packet: Packet, reading: Reading, now: float) -> Revision:
    assert reading.content
    return Revision(
        workspace=packet.workspace,
        packet_id=packet.id,
        number=packet.revision,
        created_at=now,
        fingerprint=reading.content.fingerprint,
        fingerprint_version=reading.content.version,
        manifest_text=reading.content.manifest_text,
        files=reading.content.files,
        title=packet.title,
        command=reading.command or (),
    )


async def ask(unit: Unit, was: Packet, packet: Packet, reading: Reading) -> None:
    tx = unit.tx
    assert reading.content
    keep_snapshot(unit.service.snapshots, unit.workspace_of(packet), packet.id, reading)
    # Revisions that never reached the chat are no base for a comparison.
    last_seen = await tx.cards.last_posted(packet.key) if was.revision else None
    seen_number = last_seen.revision if last_seen else 0
    asked = tuple(said.words for said in packet.instructions if said.revision >= seen_number)
    if packet.revision != was.revision:
        revision = replace(revision_of(packet, reading, unit.now), asked=asked)
        unit.service.contents.add(revision, reading.content)
        if was.state is State.SHELVED:
            revision = replace(revision, asked=was.reasons, after_shelving=True)
        if not last_seen and (earlier := await tx.entries.earlier_decision(packet.key)) in tuple(Decision):
            revision = replace(revision, earlier_decision=earlier)
        await tx.revisions.put(await _compared(unit, packet, revision, seen_number))
    may_ring = bool(asked) or not last_seen or not await tx.cards.rang_since(packet.key, unit.now - DAY)
    await replace_card(tx, was, packet, wanted=bool(asked), may_ring=may_ring)


async def _compared(unit: Unit, packet: Packet, revision: Revision, seen_number: int) -> Revision:
    base = plan = await plan_to_compare_with(unit, packet)
    if not plan and seen_number:
        base = await unit.tx.revisions.get(*packet.key, seen_number)
    if base and base.fingerprint:
        contents = (unit.content(base), unit.content(revision))
        changes = await asyncio.to_thread(describe_changes, *contents, unit.service.snapshots.text)
        return replace(revision, changes=changes, changes_from_plan=plan is not None)
    similar = await unit.tx.revisions.resembling(revision, revision.created_at - SHELF_LIFE)
    return replace(revision, resembles=similar.packet_id if similar else "")
