"""An approval waits while the bot asks what words about it mean."""

import pytest

from tests.owner.moves import PHOTO, choose, react, reply, send_raw
from tests.support.world import OWNER, PARTNER, labels


@pytest.fixture
async def card(world):
    card = await world.drop("ad")
    await world.tap(card, "Approve")
    return card


@pytest.mark.parametrize(
    "objection",
    [
        lambda world, card: world.say("wait, stop", reply_to=card),
        lambda world, card: world.say("thanks, but in blue", reply_to=card),
        lambda world, card: world.say("no wait"),
        lambda world, card: world.say("shelve ad"),
        lambda world, card: react(world, card, "👎"),
        lambda world, card: send_raw(world, card, sticker={"emoji": "✋"}),
    ],
)
async def test_an_objection_holds_the_approval_until_it_is_kept(world, card, objection):
    await objection(world, card)
    question = world.last
    await world.wait(60)
    assert (world.state("ad"), labels(card)) == ("paused", ["▶️ Go ahead", "↩️ Undo"])
    assert "on hold" in question.text

    await world.tap(question, "Keep it approved")
    assert (world.state("ad"), world.decisions()) == ("approved", ["approved"])


async def test_a_hold_outlasts_a_restart_and_refuses_a_claim(world, card):
    await reply(world, "ad", "wait, stop")
    await world.start()
    await world.wait(60)
    assert (await world.claim("ad")).state == "paused"
    await choose(world, "Undo")
    assert world.state("ad") == "waiting"


async def test_assent_holds_nothing_until_it_is_taken_back(world, card):
    for text in ("Thanks!", "ok, go ahead", "👍🏽", "Great, thank you very much"):
        await reply(world, "ad", text)
        assert world.state("ad") == "approved", text
    await world.say("no, wait", reply_to=world.last)
    assert world.state("ad") == "paused"


async def test_a_file_holds_the_approval_before_it_is_fetched(world, card):
    world.faults.fail("getFile", "502", times=None)
    await reply(world, "ad", "", attach=PHOTO)
    await world.wait(60)
    assert world.state("ad") == "paused"

    world.faults.clear()
    await world.wait(60)
    await choose(world, "Keep it approved")
    assert world.state("ad") == "approved"


async def test_one_owner_does_not_settle_anothers_doubt(stopped_world):
    world = stopped_world
    world.chat_id = -500
    world.tg.create_group(world.chat_id, [OWNER, PARTNER])
    await world.start(owner_ids=(OWNER.id, PARTNER.id), chat_id=world.chat_id)
    await world.tap(await world.drop("ad"), "Approve")
    await reply(world, "ad", "Stop", by=PARTNER)
    theirs = world.last
    await reply(world, "ad", "Why?")
    await choose(world, "Keep it approved")
    assert world.state("ad") == "paused"
    assert "still on hold" in world.last.text

    await world.tap(theirs, "Keep it approved", by=PARTNER)
    assert world.state("ad") == "approved"


async def test_stop_in_reply_to_an_approval_holds_it_and_also_pauses(world, card):
    await world.say("/stop", reply_to=card)
    question = world.last
    await world.wait(60)
    assert "on hold" in question.text
    assert labels(card) == ["▶️ Go ahead", "↩️ Undo"]

    await world.tap(question, "Keep it approved")
    assert (world.state("ad"), world.decisions()) == ("paused", ["approved", "paused"])
