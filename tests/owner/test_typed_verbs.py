"""Answers that are typed."""

import pytest

from gatebot.core.times import MINUTE
from tests.owner.moves import choose, drop_all, record, reply, saying
from tests.support.world import OWNER, labels


async def test_verbs_with_an_id_work_in_any_letter_case(world):
    await drop_all(world, "spring-ad", "post", "plan", "mail")
    for text in (
        "Approve Spring-Ad.",
        "SHELVE post: Too dear: wait",
        "modify plan:fewer posts",
        "Reject mail",
    ):
        said = await world.say(text)
        assert world.last.reply_to is said

    assert record(world) == [
        ("spring-ad", "approved", ""),
        ("post", "shelved", "Too dear: wait"),
        ("plan", "modify", "fewer posts"),
        ("mail", "shelved", ""),
    ]


async def test_a_reply_to_a_card_or_its_file_needs_no_id(world):
    await drop_all(world, "ad", "post", "mail")
    await world.drop("plan", files={"plan.md": "Post daily"})
    await reply(world, "ad", "Approved!")
    await reply(world, "post", "shelve: too dear")
    await reply(world, "mail", "Shelve it please")
    await world.say("Modify: weekly", reply_to=saying(world, "Post daily")[0])

    assert record(world) == [
        ("ad", "approved", ""),
        ("post", "shelved", "too dear"),
        ("mail", "shelved", ""),
        ("plan", "modify", "weekly"),
    ]


async def test_modify_with_no_words_asks_for_them(world):
    await world.drop("ad")
    await world.say("modify ad")
    assert world.last.force_reply
    await world.say("Use blue", reply_to=world.last)
    assert record(world) == [("ad", "modify", "Use blue")]


async def test_a_typed_reopen_brings_the_card_to_hand(world):
    await drop_all(world, "ad", "post")
    await world.say("approve ad")
    await world.say("shelve post")
    for text, packet_id in (("Undo ad", "ad"), ("reopen post", "post")):
        await world.say(text)
        assert world.last is world.card(packet_id)
        assert "✅ Approve" in labels(world.last)
    assert world.decisions() == ["approved", "shelved", "reopened", "reopened"]


@pytest.mark.parametrize("text", ["undo", "Cancel"])
async def test_a_bare_undo_offers_the_answer_just_given(world, text):
    await drop_all(world, "ad", "post")
    await world.tap("post", "Shelve")
    await world.tap("ad", "Approve")
    await world.say(text)
    assert world.state("ad") == "paused"
    await choose(world, "Undo")
    assert record(world)[2:] == [("ad", "reopened", "")]


async def test_hedges_never_approve(world):
    await world.drop("ad")
    hedges = (
        "approve?",
        "approve...",
        "approve if cheap",
        "approve: in blue",
        "approve:",
        "don't approve",
        "ok",
        "👍",
    )
    for hedge in hedges:
        said = await reply(world, "ad", hedge)
        assert world.last.reply_to is said
    for hedge in ("approve ad?", "approve ad but in blue", "approve ad: under 50", "approve ad\nonly Monday"):
        await world.say(hedge)
        assert "Title of ad" in world.last.text
    assert world.entries() == []


async def test_an_approval_typed_before_the_card_came_approves_nothing(world):
    world.tg.say(OWNER, "approve ad")
    world.faults.fail("getUpdates", "502", times=None)
    await world.drop("ad")
    world.faults.clear()
    await world.settle()

    assert world.entries() == []
    assert saying(world, "tap your answer")


async def test_a_revision_that_came_while_typing_needs_a_tap(world):
    await world.drop("ad", amount="10 USD")
    await world.drop("ad", amount="900 USD")
    await world.say("approve ad")
    assert world.entries() == []
    assert "900.00 USD" in world.last.text

    await world.wait(2 * MINUTE)
    await world.say("approve ad")
    assert [(entry["decision"], entry["revision"]) for entry in world.entries()] == [("approved", 2)]


