"""Few questions, no dead buttons, and an approval that any language can stop."""

import pytest

from tests.owner.moves import PHOTO, choose, drop_all, open_prompt, record, reply, saying
from tests.support.world import OWNER, PARTNER, labels

POST = {"post.md": "**Sale** ends on Friday, so come and see the new candles."}


def live_buttons(world):
    return [label for message in world.messages for label in labels(message)]


@pytest.mark.parametrize("text", ["espera", "待って", "Halt!", "стоп", "hmm", "approve 40", "shelve"])
async def test_any_words_in_the_undo_window_hold_the_approval(world, text):
    await world.tap(await world.drop("ad", amount="60 USD"), "Approve")
    await world.say(text)
    assert world.state("ad") == "paused"
    await world.say("undo")
    assert world.decisions() == ["approved", "reopened"]


async def test_a_photo_in_the_undo_window_holds_it_too(world):
    await world.tap(await world.drop("ad"), "Approve")
    await world.say(attach=PHOTO)
    assert world.state("ad") == "paused"


@pytest.mark.parametrize(("text", "state"), [("stop", "paused"), ("espera", "approved")])
async def test_only_wait_and_stop_are_heard_for_a_minute(world, text, state):
    await world.tap(await world.drop("ad"), "Approve")
    await world.wait(30)
    await world.say(text)
    assert world.state("ad") == state


@pytest.mark.parametrize("text", ["thanks!", "ok", "/pending", "shelve post"])
async def test_thanks_and_orders_hold_nothing(world, text):
    await drop_all(world, "ad", "post")
    await world.tap("ad", "Approve")
    await world.say(text)
    assert world.state("ad") == "approved"
    assert not saying(world, "?")


async def test_a_late_stop_is_told_what_has_started(world):
    await world.tap(await world.drop("ad"), "Approve")
    await world.claim("ad")
    await world.say("stop")
    assert "ad is approved, and has started. It is too late" in world.last.text


async def test_wait_under_another_cards_prompt_holds_the_approval(world):
    await drop_all(world, "labels", "pay")
    prompt = await open_prompt(world, "labels")
    await world.tap("pay", "Approve")
    await world.say("wait", reply_to=prompt)
    assert (world.state("labels"), world.state("pay")) == ("waiting", "paused")


async def test_two_orders_record_neither_and_hold_what_was_just_approved(world):
    await drop_all(world, "ad", "post")
    await world.tap("ad", "Approve")
    await world.say("undo ad; approve post")
    assert (world.decisions(), world.state("ad")) == (["approved"], "paused")


async def test_modify_is_one_prompt_and_a_row_on_the_card(world):
    card = await world.drop("ad", amount="60 USD", files=POST | {"more.md": "More"})
    prompt = await open_prompt(world, "ad")
    assert world.messages == [card, prompt]
    assert labels(card)[3:] == ["💰 Change the amount", "📝 Edit the text", "📎 Pick some", "Cancel"]
    await world.tap(card, "Cancel")
    assert (world.messages, len(labels(card)), world.entries()) == ([card], 3, [])


async def test_the_receipt_for_words_has_undo(world):
    await world.drop("ad")
    await world.modify("ad", "cancle")
    await choose(world, "Undo")
    assert (world.state("ad"), world.look("ad").change_requests) == ("waiting", ())

    await world.tap("ad", "Shelve")
    await reply(world, "ad", "no wait, keep it")
    await choose(world, "Reopen")
    assert (world.state("ad"), world.look("ad").reasons) == ("waiting", ())


@pytest.mark.parametrize(
    ("answer", "text", "by"),
    [("Shelve", "thanks", OWNER), ("Approve", "ok", OWNER), ("Approve", "I approve too", PARTNER)],
)
async def test_agreement_gets_no_question(stopped_world, answer, text, by):
    world = stopped_world
    world.chat_id = -100123
    world.tg.create_group(world.chat_id, [OWNER, PARTNER])
    await world.start(owner_ids=(OWNER.id, PARTNER.id), chat_id=world.chat_id)
    await world.tap(await world.drop("ad"), answer)
    await reply(world, "ad", text, by=by)
    assert (world.last.text.startswith("No change"), world.last.buttons) == (True, [])
    assert (len(world.entries()), world.look("ad").hold) == (1, None)
    assert ("reply to this card" in world.card("ad").text) == (answer == "Approve")


