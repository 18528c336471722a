"""Holding an approval, and any standing approval behind it, while the bot finds out what an owner means."""

from dataclasses import replace

from gatebot.core.packet import Event, Hold, Packet, Person, State
from gatebot.service import ledger
from gatebot.service.decide import is_owner
from gatebot.service.unit import Unit
from gatebot.store.conversation import Target


async def hold_for_dialog(unit: Unit, packet: Packet, by: Person) -> Packet:
    """Returns the packet, which is as it was if it has no approval to hold."""
    if not _may_act(unit, packet, by):
        return packet
    if standing := await unit.standing_for(packet):
        await unit.tx.standing.put(replace(standing, is_held=True))
    if packet.state is State.APPROVED and packet.is_work and not packet.hold:
        return await ledger.apply(unit, packet, Event.HOLD, hold=Hold.OBJECTION)
    return packet


async def release_after_dialog(unit: Unit, packet: Packet, asked: Target, by: Person) -> Packet:
    """An owner speaks only for their own doubts. Another's, or an outage, keeps the hold."""
    if not _may_act(unit, packet, by):
        return packet
    for dialog in await unit.tx.dialogs.holding():
        is_anothers = dialog.owner_id != by.id and is_owner(unit, dialog.owner_id)
        if is_anothers and {asked, Target.of(packet)} & set(dialog.targets):
            return packet
    if standing := await unit.standing_for(packet):
        await unit.tx.standing.put(replace(standing, is_held=False))
    if packet.hold is Hold.OBJECTION and packet.turn == asked.turn:
        return await ledger.apply(unit, packet, Event.GO_AHEAD, hold=None)
    return packet


def _may_act(unit: Unit, packet: Packet, by: Person) -> bool:
    return is_owner(unit, by.id) and not unit.workspace_of(packet).is_removed
