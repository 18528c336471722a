"""Words that name no answer, and changes of mind."""

from copy import copy

import pytest

from gatebot.core.times import DAY
from tests.owner.moves import choose, drop_all, record, reply
from tests.support.world import OWNER, labels

HEDGE = "approve but make it blue"


@pytest.mark.parametrize(
    ("label", "decision"), [("this change", "modify"), ("this reason", "shelved"), ("this note", "approved")]
)
async def test_a_reply_is_kept_across_a_restart_until_the_owner_says_what_it_is(world, label, decision):
    await world.drop("ad")
    await reply(world, "ad", HEDGE)
    question = world.last
    assert world.entries() == []
    await world.start()
    await world.tap(question, label)

    assert record(world) == [("ad", decision, HEDGE)]
    assert labels(question) == ([] if decision == "approved" else ["↩️ Undo"])


async def test_a_question_is_answered_once(world):
    await world.drop("ad")
    await reply(world, "ad", "Use blue")
    world.tg.tap(OWNER, world.last, "this change")
    second = await choose(world, "this note")

    assert world.decisions() == ["modify"]
    assert "already answered" in second.answer


async def test_a_question_about_an_older_revision_approves_nothing(world):
    await world.drop("ad", summary="First")
    await reply(world, "ad", "Fine by me")
    question, as_it_was = world.last, copy(world.last)
    await world.drop("ad", summary="Second")
    assert question.buttons == []
    tap = await world.tap(as_it_was, "this note")

    assert world.entries() == []
    assert "out of date" in tap.answer


async def test_typing_approve_at_the_question_does_not_leave_the_hedge_behind(world):
    await world.drop("ad")
    await reply(world, "ad", HEDGE)
    await world.say("approve", reply_to=world.last)

    assert world.entries() == []
    assert "Tap one of" in world.last.text


async def test_a_thought_in_two_messages_is_recorded_whole(world):
    await world.drop("ad")
    await reply(world, "ad", "Make it blue")
    first = world.last
    await reply(world, "ad", "and bigger")
    second = world.last
    await world.tap(first, "this change")
    await world.tap(second, "this change")

    assert record(world) == [("ad", "modify", "Make it blue"), ("ad", "modify", "and bigger")]


async def test_words_for_a_card_that_was_just_revised_are_offered_to_the_new_one(world):
    await world.drop("ad", summary="Red")
    await world.modify("ad", "Use blue")
    confirmation = world.last
    await world.drop("ad", summary="Blue")
    await world.say("and bigger", reply_to=confirmation)
    assert "older version" in world.last.text
    assert not any("Approve" in label for label in labels(world.last))

    await choose(world, "this change")
    assert [(e["revision"], e["owner_words"]) for e in world.entries()] == [
        (1, "Use blue"),
        (2, "and bigger"),
    ]


async def test_a_reply_to_an_approved_card_offers_undo_and_keeps_the_words(world):
    await world.drop("ad")
    await world.tap("ad", "Approve")
    await reply(world, "ad", "Wait, make it blue")
    assert labels(world.last) == ["↩️ Undo", "↩️ Undo, and ask for this change", "Keep it approved"]
    assert world.state("ad") == "paused"

    await choose(world, "this change")
    assert record(world)[1:] == [("ad", "reopened", ""), ("ad", "modify", "Wait, make it blue")]


async def test_an_undo_on_the_card_settles_the_question_about_it(world):
    await world.drop("ad")
    await world.tap("ad", "Approve")
    await reply(world, "ad", "modify: use blue")
    question = world.last
    await world.tap("ad", "Undo")
    assert (world.state("ad"), question.buttons) == ("waiting", [])


async def test_keeping_an_approval_says_that_it_stands(world):
    await world.drop("ad")
    await world.tap("ad", "Approve")
    await reply(world, "ad", "Hmm")
    await choose(world, "Keep it approved")
    assert (world.decisions(), world.last.text) == (["approved"], "No change: ad is approved by Owner.")


@pytest.mark.parametrize(
    ("first", "then", "label", "recorded"),
    [
        ("approve", "shelve", "Undo, and shelve", ("shelved", "")),
        ("approve", "modify: use blue", "Undo, and ask", ("modify", "use blue")),
        ("shelve", "modify: halve it", "Reopen, and ask", ("modify", "halve it")),
        ("modify: blue", "reject it: too late", "Reopen, and shelve", ("shelved", "too late")),
    ],
)
async def test_a_change_of_mind_takes_one_tap(world, first, then, label, recorded):
    await world.drop("ad")
    await reply(world, "ad", first)
    await reply(world, "ad", then)
    assert len(world.entries()) == 1

    await choose(world, label)
    assert record(world)[1:] == [("ad", "reopened", ""), ("ad", *recorded)]


