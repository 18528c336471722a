"""All that an approval covers reaches the owner, ahead of the card."""

from pathlib import Path

from gatebot.telegram.outbound import parts

PICTURE = (Path(__file__).parents[2] / "packets/spring-ad/ad.png").read_bytes()


def attachments(world):
    return [(m.attachment.kind, m.text, bool(m.album)) for m in world.messages if m.attachment]


async def test_files_go_ahead_of_the_card_each_as_its_kind(world):
    files = {
        "a.png": PICTURE,
        "b.png": PICTURE,
        "clip.mp4": b"\0film",
        "sheet.xlsx": b"\0cells",
        "post.md": "Hi",
    }
    card = await world.drop("ad", files=files)

    assert attachments(world) == [
        ("photo", "a.png", True),
        ("photo", "b.png", True),
        ("video", "clip.mp4", True),
        ("document", "sheet.xlsx", False),
    ]
    assert "post.md\nHi\n" in card.text
    assert world.last is card
    assert [message.silent for message in world.messages] == [True] * 4 + [False]


async def test_a_refused_photo_goes_again_as_a_document(world):
    await world.drop("ad", files={"good.png": PICTURE, "odd.png": b"not a picture"})
    assert attachments(world) == [("photo", "good.png", False), ("document", "odd.png", False)]


async def test_the_card_says_which_files_could_not_be_delivered(world, monkeypatch):
    monkeypatch.setattr(parts, "MAX_UPLOAD", 100)
    world.faults.fail("sendDocument", "413", times=None)
    card = await world.drop("ad", files={"empty.bin": b"", "huge.bin": b"\0" * 101, "refused.bin": b"\0"})
    assert "not delivered: empty.bin, huge.bin, refused.bin" in card.text

    await world.tap(card, "Approve")
    assert len(world.entries()[0]["approves_files"]) == 3


async def test_long_text_is_delivered_whole(world):
    long, longer = (" ".join(f"word{n}" for n in range(count)) for count in (1000, 5000))
    card = await world.drop("ad", summary=long)
    ahead = [message.text.split("\n", 1)[1] for message in world.messages[:-1]]
    assert " ".join(ahead).split() == long.split()
    assert "in full above" in card.text

    await world.drop("essay", summary=longer)
    assert world.messages[-2].attachment.data == longer.encode("utf-8-sig")


async def test_the_owner_is_sent_the_snapshot_and_a_restart_repeats_no_file(world):
    world.faults.fail("sendMessage", "502", times=None)
    await world.drop("ad", files={"data.bin": b"\0first"})
    world.faults.clear()
    await world.start()

    assert [message.attachment.data for message in world.messages if message.attachment] == [b"\0first"]
    assert len(world.cards("ad")) == 1


async def test_a_file_that_never_gets_through_does_not_keep_its_card_back(world):
    world.faults.fail("sendDocument", "refuse", times=None)
    world.write("film", files={"film.bin": b"\0"})
    await world.settle()
    world.write("post")
    for _ in range(4):
        await world.wait(2)
    assert world.cards("post")
    assert not world.cards("film")

    await world.live_through(600, every=35)
    assert "not delivered: film.bin" in world.card("film").text


async def test_a_429_is_obeyed(world):
    world.faults.fail("sendMessage", "429", seconds=40)
    await world.drop("ad")
    await world.wait(39)
    assert world.messages == []

    await world.wait(1)
    assert world.cards("ad")


async def test_a_packet_withdrawn_before_its_card_goes_is_never_sent(world):
    world.faults.fail("sendMessage", "429", seconds=40)
    await world.drop("ad")
    await world.drop("ad", status="cancelled")
    await world.wait(40)
    assert world.messages == []
