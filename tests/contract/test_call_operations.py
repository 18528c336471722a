import asyncio

import pytest

from gatebot.client.operations import new_claim_key
from gatebot.core.call import Call
from gatebot.core.errors import GateError
from gatebot.core.times import HOUR
from tests.support.world import OWNER, labels


@pytest.fixture
def push(agent):
    return Call(
        "claude", "Bash", {"command": "git push"}, "/srv/app", may_go_unreported=True, agent=agent.name
    )


async def claim(agent, push):
    return await agent.claim(push.id, new_claim_key(), is_call=True)


async def test_a_call_asks_once_and_can_be_read_until_it_has_ended(world, agent, push):
    assert [(await agent.call(push)).state for _ in range(2)] == ["waiting"] * 2
    assert len(world.cards(push.id)) == 1
    assert [await agent.filed_call(push.id)] == await agent.filed_calls() == [push]
    await world.tap(push.id, "Approve")
    await agent.report(push.id, approval=(await claim(agent, push)).approval)
    with pytest.raises(GateError, match="No call is filed"):
        await agent.filed_call(push.id)


async def test_a_caller_that_waits_goes_ahead_with_no_undo_window(world, agent, push):
    caller = asyncio.create_task(agent.call(push, wait=45))
    while not world.cards(push.id):
        await asyncio.sleep(0)
    card, began = world.card(push.id), world.now
    assert "no Undo" in card.text
    world.tg.tap(OWNER, card, "Approve")
    assert (await caller).state == "approved"
    assert (await claim(agent, push)).id == push.id
    assert world.now - began < world.settings.undo_window


async def test_once_the_caller_has_gone_the_undo_window_is_back(world, agent, push):
    assert (await agent.call(push, wait=5)).state == "waiting"
    await world.wait(10)
    await world.tap(push.id, "Approve")
    assert "Undo" in labels(world.card(push.id))[0]
    began = world.now
    await claim(agent, push)
    assert world.now - began >= world.settings.undo_window


async def test_a_wait_lasts_through_a_restart_of_the_bot(world, agent, push):
    outage = iter(range(20))

    async def be_down_for_a_while():
        if not world.cards(push.id):
            await world.settle(patience=0, seconds=0)
        elif next(outage, None) is not None:
            await world.stop()
        else:
            await world.start()
            del world.let_bot_run
            world.tg.tap(OWNER, world.card(push.id), "Approve")

    world.let_bot_run = be_down_for_a_while
    assert (await agent.call(push, wait=2 * HOUR)).state == "approved"
    assert (await claim(agent, push)).id == push.id
