"""Answering an agent's question, and words that answer nothing."""

from tests.owner.moves import choose, edit, reply
from tests.support.world import labels


def answers(world):
    return [str(entry["answer"]) for entry in world.entries() if entry["decision"] == "answered"]


async def test_a_reply_is_the_answer_and_can_be_edited_or_replaced(world):
    await world.drop("name", expects="text")
    for verb in ("approve", "modify"):
        await reply(world, "name", verb)
        assert "Reply to its card with your answer" in world.last.text
    await world.tap("name", "Reply")
    said = await world.say("Amber", reply_to=world.last)
    await edit(world, said, "Ember")
    await reply(world, "name", "Ash")
    assert answers(world) == ["Amber", "Ember"]
    await choose(world, "answer with this")
    assert answers(world) == ["Amber", "Ember", "Ash"]


async def test_a_number_that_is_not_one_is_asked_for_again(world):
    await world.drop("price", expects="number")
    await reply(world, "price", "a fair bit")
    assert "not a number" in world.last.text
    await world.say("-80,50", reply_to=world.last)
    await world.tap("price", "Reopen")
    await reply(world, "price", "1,250")
    await choose(world, "1250")
    assert answers(world) == ["-80.5", "1250"]


async def test_a_choice_is_tapped_or_typed_and_the_question_can_be_shelved(world):
    await world.drop("plan", expects="choice", options=["Renew", "Cancel"])
    await reply(world, "plan", "maybe")
    assert "not one of the choices" in world.last.text
    for text in ("shelve", "cancel", "1"):
        await reply(world, "plan", text)
        await world.tap("plan", "Reopen")
    await world.tap("plan", "Cancel")
    assert world.decisions()[0] == "shelved"
    assert answers(world) == ["Cancel", "Renew", "Cancel"]


async def test_words_that_answer_nothing_can_be_told_to_the_agent(world):
    await world.say("never mind this")
    await choose(world, "Cancel")
    await world.say("stop all ads")
    await choose(world, "Tell the agent")
    await world.drop("report", expects="nothing")
    await reply(world, "report", "add the refunds")
    await choose(world, "Tell the agent")
    await world.drop("ad")
    await world.say("use more blue")
    assert labels(world.last)[-2:] == ["💬 Tell the agent", "Cancel"]
    await choose(world, "Tell the agent")
    await world.tap("ad", "Approve")
    await world.wait(100)
    await world.claim("ad")
    await reply(world, "ad", "take it down")
    await choose(world, "Tell the agent")
    told = [entry["owner_words"] for entry in world.entries() if entry["decision"] == "instruction"]
    assert told == ["stop all ads", "add the refunds", "use more blue", "take it down"]
