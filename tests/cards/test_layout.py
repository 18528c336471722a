"""What a card holds, and what goes ahead of it."""

import codecs
import io

import pytest
from PIL import Image

from tests.support.world import START, labels


def picture(width, height):
    data = io.BytesIO()
    Image.new("1", (width, height)).save(data, "PNG")
    return data.getvalue()


def attachments(world):
    return [message.attachment for message in world.messages if message.attachment]


def fixed_width(message):
    units = message.text.encode("utf-16-le")
    spans = [(one["offset"], one["length"]) for one in message.entities if one["type"] == "code"]
    return [units[start * 2 : (start + length) * 2].decode("utf-16-le") for start, length in spans]


async def test_a_short_draft_is_in_the_card_and_stays_through_edits_and_a_restart(world):
    card = await world.drop("post", files={"post.txt": "Trim the wick."})
    assert world.messages == [card]
    assert len(labels(card)) == 3
    assert card.text.endswith("post.txt\nTrim the wick.\npost")
    await world.start()
    for label in ("Approve", "Undo"):
        await world.tap(card, label)
        assert "Trim the wick." in card.text


async def test_a_longer_draft_goes_ahead_and_the_card_replies_to_it(world):
    card = await world.drop("post", files={"post.txt": "Trim the wick.\n" * 200})
    assert card.reply_to.text.startswith("📄 post.txt")
    assert card.reply_to.text.count("Trim the wick.") == 200
    assert card.text.endswith("1 file above")


async def test_many_formatted_drafts_keep_a_card_within_the_entity_limit(world):
    await world.drop("post", files={f"{number}.md": "**a** b " * 30 for number in range(6)})
    assert sum(message.text.count("a b") for message in world.messages) == 180
    world.check_chat()


async def test_short_fields_stay_on_the_card_beside_a_long_one(world):
    card = await world.drop("mail", to="ann@example.com", body="Café. " * 4700, subject="Spring")
    assert "to: ann@example.com\nsubject: Spring" in card.text
    [file] = attachments(world)
    assert file.name == "details.txt"
    assert file.data.startswith(codecs.BOM_UTF8)
    assert file.data.decode().count("Café.") == 4700


@pytest.mark.parametrize(
    ("size", "kinds"),
    [((1080, 1920), ["photo"]), ((1080, 8000), ["photo", "document"]), ((1080, 12000), ["document"])],
)
async def test_a_picture_that_would_be_shrunk_comes_as_the_original(world, size, kinds):
    card = await world.drop("page", files={"page.PNG": picture(*size)})
    assert [file.kind for file in attachments(world)] == kinds
    assert attachments(world)[-1].data == picture(*size)
    assert card.text.endswith("page.PNG" if card.attachment else "1 file above")


async def test_a_large_video_comes_as_a_file(world):
    await world.drop("film", files={"film.mp4": bytes(10_000_001)})
    assert [file.kind for file in attachments(world)] == ["document"]


async def test_a_command_is_in_fixed_width_before_and_after_the_answer(world):
    card = await world.drop("tidy", Command="rm -r <build>")
    assert "Command: rm -r <build>" in fixed_width(card)
    await world.tap(card, "Approve")
    assert "Command: rm -r <build>" in fixed_width(card)


async def test_times_are_for_the_readers_zone_and_have_text_for_old_apps(world):
    def times():
        return [one["unix_time"] for one in card.entities if one["type"] == "date_time"]

    card = await world.drop("ad", deadline="2027-01-05T10:00:00Z")
    assert "Answer by Tue 5 Jan, 10:00" in card.text
    assert times() == [START + 86400]
    await world.tap(card, "Approve")
    assert times() == [START]


@pytest.mark.parametrize("manifest", [{"summary": "Words."}, {"title": "spring-ad"}])
async def test_the_id_is_not_repeated_as_a_title(world, manifest):
    card = await world.drop("spring-ad", manifest)
    assert card.text.count("spring-ad") == 1
    await world.tap(card, "Approve")
    assert card.text.count("spring-ad") == 1
    assert "\n\n" not in card.text


async def test_a_revision_shows_the_new_draft_after_what_changed(world):
    await world.drop("ad", files={"text.md": "text 1"})
    await world.tap("ad", "Approve")
    card = await world.drop("ad", files={"text.md": "text 2"})
    changes, _, draft = card.text.partition("📄 text.md\n")
    assert "text 1" in changes
    assert draft == "text 2\nad"
