"""Putting a packet to the owner: its revision, how that differs from the last, and its card."""

import asyncio
from dataclasses import replace

from gatebot.core.changes import describe_changes
from gatebot.core.content import Content, Reading
from gatebot.core.evidence import SHELF_LIFE
from gatebot.core.lifecycle import Decision
from gatebot.core.packet import CarriedOut, Event, Packet, State
from gatebot.core.text import clip
from gatebot.core.times import DAY
from gatebot.service.cards import replace_card
from gatebot.service.plan import plan_to_compare_with
from gatebot.service.reading import keep_snapshot
from gatebot.service.unit import Service, Unit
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
        summary=summary_start(reading.content),
        content_key=reading.content.key,
        command=reading.command or (),
    )


def summary_start(content: Content) -> str:
    return clip(content.manifest.summary, 400)


async def ask(unit: Unit, was: Packet, packet: Packet, reading: Reading) -> None:
    tx = unit.tx
    assert reading.content
    keep_snapshot(unit.service.snapshots, unit.workspace_of(packet), packet.id, reading)
    last_seen = await tx.cards.last_posted(packet.key) if was.revision else None
    if packet.revision != was.revision:
        revision = revision_of(packet, reading, unit.now)
        unit.service.contents.add(revision, reading.content)
        if was.revision:
            revision = await _with_history(unit, was, revision)
        if not last_seen and (earlier := await tx.entries.earlier_decision(packet.key)) in tuple(Decision):
            revision = replace(revision, earlier_decision=earlier)
        await tx.revisions.put(await _compared(unit, was, packet, revision, reading))
    is_wanted = any(
        said.revision >= (last_seen.revision if last_seen else 0) for said in packet.change_requests
    )
    may_ring = is_wanted or not last_seen or not await tx.cards.rang_since(packet.key, unit.now - DAY)
    await replace_card(tx, was, packet, wanted=is_wanted, may_ring=may_ring)


async def revision_to_compare_with(unit: Unit, packet: Packet) -> Revision | None:
    """The standing plan, or the last revision that the owner answered or, if none, was sent."""
    if plan := await plan_to_compare_with(unit, packet):
        return plan
    if not packet.revision:
        return None
    number = await unit.tx.entries.last_answered_revision(packet.key)
    if not number and (last_seen := await unit.tx.cards.last_posted(packet.key)):
        number = last_seen.revision
    return await unit.tx.revisions.get(*packet.key, number)


def changes_since(service: Service, base: Revision, content: Content) -> str:
    """It reads every text file that differs, so call it in a thread."""
    return describe_changes(base.content(service.settings.timezone), content, service.snapshots.text)


async def _with_history(unit: Unit, was: Packet, revision: Revision) -> Revision:
    """What the owner last said, and what was carried out, stay on the card until they answer again."""
    last = await unit.latest_revision(was)
    carried_out = last.carried_out
    if was.is_work and (was.state in (State.DONE, State.UNCONFIRMED) or was.event is Event.UNREPORTED):
        carried_out = CarriedOut(was.revision, was.since, is_certain=was.state is State.DONE)
    revision = replace(revision, carried_out=carried_out)
    answered = await unit.tx.entries.last_answered_revision(was.key)
    if was.state is State.SHELVED:
        return replace(revision, asked=was.reasons, after_shelving=True)
    if answered < was.revision and last.after_shelving:
        return replace(revision, asked=last.asked, after_shelving=True)
    return replace(
        revision, asked=tuple(said.words for said in was.change_requests if said.revision >= answered)
    )


async def _compared(
    unit: Unit, was: Packet, packet: Packet, revision: Revision, reading: Reading
) -> Revision:
    assert reading.content
    base = await revision_to_compare_with(unit, replace(packet, revision=was.revision))
    if packet.call_via and not base:
        return revision
    if not base or not base.fingerprint:
        similar = await unit.tx.revisions.resembling(revision, revision.created_at - SHELF_LIFE)
        return replace(revision, resembles=similar.packet_id if similar else "")
    if reading.changes and reading.changes[0] == base.fingerprint:
        changes = reading.changes[1]
    else:
        changes = await asyncio.to_thread(changes_since, unit.service, base, reading.content)
    is_from_plan = base == await plan_to_compare_with(unit, packet)
    return replace(revision, changes=changes, changes_from_plan=is_from_plan)