@pytest.mark.parametrize("text", ["approve it", "approve spring-ad please", "approve", "yes"])
async def test_approve_leads_where_that_is_meant(world, text):
    await world.drop("spring-ad")
    await world.say(text)
    assert (labels(world.last), world.entries()) == (["✅ Approve", "Cancel"], [])
    await world.say("approve")
    assert record(world) == [("spring-ad", "approved", "")]


async def test_a_loose_approve_does_not_answer_a_question_that_a_card_has_followed(world):
    await world.drop("ad")
    await world.say("approve")
    await world.drop("post")
    await world.say("approve")
    assert world.entries() == []


async def test_approve_is_not_offered_over_a_cap(stopped_world):
    world = stopped_world
    (world.home / "actions.toml").write_text("[caps]\nUSD = { monthly = 10 }\n")
    await world.start()
    await world.drop("ad", amount="60 USD")
    for text in ("fine by me", "ok"):
        await reply(world, "ad", text)
    await world.say("approve")
    assert not [label for label in live_buttons(world) if "Approve" in label]


async def test_an_answer_outside_the_choices_can_be_told(world):
    await world.drop("day", expects="choice", options=["Monday", "Friday"])
    await reply(world, "day", "neither, try June")
    await choose(world, "Tell the agent")
    assert record(world) == [(None, "instruction", "neither, try June")]


async def test_edits_add_up_in_one_draft_and_keep_their_marks(world):
    card = await world.drop("ad", amount="60 USD", files=POST)
    await reply(world, "ad", "40")
    first = world.last
    bold = [{"type": "bold", "offset": 0, "length": 4}]
    await reply(world, "ad", "Sale ends on Sunday, so come and see the new candles.", entities=bold)
    assert [label for label in live_buttons(world) if "Approve" in label] == [
        "✅ Approve",
        "✅ Approve 40.00 USD",
    ]
    await world.tap(first, "Approve 40")
    assert world.entries() == []

    await choose(world, "Approve 40")
    assert "**Sale** ends on Sunday" in card.text
    claim = await world.claim("ad", accept_edits=True)
    assert (str(claim.amount), (world.workspace / claim.path / "post.md").read_text()[:23]) == (
        "40.00",
        "**Sale** ends on Sunday",
    )


async def test_a_decided_card_leaves_no_button_that_cannot_act(world):
    await drop_all(world, "post")
    await world.drop("ad", amount="60 USD")
    await reply(world, "ad", "40")
    await world.say("shelve")
    which = world.last
    await reply(world, "ad", "a bit bluer")
    await world.tap("ad", "Modify")
    await world.tap("ad", "Approve")
    assert labels(which) == ["🟡 Title of post", "Cancel"]

    world.write("post", status="cancelled")
    await world.settle()
    assert live_buttons(world) == ["↩️ Undo"]


async def test_a_stop_that_replies_to_another_card_holds_the_approval_once(world):
    await drop_all(world, "ad", "pay")
    await world.tap("ad", "Shelve")
    await world.tap("pay", "Approve")
    await reply(world, "ad", "stop")
    assert world.state("pay") == "paused"
    await world.say("keep")
    assert live_buttons(world).count("Keep it approved") == 1


async def test_the_agents_version_is_not_approved_unawares_over_a_draft(world):
    await world.drop("ad", amount="60 USD")
    await reply(world, "ad", "40")
    await world.say("/pending")
    await world.say("approve")
    assert "a version of your own" in world.last.text
    tap = await world.tap("ad", "Approve")
    assert (tap.alert, "WITHOUT your edits" in tap.answer) == (True, True)


async def test_a_draft_loses_its_approve_once_it_is_over_the_cap(stopped_world):
    world = stopped_world
    (world.home / "actions.toml").write_text("[caps]\nUSD = { monthly = 150 }\n")
    await world.start()
    await world.drop("ad", amount="100 USD")
    await world.drop("post", amount="90 USD")
    await reply(world, "post", "80")
    await world.tap("ad", "Approve")
    assert not [label for label in live_buttons(world) if "Approve" in label]
