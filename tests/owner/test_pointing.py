"""Nothing is recorded on a packet unless the owner pointed at it."""

import pytest

from tests.owner.moves import choose, drop_all, edit, open_prompt, record, reply, send_raw
from tests.support.world import OWNER, PARTNER, labels


@pytest.mark.parametrize("closing", ["Use blue", "cancel"])
async def test_a_closed_prompt_is_deleted_and_words_sent_to_it_are_asked_about(world, closing):
    await world.drop("ad")
    prompt = await open_prompt(world, "ad")
    as_the_app_has_it = world.tg.wire.message(prompt)
    await world.say(closing, reply_to=prompt)
    assert prompt not in world.messages

    before = record(world)
    for text in ("Bigger", "shelve: no", "modify: bigger"):
        await send_raw(world, text=text, reply_to_message=as_the_app_has_it)
        assert (record(world), bool(world.last.buttons)) == (before, True), text


@pytest.mark.parametrize("as_reply", [True, False])
async def test_a_near_miss_is_offered_while_modify_is_open_on_another_card(world, as_reply):
    await drop_all(world, "weekly-plan", "a")
    prompt = await open_prompt(world, "a")
    for text in (
        "aprove weekly-plan",
        "aprove weekly-pln",
        "approve weekly-pln",
        "modify weekly-pln: shorter",
    ):
        await world.say(text, reply_to=prompt if as_reply else None)
        assert world.entries() == []
        assert "weekly-plan" in world.last.text + labels(world.last)[0], text

    await choose(world, "weekly-plan")
    assert record(world) == [("weekly-plan", "modify", "shorter")]


async def test_a_typed_yes_is_pointed_to_the_open_question(world):
    await drop_all(world, "ad", "post")
    await world.say("reject the rest")
    question = world.last
    await world.say("yes")
    assert (world.entries(), world.last.reply_to) == ([], question)

    await world.tap(question, "Shelve 2")
    assert world.decisions() == ["shelved", "shelved"]


@pytest.mark.parametrize("gap", [" ", " - ", ", ", " — ", "\n"])
async def test_a_reason_needs_no_colon(world, gap):
    await world.drop("ad")
    await world.say(f"shelve ad{gap}too dear")
    assert record(world) == [("ad", "shelved", "too dear")]


async def test_what_may_be_no_reason_is_asked_about_with_no_offer_to_approve(world):
    await drop_all(world, "ad", "ad-2")
    for text in ("shelve ad 2", "shelve ad or not?"):
        await world.say(text)
        assert world.entries() == []
        assert not any("Approve" in label for label in labels(world.last))


async def test_a_change_of_mind_on_a_shelved_card_is_offered_reopen(world):
    await world.drop("ad")
    await world.tap("ad", "Shelve")
    for text in ("ok, go ahead", "approve ad", "approve", "👍"):
        await reply(world, "ad", text)
        assert labels(world.last)[0] == "↩️ Reopen", text
    await world.say("approve ad")
    await choose(world, "Reopen")
    assert world.decisions() == ["shelved", "reopened"]


async def test_an_edit_does_not_record_words_that_were_in_doubt(world):
    await world.drop("ad")
    await world.tap("ad", "Shelve")
    await edit(world, await reply(world, "ad", "ok"), "let us have it")
    assert world.decisions() == ["shelved"]


async def test_a_reply_that_waited_does_not_go_to_a_former_owner(world):
    await world.drop("ad")
    world.faults.fail("sendMessage", "502", times=None)
    await world.say("/pending")
    await world.stop()
    world.faults.clear()
    world.tg.open_chat(PARTNER)
    before = world.tg.messages(OWNER.id)
    await world.start(owner_ids=(PARTNER.id,))
    await world.wait(60)
    assert world.tg.messages(OWNER.id) == before
