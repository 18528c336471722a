"""The owner's moves, made on the use cases, for tests of what is reported about them afterwards."""

from gatebot.core.packet import FIRST_WORKSPACE, Answer, Event, Packet, Person
from gatebot.core.standing import SPANS
from gatebot.service.decide import decide
from gatebot.service.standing import approve_for_a_while
from tests.support.world import OWNER

BY = Person(OWNER.id, OWNER.name)


async def use(world, use_case):
    async with world.bot.service.begin() as unit:
        result = await use_case(unit)
    await world.settle()
    return result


async def answer(world, packet_id, event=Event.APPROVE, edits=None, for_a_while=False, **fields):
    async def give(unit):
        packet = await unit.tx.packets.require(FIRST_WORKSPACE, packet_id)
        given = Answer(BY, unit.now, **fields)
        if for_a_while:
            return await approve_for_a_while(unit, packet.key, packet.turn, given, SPANS[0])
        return await decide(unit, packet.key, packet.turn, event, given, edits)

    assert isinstance(await use(world, give), Packet)


async def approve(world, packet_id, edits=None, **fields):
    await world.drop(packet_id, **fields)
    await answer(world, packet_id, edits=edits)


async def carry_out(world, packet_id, **report):
    await world.claim(packet_id, accept_edits=True)
    await world.done(packet_id, **report)
    await world.settle()