async def test_a_verb_in_reply_to_an_older_revision_decides_nothing(world):
    old = await world.drop("ad", summary="First")
    await world.drop("ad", summary="Second")
    await world.wait(2 * MINUTE)
    for text in ("approve", "approve ad", "shelve", "shelve ad"):
        await world.say(text, reply_to=old)
        assert "older version" in world.last.text
    assert world.entries() == []


async def test_a_card_that_was_held_back_is_shown_rather_than_approved(stopped_world):
    world = stopped_world
    await world.start(cards_per_hour=1)
    await drop_all(world, "ad", "post")
    await world.say("approve post")

    assert world.entries() == []
    assert "✅ Approve" in labels(world.card("post"))


async def test_approving_one_id_in_reply_to_another_card_needs_a_tap(world):
    await drop_all(world, "ad", "post")
    await reply(world, "post", "approve ad")
    assert world.entries() == []
    assert world.last is world.card("ad")


@pytest.mark.parametrize("text", ["approve sprng-ad", "approve spring", "approve Spring ad"])
async def test_a_near_miss_offers_the_card(world, text):
    await drop_all(world, "spring-ad", "post")
    await world.say(text)
    assert "Title of spring-ad" in world.last.text
    assert world.entries() == []

    await choose(world, "Approve")
    assert [entry["packet_id"] for entry in world.entries()] == ["spring-ad"]


@pytest.mark.parametrize(
    ("text", "recorded"),
    [
        ("shelve sprng-ad: too dear", ("shelved", "too dear")),
        ("shelve: too dear", ("shelved", "too dear")),
        ("shelve", ("shelved", "")),
        ("modify xyz: use blue", ("modify", "use blue")),
    ],
)
async def test_the_verb_and_words_survive_the_question_of_which_card(world, text, recorded):
    await drop_all(world, "spring-ad", "post")
    await world.say(text)
    assert world.entries() == []
    await choose(world, "spring-ad")
    assert record(world) == [("spring-ad", *recorded)]


async def test_a_bare_approve_decides_nothing_even_with_one_card_open(world):
    await world.drop("ad")
    await world.say("approve")
    assert (world.entries(), labels(world.last)) == ([], ["✅ Approve", "Cancel"])


async def test_several_answers_in_one_message_are_refused_whole(world):
    await drop_all(world, "ad", "post")
    for text in (
        "approve all",
        "approve the rest",
        "approve ad, post",
        "shelve ad and post",
        "shelve ad; approve post",
        "shelve ad too dear, and then approve post please",
        "shelve ad: too dear\nApprove post",
        "modify ad: blue\nreject the rest",
    ):
        await world.say(text)
        assert "more than one order" in world.last.text, text
    assert world.entries() == []


async def test_reject_the_rest_shelves_only_what_it_listed_once_confirmed(world):
    await drop_all(world, "ad", "post", "plan", "mail")
    await world.tap("ad", "Approve")
    await world.say("Reject the rest: not this month")
    question = world.last
    assert "Shelve all 3 open cards?" in question.text
    await world.say("yes", reply_to=question)
    assert "Tap one of that question's buttons" in world.last.text

    await world.drop("mail", summary="Revised meanwhile")
    await world.drop("new")
    await world.tap(question, "Shelve 3")
    assert record(world)[1:] == [("post", "shelved", "not this month"), ("plan", "shelved", "not this month")]
    assert question.text == "🗄 Shelved 2 cards. 1 card had changed since, and stayed."


async def test_reject_the_rest_can_be_cancelled_and_takes_no_exceptions(world):
    await drop_all(world, "ad", "post")
    await world.tap("ad", "Modify")
    await world.say("reject the rest except ad")
    assert "What should I do" in world.last.text
    await world.say("reject the rest")
    question = world.last
    await world.say("yes")
    await world.tap(question, "Cancel")

    assert world.entries() == []
    assert (question.text, question.buttons) == ("Cancelled. Nothing recorded.", [])
