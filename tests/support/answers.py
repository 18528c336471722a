"""The owner's answers given straight to the use cases, for tests that are not about the chat."""

from gatebot.core.packet import Answer, Event, Person, Words
from gatebot.service.decide import decide
from tests.support.world import OWNER

BY_OWNER = Person(OWNER.id, OWNER.name)


async def answer(world, packet_id, event=Event.APPROVE, edits=None, value=None):
    packet = world.look(packet_id)
    async with world.bot.service.begin() as unit:
        given = Answer(BY_OWNER, unit.now, Words(value or ""), value=value)
        result = await decide(unit, packet.key, packet.turn, event, given, edits)
    await world.settle()
    return result
