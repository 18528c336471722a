"""`reject the rest` on more cards than one batch takes."""

import asyncio

from gatebot.service import shelve_all
from tests.support.process import until
from tests.support.world import OWNER


async def step(world, *names):
    for name in names:
        await next(loop for loop in world.bot.loops if type(loop.worker).__name__ == name).attempt()


async def test_a_tap_ends_the_batch_under_way_and_is_answered_before_the_next(world, monkeypatch):
    monkeypatch.setattr(shelve_all, "_FIRST_BATCH", 3)
    monkeypatch.setattr(shelve_all, "_BATCH", 3)
    for number in range(9):
        await world.drop(f"idea-{number}")
    await world.say("reject the rest")
    question = world.last
    card = await world.drop("late")
    world.tg.tap(OWNER, question, "Shelve 9")
    await step(world, "Poller", "Publisher", "TapReplySender")

    decide, polls = shelve_all.decide, []

    async def decide_while_a_tap_arrives(*arguments):
        if not polls:
            world.tg.tap(OWNER, card, "Approve")
            polls.append(asyncio.create_task(step(world, "Poller")))
            await until(lambda: world.bot.poller.is_taking)
        return await decide(*arguments)

    monkeypatch.setattr(shelve_all, "decide", decide_while_a_tap_arrives)
    await step(world, "ShelveAllRunner")
    await asyncio.gather(*polls)
    await step(world, "Publisher", "ShelveAllRunner", "Publisher")
    assert world.decisions() == ["shelved"] * 4 + ["approved"]

    await world.settle()
    assert world.decisions() == ["shelved"] * 4 + ["approved"] + ["shelved"] * 5
    assert "Shelved 9 cards" in question.text
