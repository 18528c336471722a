"""Messages that the owner edits after sending."""

from gatebot.core.times import MINUTE
from tests.owner.moves import choose, drop_all, edit, record, reply
from tests.support.world import labels


async def test_edited_words_take_the_place_of_the_first(world):
    await drop_all(world, "ad", "post")
    await edit(world, await world.modify("ad", "Use glue"), "Use blue")
    await edit(world, await world.say("shelve post: too deer"), "shelve post: too dear")

    assert record(world) == [
        ("ad", "modify", "Use glue"),
        ("ad", "modify", "Use blue"),
        ("post", "shelved", "too deer"),
        ("post", "shelved", "too dear"),
    ]
    assert world.last.text == "💬 Updated your words on post"
    shown = world.gate_md + world.card("ad").text + world.card("post").text
    assert [word for word in ("glue", "blue", "deer", "dear") if word in shown] == ["blue", "dear"]


async def test_an_edit_that_leaves_the_text_alone_does_nothing(world):
    await world.drop("ad")
    said = await world.modify("ad", "Use blue")
    last = world.last
    await edit(world, said, "Use blue")
    assert (len(world.entries()), world.last) == (1, last)


async def test_an_edit_never_approves(world):
    await world.drop("spring-ad")
    await edit(world, await reply(world, "spring-ad", "aprove"), "approve")
    await edit(world, await world.say("approve sprng-ad"), "approve spring-ad")

    assert world.entries() == []
    assert labels(world.last) == ["✅ Approve", "Cancel"]


async def test_mending_a_mistyped_id_gives_the_answer(world):
    await world.drop("spring-ad")
    await edit(world, await world.say("shelve sprng-ad: too dear"), "shelve spring-ad: too dear")
    assert record(world) == [("spring-ad", "shelved", "too dear")]


async def test_a_hedge_edited_into_an_approval_offers_undo(world):
    await world.drop("ad")
    await edit(world, await reply(world, "ad", "approve"), "approve but only for a week")
    assert labels(world.last) == ["↩️ Undo", "↩️ Undo, and ask for this change", "Keep it approved"]


async def test_a_question_follows_the_edit_of_its_words(world):
    await world.drop("ad")
    said = await reply(world, "ad", "approve but use glue")
    first = world.last
    await edit(world, said, "approve but use blue")
    assert first.buttons == []

    await choose(world, "this change")
    await edit(world, said, "approve but use navy")
    assert [words for *_, words in record(world)] == ["approve but use blue", "approve but use navy"]


async def test_mending_a_typo_does_not_answer_a_reopened_card_again(world):
    await world.drop("ad")
    said = await world.say("shelve ad: too deer")
    await world.tap("ad", "Reopen")
    await edit(world, said, "shelve ad: too dear")

    assert world.decisions() == ["shelved", "reopened"]
    assert "What should I do with your words?" in world.last.text


async def test_mending_a_typo_does_not_send_the_next_revision_back(world):
    await world.drop("ad", summary="Red")
    said = await world.say("modify ad: use bleu")
    await world.drop("ad", summary="Blue")
    await world.wait(2 * MINUTE)
    await edit(world, said, "modify ad: use blue")

    assert world.state("ad") == "waiting"
    assert "older version" in world.last.text


async def test_an_edit_of_an_old_message_does_not_answer_a_new_prompt(world):
    await world.drop("ad")
    said = await world.say("Helo")
    await world.tap("ad", "Modify")
    await edit(world, said, "Hello")
    assert world.entries() == []
