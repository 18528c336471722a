"""The rules of core/rights.py, asked about the record as it stands."""

import zlib
from dataclasses import replace

from gatebot.core.lifecycle import Decision
from gatebot.core.packet import Event, Packet, State
from gatebot.core.rights import DELEGATE, Act, Subject, are_entitled, may, needs_two
from gatebot.core.times import local_day
from gatebot.service import ledger
from gatebot.service.cards import follow
from gatebot.service.unit import Unit
from gatebot.service.workspaces import Workspace
from gatebot.store.packet_writer import save_packet

_ON_CARDS = "team"
_TURNED_DOWN = {Decision.SHELVED, Decision.MODIFY, Decision.REOPENED}


async def allowed(unit: Unit, user_id: int, act: Act, packet: Packet | None = None) -> bool:
    subject = await _subject_for_delegates(unit, packet) if unit.team.delegate(user_id) else None
    return may(unit.team, user_id, act, local_day(unit.now, unit.zone), subject)


async def delegates_who_may(unit: Unit, act: Act, packet: Packet | None) -> list[str]:
    team, day = unit.team, local_day(unit.now, unit.zone)
    if not team.delegates:
        return []
    subject = await _subject_for_delegates(unit, packet)
    return [name for name, one in team.delegates.items() if may(team, one.id, act, day, subject)]


async def takes_two(unit: Unit, packet: Packet) -> bool:
    return bool(unit.team.second_approvals) and needs_two(unit.team, await _subject(unit, packet))


async def is_still_allowed(unit: Unit, packet: Packet) -> bool:
    """Of an approval. A delegate's dates apply to when they gave it."""
    assert packet.answer
    if not unit.team.has_rules and packet.answer.by.role != DELEGATE:
        return True
    by, also_by, day = packet.answer.by, packet.answer.also_by, local_day(packet.answer.at, unit.zone)
    return are_entitled(unit.team, by, also_by, day, await _subject(unit, packet))


async def clear_count(unit: Unit, packet: Packet) -> Packet:
    """Takes away the first of two approvals. The turn moves if a button was for that one's edits."""
    if not packet.first:
        return packet
    cleared = replace(packet, first=None, turn=packet.turn + bool(packet.first.amendment))
    await follow(unit.tx, await save_packet(unit.tx, cleared))
    return cleared


async def missing_owners(unit: Unit, packet: Packet) -> list[str]:
    """Those who could give its second approval."""
    assert packet.first
    others = [owner for owner in unit.team.owners if owner != packet.first.answer.by.id]
    known = [await unit.tx.people.get(owner) for owner in others]
    return [person.name if person else f"user {owner}" for owner, person in zip(others, known, strict=True)]


async def apply_todays_rules(unit: Unit, workspace: Workspace) -> None:
    """At a start: an unspent approval that the settings would not allow is asked for again."""
    tx, team = unit.tx, unit.team
    for packet in await tx.packets.of_workspace(workspace.id, State.APPROVED):
        if not await is_still_allowed(unit, packet):
            await ledger.apply(unit, packet, Event.REVOKE)
    rules = zlib.crc32(ascii(team).encode()) if team.has_rules else 0
    if rules != tx.meta.told_at.get(_ON_CARDS, 0):
        for packet in await tx.packets.half_approved():
            await clear_count(unit, packet)
        await tx.cards.mark_open_stale()
        await tx.note_told(_ON_CARDS, rules)


async def doubt_delegates(unit: Unit, workspace: Workspace) -> None:
    """Where the record may lack something: a hold leaves no entry, so an owner may have held any of these."""
    if not unit.team.delegates:
        return
    ids = workspace.packets.ids()
    known = {packet.id: packet async for packet in unit.tx.packets.each(workspace.id)}
    for packet_id in {*known, *ids}:
        packet = known.get(packet_id) or Packet(packet_id, workspace.id)
        if not packet.is_owners:
            await save_packet(unit.tx, replace(packet, is_owners=True))


async def _subject_for_delegates(unit: Unit, packet: Packet | None) -> Subject | None:
    if not packet or not packet.revision:
        return None
    return replace(await _subject(unit, packet), is_owners=await _is_owners(unit, packet))


async def _is_owners(unit: Unit, packet: Packet) -> bool:
    """An owner has begun to answer it, has held it, or has turned it down under another id."""
    if packet.is_owners or await unit.tx.entries.owners_decisions(packet.key):
        return True
    if await unit.is_owner_answering(packet):
        return True
    seen = {packet.id}
    while (revision := await unit.tx.revisions.get(*packet.key, packet.revision)) and revision.resembles:
        similar = await unit.tx.packets.get(packet.workspace, revision.resembles)
        if not similar or similar.id in seen or _went_ahead(similar):
            return False
        if similar.is_owners or _TURNED_DOWN & await unit.tx.entries.owners_decisions(similar.key):
            return True
        seen.add(similar.id)
        packet = similar
    return False


def _went_ahead(packet: Packet) -> bool:
    return packet.state in (State.APPROVED, State.CLAIMED, State.DONE) and not packet.hold


async def _subject(unit: Unit, packet: Packet) -> Subject:
    topic = (await unit.latest_content(packet)).manifest.topic
    return Subject(packet, unit.workspace_of(packet).name, topic)
