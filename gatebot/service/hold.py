"""Holding an approval while the bot finds out what an owner's words about it mean."""

from gatebot.core.packet import Event, Hold, Packet, Person, State
from gatebot.service import ledger
from gatebot.service.decide import is_owner
from gatebot.service.unit import Unit
from gatebot.store.conversation import Target


async def hold_for_question(unit: Unit, packet: Packet, by: Person) -> Packet:
    """Returns the packet, which is as it was if there is nothing to hold."""
    if packet.state is State.APPROVED and packet.is_work and not packet.hold and _may_act(unit, packet, by):
        return await ledger.apply(unit, packet, Event.HOLD, hold=Hold.QUESTION)
    return packet


async def release_after_question(unit: Unit, packet: Packet, by: Person) -> Packet:
    """An owner speaks only for their own doubts. Another's, or an outage, keeps the hold."""
    if packet.hold is not Hold.QUESTION or not _may_act(unit, packet, by):
        return packet
    for question in await unit.tx.questions.holding():
        is_anothers = question.owner_id != by.id and is_owner(unit, question.owner_id)
        if is_anothers and Target.of(packet) in question.targets:
            return packet
    return await ledger.apply(unit, packet, Event.GO_AHEAD, hold=None)


def _may_act(unit: Unit, packet: Packet, by: Person) -> bool:
    return is_owner(unit, by.id) and not unit.workspace_of(packet).is_removed