async def test_words_that_go_against_an_answer_are_not_added_to_it_unasked(world):
    await world.drop("ad")
    await world.modify("ad", "Use blue")
    for text in ("never mind", "approve", "Approve as it was", "Reject all the red ones"):
        await reply(world, "ad", text)
        assert "Reopen" in world.last.text + "".join(labels(world.last))
    assert len(world.entries()) == 1

    await choose(world, "Only add my words")
    await reply(world, "ad", "Undo the new font too")
    assert [words for *_, words in record(world)[1:]] == ["Reject all the red ones", "Undo the new font too"]


async def test_a_reply_to_work_under_way_is_told_that_it_is_too_late(world):
    await world.drop("ad")
    await world.tap("ad", "Approve")
    await world.claim("ad")
    await reply(world, "ad", "Stop!")
    assert world.decisions() == ["approved"]
    assert "too late" in world.last.text


@pytest.mark.parametrize(
    "text", ["stop all ads", "Modify the colour", "undo the crop", "/tmp is the wrong folder"]
)
async def test_loose_text_answers_an_open_prompt_only_after_a_tap(world, text):
    await drop_all(world, "ad", "post")
    await world.tap("ad", "Modify")
    await world.say(text)
    assert world.entries() == []
    assert "Title of ad" in world.last.text

    await choose(world, "this change")
    assert record(world) == [("ad", "modify", text)]


async def test_a_reply_to_the_card_answers_its_open_prompt(world):
    await world.drop("ad")
    await world.tap("ad", "Modify")
    await reply(world, "ad", "Use blue")
    assert record(world) == [("ad", "modify", "Use blue")]


async def test_a_second_prompt_takes_the_place_of_the_first(world):
    await drop_all(world, "ad", "post")
    await world.tap("ad", "Modify")
    first = world.last
    await world.tap("post", "Modify")
    assert first not in world.messages
    assert ["Cancel" in labels(world.card(name)) for name in ("ad", "post")] == [False, True]

    await world.say("Shorter")
    await choose(world, "this change")
    assert record(world) == [("post", "modify", "Shorter")]


async def test_with_no_prompt_the_bot_asks_which_card_and_then_what_for(world):
    await world.drop("monday", title="Daily post", summary="Monday")
    await world.drop("tuesday", title="Daily post", summary="Tuesday")
    await world.say("Too long")
    assert labels(world.last) == ["🟡 tuesday", "🟡 monday", "💬 Tell the agent", "Cancel"]

    await choose(world, "monday")
    await choose(world, "this reason")
    assert record(world) == [("monday", "shelved", "Too long")]


async def test_with_nothing_open_every_message_still_gets_an_answer(world):
    for text in (
        "hello",
        "approve",
        "approve ad",
        "shelve: no",
        "undo",
        "reopen ad",
        "cancel",
        "reject the rest",
    ):
        said = await world.say(text)
        assert world.last.reply_to is said
        assert "Nothing recorded" in world.last.text


async def test_an_open_prompt_does_not_swallow_what_is_meant_for_something_else(world):
    await drop_all(world, "ad", "post")
    await world.say("/status")
    status = world.last
    await world.tap("ad", "Modify")
    prompt = world.last

    await world.say("Why is it so slow?", reply_to=status)
    await world.say("Lunch at one?", forwarded=True)
    await world.say("modify pots: shorter")
    await world.say("Approve the other one")
    await world.say("Shelve the whole thing", reply_to=prompt)
    await world.live_through(2 * DAY, every=2 * DAY)
    await world.say("Good morning")
    assert world.entries() == []

    await world.say("/plan is the wrong word", reply_to=prompt)
    assert record(world) == [("ad", "modify", "/plan is the wrong word")]


@pytest.mark.parametrize("text", ["Cancel", "never mind", "/cancel"])
async def test_a_prompt_can_be_cancelled(world, text):
    await world.drop("ad")
    await world.tap("ad", "Modify")
    await world.say(text, reply_to=world.last)
    assert world.last.text == "Cancelled. Nothing recorded."

    await world.say("Hello")
    assert world.entries() == []


async def test_a_reply_to_a_prompt_that_was_overtaken_records_nothing(world):
    await world.drop("ad")
    await world.tap("ad", "Modify")
    prompt = world.last
    world.tg.tap(OWNER, world.card("ad"), "Shelve")
    await world.say("Use blue", reply_to=prompt)
    assert prompt not in world.messages
    assert "Which card is that for?" in world.last.text

    await world.tap("ad", "Reopen")
    await world.say("Use blue", reply_to=prompt)
    assert world.decisions() == ["shelved", "reopened"]


async def test_a_reply_that_names_another_card_asks_which_is_meant(world):
    await drop_all(world, "ad", "post")
    await world.tap("ad", "Shelve")
    await reply(world, "ad", "shelve post too")
    assert labels(world.last) == ["🟡 Title of post", "🗄 Title of ad", "Cancel"]
    assert len(world.entries()) == 1


async def test_a_forward_is_never_an_order(world):
    await world.drop("ad")
    for text in ("approve ad", "shelve ad", "reject the rest", "/digest"):
        await world.say(text, forwarded=True)
        assert "What should I do with your words?" in world.last.text
    await reply(world, "ad", "approve", forwarded=True)
    assert world.entries() == []
