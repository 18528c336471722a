import asyncio

import pytest

from gatebot.client.operations import new_claim_key
from gatebot.core.call import Call
from gatebot.core.errors import GateError
from gatebot.core.times import HOUR
from tests.support.world import OWNER, labels

PUSH = Call("claude", "Bash", {"command": "git push origin main"}, "/srv/app", may_go_unreported=True)


async def claim(agent):
    return await agent.claim(PUSH.id, new_claim_key(), is_call=True)


async def test_a_call_asks_once_and_can_be_read_until_it_has_ended(world, agent):
    assert [(await agent.call(PUSH)).state for _ in range(2)] == ["waiting"] * 2
    assert len(world.cards(PUSH.id)) == 1
    assert [await agent.filed_call(PUSH.id)] == await agent.filed_calls() == [PUSH]
    await world.tap(PUSH.id, "Approve")
    await agent.report(PUSH.id, approval=(await claim(agent)).approval)
    with pytest.raises(GateError, match="No call is filed"):
        await agent.filed_call(PUSH.id)


async def test_a_caller_that_waits_goes_ahead_with_no_undo_window(world, agent):
    caller = asyncio.create_task(agent.call(PUSH, wait=45))
    while not world.cards(PUSH.id):
        await asyncio.sleep(0)
    card, began = world.card(PUSH.id), world.now
    assert "no Undo" in card.text
    world.tg.tap(OWNER, card, "Approve")
    assert (await caller).state == "approved"
    assert (await claim(agent)).id == PUSH.id
    assert world.now - began < world.settings.undo_window


async def test_once_the_caller_has_gone_the_undo_window_is_back(world, agent):
    assert (await agent.call(PUSH, wait=5)).state == "waiting"
    await world.wait(10)
    await world.tap(PUSH.id, "Approve")
    assert "Undo" in labels(world.card(PUSH.id))[0]
    began = world.now
    await claim(agent)
    assert world.now - began >= world.settings.undo_window


async def test_a_wait_lasts_through_a_restart_of_the_bot(world, agent):
    outage = iter(range(20))

    async def be_down_for_a_while():
        if not world.cards(PUSH.id):
            await world.settle(patience=0, seconds=0)
        elif next(outage, None) is not None:
            await world.stop()
        else:
            await world.start()
            del world.let_bot_run
            world.tg.tap(OWNER, world.card(PUSH.id), "Approve")

    world.let_bot_run = be_down_for_a_while
    assert (await agent.call(PUSH, wait=2 * HOUR)).state == "approved"
    assert (await claim(agent)).id == PUSH.id
