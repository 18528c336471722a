"""Holding an approval, and any standing approval behind it, while the bot finds out what an owner means."""

from dataclasses import replace

from gatebot.core.packet import Event, Hold, Packet, Person, State
from gatebot.core.rights import Act, is_held_by_another_owner
from gatebot.service import ledger
from gatebot.service.team import allowed
from gatebot.service.unit import Unit
from gatebot.store.conversation import Target


async def hold_for_dialog(unit: Unit, packet: Packet, by: Person) -> Packet:
    """Returns the packet, which is as it was if it has no approval to hold."""
    if not await _may_object(unit, packet, by):
        return packet
    if standing := await unit.standing_for(packet):
        await unit.tx.standing.put(replace(standing, is_held=True))
    if packet.state is not State.APPROVED or not packet.is_work or by.id in packet.held_by:
        return packet
    held_by, is_owners = (*packet.held_by, by.id), packet.is_owners or not by.role
    if packet.hold is Hold.OUTAGE:
        # That hold is nobody's own to lift.
        return await ledger.apply(unit, packet, Event.HOLD, is_owners=is_owners)
    return await ledger.apply(
        unit, packet, Event.HOLD, hold=Hold.OBJECTION, held_by=held_by, is_owners=is_owners
    )


async def release_after_dialog(unit: Unit, packet: Packet, asked: Target, by: Person) -> Packet:
    """A person speaks only for their own doubts. Another's, or an outage, keeps the hold."""
    if not await _may_object(unit, packet, by):
        return packet
    is_same_turn = packet.turn == asked.turn
    if is_same_turn and by.id in packet.held_by and len(packet.held_by) > 1:
        others = tuple(one for one in packet.held_by if one != by.id)
        packet = await ledger.apply(unit, packet, Event.HOLD, held_by=others)
    for dialog in await unit.tx.dialogs.holding():
        is_anothers = dialog.owner_id != by.id and unit.team.includes(dialog.owner_id)
        if is_anothers and {asked, Target.of(packet)} & set(dialog.targets):
            return packet
    if packet.hold and not await allowed(unit, by.id, Act.LIFT_HOLD, packet):
        return packet
    if is_held_by_another_owner(unit.team, packet, by.id):
        return packet
    if standing := await unit.standing_for(packet):
        await unit.tx.standing.put(replace(standing, is_held=False))
    if packet.hold is Hold.OBJECTION and is_same_turn:
        return await ledger.apply(unit, packet, Event.GO_AHEAD, hold=None, held_by=())
    return packet


async def _may_object(unit: Unit, packet: Packet, by: Person) -> bool:
    return await allowed(unit, by.id, Act.OBJECT) and not unit.workspace_of(packet).is_removed
