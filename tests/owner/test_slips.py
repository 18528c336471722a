"""A thumb that hits the wrong key."""

import pytest

from tests.support.world import labels


@pytest.mark.parametrize("text", ["aprove ad", "Shelv ad: too dear"])
async def test_a_misspelt_verb_is_not_taken_as_the_change_to_another_card(world, text):
    await world.drop("ad")
    await world.drop("post")
    await world.tap("post", "Modify")
    await world.say(text)

    assert world.entries() == []
    assert "Title of ad" in world.last.text + labels(world.last)[0]


async def test_correcting_the_id_offers_to_undo_the_wrong_approval(world):
    await world.drop("ad-1")
    await world.drop("ad-2")
    world.tg.edit(await world.say("approve ad-1"), "approve ad-2")
    await world.settle()
    await world.tap(next(message for message in world.messages if "Take the" in message.text), "Undo")

    assert [world.state("ad-1"), world.state("ad-2")] == ["waiting", "waiting"]
