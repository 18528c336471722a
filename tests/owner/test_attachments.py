"""Photos, documents and voice notes from the owner."""

import pytest

from gatebot.demo.botapi.model import Attachment
from tests.owner.moves import PHOTO, choose, edit, record, reply, saved, saying, send_album
from tests.support.world import labels

TOO_LARGE = Attachment("document", "film.mov", bytes(21 * 2**20))
PICTURES = [b"picture 0", b"picture 1", b"picture 2"]


@pytest.mark.parametrize(
    ("file", "name"),
    [
        (PHOTO, "photo.jpg"),
        (Attachment("voice", "voice", b"spoken"), "voice.ogg"),
        (Attachment("document", "../My brief.pdf", b"%PDF"), "My-brief.pdf"),
    ],
)
async def test_a_file_alone_is_a_change_request(world, file, name):
    card = await world.drop("ad")
    await world.tap(card, "Modify")
    await world.say(attach=file, reply_to=world.last)

    (entry,) = world.entries()
    (path,) = entry["owner_files"]
    assert (entry["decision"], saved(world, [entry])) == ("modify", [file.data])
    assert path.startswith(".gatebot/replies/")
    assert path.endswith(f"/{name}")
    assert path in world.gate_md
    assert "📎 1 file for the agent" in card.text


async def test_a_caption_can_give_the_answer(world):
    await world.drop("ad")
    await world.say("modify ad: like this", attach=PHOTO)
    assert record(world) == [("ad", "modify", "like this")]
    assert saved(world, world.entries()) == [PHOTO.data]


@pytest.mark.parametrize("file", [PHOTO, TOO_LARGE])
async def test_approve_as_a_caption_is_a_hedge(world, file):
    await world.drop("ad")
    await reply(world, "ad", "approve", attach=file)
    assert world.entries() == []
    assert "Cancel" in labels(world.last)


async def test_a_file_that_cannot_be_fetched_is_reported_and_its_caption_kept(world):
    await world.drop("ad")
    await reply(world, "ad", "modify: like this", attach=TOO_LARGE)
    assert record(world) == [("ad", "modify", "like this")]
    assert saying(world, "could not save that file")


async def test_a_sticker_is_told_what_would_work(world):
    await world.drop("ad")
    await world.tap("ad", "Modify")
    await world.say(attach=Attachment("sticker", "thumb.webp", b"up"), reply_to=world.last)
    assert world.entries() == []
    assert "I can take text" in world.last.text


@pytest.mark.parametrize("as_reply", [True, False])
async def test_an_album_answers_a_prompt_with_one_confirmation(world, as_reply):
    card = await world.drop("ad")
    await world.tap(card, "Modify")
    prompt = world.last
    await send_album(world, 3, "Like these", prompt if as_reply else None)
    if not as_reply:
        await choose(world, "this change")

    assert saved(world, world.entries()) == PICTURES
    assert world.messages[-2] is card
    assert "💬 Like these\n📎 3 files" in card.text


async def test_an_album_raises_one_question_and_keeps_its_files_when_the_caption_is_edited(world):
    card = await world.drop("ad")
    first, *_ = await send_album(world, 3, "Like thes", card)
    assert len(saying(world, "What should I do")) == 1
    await edit(world, first, "Like these")
    await choose(world, "this change")
    await edit(world, first, "Like all these")

    assert [(entry["owner_words"], saved(world, [entry])) for entry in world.entries()] == [
        ("Like these", PICTURES),
        ("Like all these", PICTURES),
    ]


async def test_a_slow_file_does_not_answer_a_prompt_that_came_after_it(world):
    await world.drop("ad")
    world.faults.fail("getFile", "502", times=None)
    await world.say("For another day", attach=PHOTO)
    await world.wait(60)
    await world.tap("ad", "Modify")
    world.faults.clear()
    await world.settle()

    assert world.entries() == []
    assert "What should I do with your words?" in world.last.text
