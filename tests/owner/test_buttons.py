"""The buttons on a card."""

from gatebot.core.times import DAY, HOUR
from tests.owner.moves import choose, record, reply, saying
from tests.support.world import OWNER, labels

OPEN_BUTTONS = ["✅ Approve", "🗄 Shelve", "✏️ Modify"]


async def test_shelve_is_recorded_at_once_and_replies_add_reasons(world):
    card = await world.drop("ad")
    await world.tap(card, "Shelve")
    assert labels(card) == ["↩️ Reopen"]
    assert "Reply to this card" in card.text

    await reply(world, "ad", "Too dear")
    await world.say("And too late", reply_to=world.last)
    assert record(world) == [("ad", "shelved", words) for words in ("", "Too dear", "And too late")]
    assert "💬 Too dear\n💬 And too late" in card.text


async def test_modify_records_nothing_until_the_reply_and_then_its_exact_words(world):
    card = await world.drop("ad")
    await world.tap(card, "Modify")
    assert "Title of ad" in world.last.text
    assert (world.entries(), labels(card)) == ([], [*OPEN_BUTTONS, "Cancel"])

    words = "Use <b>blue</b> & 50% less\n\n  “text” 🙂"
    await world.say(words, reply_to=world.last)
    assert record(world) == [("ad", "modify", words)]
    assert world.last.text == "✏️ Sent back for changes: ad"
    assert words in card.text


async def test_undo_and_reopen_let_the_owner_answer_afresh(world):
    card = await world.drop("ad")
    for answer, take_back in (("Approve", "Undo"), ("Shelve", "Reopen")):
        await world.tap(card, answer)
        await world.tap(card, take_back)
        assert (labels(card), world.state("ad")) == (OPEN_BUTTONS, "waiting")
    await world.modify("ad", "Use blue")
    await world.tap(card, "Reopen")

    assert world.decisions() == ["approved", "reopened", "shelved", "reopened", "modify", "reopened"]
    assert "Use blue" not in world.gate_md


async def test_undo_loses_to_a_claim_and_says_so(world):
    card = await world.drop("ad")
    await world.tap(card, "Approve")
    undo = card.buttons[0][0].data
    await world.claim("ad")
    tap = world.tg.tap_data(OWNER, card, undo)
    await world.settle()

    assert world.decisions() == ["approved"]
    assert tap.alert
    assert "has started. It is too late" in tap.answer


async def test_a_double_tap_is_told_that_the_first_stands(world):
    card = await world.drop("ad")
    world.tg.tap(OWNER, card, "Approve")
    second = await world.tap(card, "Approve")

    assert world.decisions() == ["approved"]
    assert second.answer == "No change: ad is approved by Owner."


async def test_an_undo_that_is_repeated_is_confirmed(world):
    card = await world.drop("ad")
    await world.tap(card, "Approve")
    world.tg.tap(OWNER, card, "Undo")
    tap = await world.tap(card, "Undo")
    await world.say("undo ad")

    assert world.decisions() == ["approved", "reopened"]
    assert [tap.answer, saying(world, "taken back")[0].text] == ["↩️ Approval taken back: ad"] * 2


async def test_a_tap_from_before_an_undo_does_not_approve_again(world):
    card = await world.drop("ad")
    stale = card.buttons[0][0].data
    await world.tap(card, "Approve")
    await world.tap(card, "Undo")
    tap = world.tg.tap_data(OWNER, card, stale)
    await world.settle()

    assert world.decisions() == ["approved", "reopened"]
    assert "is waiting for an answer" in tap.answer


async def test_a_tap_after_the_deadline_approves_nothing(world):
    card = await world.drop("ad", deadline="2027-01-04T10:01:00Z")
    world.now += 61
    tap = await world.tap(card, "Approve")

    assert world.decisions() == ["expired"]
    assert "has expired" in tap.answer
    assert card.buttons == []


async def test_reopen_is_refused_past_the_deadline(world):
    card = await world.drop("ad", deadline="2027-01-04T11:00:00Z")
    await world.tap(card, "Shelve")
    await world.live_through(2 * HOUR)
    tap = await world.tap(card, "Reopen")

    assert world.decisions() == ["shelved"]
    assert "the deadline has passed (11:00)" in tap.answer


async def test_options_take_the_place_of_approve(world):
    card = await world.drop("ad", options=["Red", "Shelve"])
    assert labels(card) == ["✅ 1. Red", "✅ 2. Shelve", "🗄 Shelve", "✏️ Modify"]
    await world.tap(card, "1. Red")

    assert [(entry["decision"], entry["choice"]) for entry in world.entries()] == [("approved", "Red")]
    assert "Chosen:\nRed" in card.text


async def test_a_typed_approval_never_picks_an_option(world):
    await world.drop("ad", options=["Red", "Blue"])
    await reply(world, "ad", "approve")
    assert world.entries() == []
    assert labels(world.last) == ["✅ Approve: 1. Red", "✅ Approve: 2. Blue", "Cancel"]

    await reply(world, "ad", "the second, from Friday")
    await choose(world, "2. Blue")
    assert [(e["choice"], e["owner_words"]) for e in world.entries()] == [("Blue", "the second, from Friday")]


async def test_try_again_keeps_the_choice_but_reopening_a_lapsed_approval_does_not(world):
    await world.drop("ad", options=["Red", "Blue"], valid_for="1d")
    await world.tap("ad", "Blue")
    await world.claim("ad")
    await world.settle()
    await world.live_through(3 * HOUR)
    assert "did this happen?" in world.last.text
    await world.tap("ad", "Try again")
    await world.live_through(DAY, every=DAY)
    await world.tap("ad", "Reopen")

    assert [(entry["decision"], entry["choice"]) for entry in world.entries()] == [
        ("approved", "Blue"),
        ("approved", "Blue"),
        ("expired", None),
        ("reopened", None),
    ]


async def test_a_button_that_means_nothing_gets_an_explanation(world):
    card = await world.drop("ad")
    taps = [
        world.tg.tap_data(OWNER, card, data) for data in ("x", "approve:nope:1:", "yes:nope:0:", "show::0:")
    ]
    await world.settle()

    assert world.entries() == []
    assert all("no longer in use" in tap.answer for tap in taps)
