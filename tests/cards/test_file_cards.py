"""A card with one file is that file, in every state."""

from pathlib import Path

import pytest

from gatebot.core.times import HOUR
from tests.owner.moves import choose, reply
from tests.support.world import OWNER, labels

PICTURE = (Path(__file__).parents[2] / "packets/spring-ad/ad.png").read_bytes()
AD = {"ad.png": PICTURE}


@pytest.mark.parametrize(
    ("name", "data", "kind"),
    [("a.png", PICTURE, "photo"), ("a.mp4", b"\0film", "video"), ("a.pdf", b"%PDF\0", "document")],
    ids=["photo", "video", "document"],
)
async def test_it_is_one_message_that_rings_and_names_its_id_once(world, name, data, kind):
    card = await world.drop("spring", {"title": "Run it", "amount": "60 USD"}, {name: data, "copy.txt": "Hi"})
    assert world.messages == [card]
    assert (card.attachment.kind, card.attachment.data, card.silent) == (kind, data, False)
    assert labels(card) == ["✅ Approve", "🗄 Shelve", "✏️ Modify"]
    assert (card.text.count("spring"), "60.00 USD" in card.text, "copy.txt\nHi" in card.text) == (
        1,
        True,
        True,
    )


async def test_twelve_posts_and_a_notice_are_thirteen_messages_and_one_upload(world):
    for number in range(12):
        await world.drop(f"post-{number}", files=AD, summary=f"Post {'x' * number}")
    await world.command("notify", "All quiet")
    await world.settle()
    assert (len(world.messages), world.tg.files.uploads) == (13, 1)
    assert "notice-" not in world.last.text


async def test_it_is_held_and_then_done_with_a_long_note_in_one_reply(world):
    card = await world.drop("ad", files=AD, summary="Spring is here. " * 30)
    await world.tap(card, "Approve")
    await reply(world, "ad", "espera")
    assert card.text.startswith("⏸ On hold")
    await choose(world, "Keep it approved")
    await world.start()
    await world.claim("ad")
    await world.done("ad", note="Posted. " * 85)
    await world.settle()

    assert card.text.startswith("✔️ Done")
    assert (world.last.reply_to, world.last.silent) == (card, True)
    assert world.last.text.startswith("The agent says:")
    assert (card.text + world.last.text).count("Posted.") == 85


async def test_the_reply_goes_once_the_card_has_room_again(world):
    card = await world.drop("ad", files=AD | {"copy.txt": "Old words"})
    await world.tap(card, "Modify")
    await world.tap(card, "Edit the text")
    await world.say("New words. " * 150, reply_to=world.last)
    await choose(world, "Approve my text")
    [overflow] = [message for message in world.messages if "Your text for copy.txt" in message.text]
    assert overflow.text.count("New words.") == 150

    await world.tap(card, "Undo")
    assert overflow not in world.messages
    assert "Old words" in card.text


async def test_it_is_revised_moved_and_sent_again_without_another_upload(world):
    first = await world.drop("ad", files=AD, amount="10 USD")
    second = await world.drop("ad", amount="20 USD")
    assert (first.buttons, first.text.startswith("🔁 Replaced")) == ([], True)
    await world.say("/pending")
    await choose(world, "1")
    third = world.card("ad")
    assert (second.buttons, second.text[0]) == ([], "↓")
    await world.tap(third, "Approve")
    await world.claim("ad")
    await world.live_through(3 * HOUR)

    assert world.card("ad").text.startswith("❓ Unconfirmed")
    assert [card.attachment.data for card in (second, third, world.card("ad"))] == [PICTURE] * 3
    assert world.tg.files.uploads == 1


async def test_with_a_long_text_the_file_comes_first_and_the_card_replies_to_it(world):
    card = await world.drop("ad", files=AD, summary="Spring is here. " * 60)
    assert world.messages == [card.reply_to, card]
    assert card.reply_to.attachment.data == PICTURE


async def test_a_copy_whose_reply_was_lost_is_kept_up_to_date_once_tapped(world):
    world.faults.fail("sendPhoto", "drop")
    await world.drop("ad", files=AD)
    await world.wait(5)
    lost, known = world.messages
    world.tg.tap(OWNER, lost, "Approve")
    await world.settle()
    assert [labels(copy) for copy in world.messages] == [["↩️ Undo"]] * 2
    assert known.text == lost.text


async def test_a_file_that_telegram_has_forgotten_is_uploaded_again(world):
    await world.drop("one", files=AD)
    async with world.bot.service.store.transaction() as tx:
        await tx.uploads._sql("UPDATE uploads SET data = json_set(data, '$.file_id', 'unknown')")
    card = await world.drop("two", files=AD, summary="Again")
    world.tg.violations.clear()
    assert (card.attachment.data, world.tg.files.uploads) == (PICTURE, 2)


async def test_a_repeat_is_not_called_a_revision(world):
    await world.command("submit", "rent", {"title": "Pay the rent"})
    await world.settle()
    await world.tap("rent", "Approve")
    await world.claim("rent")
    await world.done("rent")
    await world.command("submit", "rent", {"title": "Pay the rent"}, again=True)
    await world.settle()
    text = world.card("rent").text
    assert "asked again" in text
    assert "evision" not in text
    assert "asked_again" not in text


async def test_a_diff_field_is_marked_as_a_diff(world):
    card = await world.drop("fix", diff="-old\n+new")
    assert [one["language"] for one in card.entities if one["type"] == "pre"] == ["diff"]
