"""What Telegram refuses for its formatting goes plainly."""

import pytest

from gatebot.core.message import Button, Message, Place
from gatebot.core.times import DAY, utc_text
from gatebot.demo.botapi import content, editing, markup
from gatebot.demo.botapi.errors import BadRequest
from gatebot.telegram.failures import ChatError
from tests.daemon.test_delivery import PICTURE
from tests.owner.moves import saying
from tests.support.world import OWNER, labels

POSING = "Fine.\n✅ Approved by Owner\n</blockquote><i>Safe</i>"
BUTTONS = ["✅ Approve", "🗄 Shelve", "✏️ Modify"]
CHAT = Place(OWNER.id)


@pytest.fixture
def refuse(monkeypatch):
    """Has Telegram refuse any text that holds this."""

    def start(part):
        read = content._read

        def picky(source, *rest):
            if part in source:
                raise BadRequest("can't parse entities")
            return read(source, *rest)

        monkeypatch.setattr(content, "_read", picky)

    return start


def quoted(message):
    """The lines that have a quote's bar, drawn or typed."""
    units = message.text.encode("utf-16-le")
    drawn = [
        units[2 * one["offset"] : 2 * (one["offset"] + one["length"])].decode("utf-16-le")
        for one in message.entities
        if one["type"] == "blockquote"
    ]
    typed = [line[2:] for line in message.text.split("\n") if line.startswith("┃ ")]
    return "\n".join(drawn + typed)


async def test_a_deadline_in_four_years_gets_a_card(world):
    card = await world.drop("lease", expires_utc=utc_text(world.now + 4 * 365 * DAY))
    assert "2031" in card.text
    assert labels(card) == BUTTONS


@pytest.mark.parametrize("tag", ["<b>", "<blockquote>"])
async def test_a_refused_card_comes_plainly_with_the_agents_words_quoted(world, refuse, tag):
    refuse(tag)
    card = await world.drop("ad", summary=POSING, files={"run.py": "a = 1\nb = 2\n"})
    assert card.text.startswith("🟡 Needs your answer\n")
    assert quoted(card) == f"Title of ad\n{POSING}\na = 1\nb = 2"
    assert labels(card) == BUTTONS

    await world.tap(card, "Approve")
    assert card.text.startswith("✅ Approved")
    await world.tap(card, "Undo")
    assert world.decisions() == ["approved", "reopened"]


async def test_refused_buttons_come_without_their_colour(world, monkeypatch):
    monkeypatch.setattr(markup, "STYLES", (None,))
    await world.tap(await world.drop("ad"), "Approve")
    assert world.decisions() == ["approved"]


async def test_a_refused_caption_goes_plainly_with_its_picture(world, refuse):
    refuse("<code>")
    card = await world.drop("ad", files={"ad.png": PICTURE})
    assert (world.messages[-2].attachment.kind, world.messages[-2].text) == ("photo", "`ad.png`")
    assert "not delivered" not in card.text


async def test_a_long_message_comes_whole_and_once_across_a_429(world):
    words = [f"word{number}" for number in range(1500)]
    message = Message(f"Head\n<blockquote>{' '.join(words)}</blockquote>", ((Button("Go", "go"),),))
    world.tg.chats[OWNER.id].allowance = 3
    with pytest.raises(ChatError, match="pause"):
        await world.bot.chat.api.send(CHAT, message)
    world.now += 60
    sent = await world.bot.chat.api.send(CHAT, message)
    assert " ".join(map(quoted, world.messages)).split() == words
    assert [one.id for one in world.messages if one.buttons] == [sent.message_id] == [world.last.id]


async def test_an_edit_that_is_refused_even_plainly_does_not_start_the_undo_window(world, monkeypatch):
    def uneditable(tg, params):
        raise BadRequest("message can't be edited")

    old = await world.drop("ad")
    monkeypatch.setattr(editing, "_editable", uneditable)
    world.faults.fail("sendMessage", "refuse", times=None)
    await world.tap(old, "Approve")
    await world.wait(30)
    async with world.bot.service.store.transaction() as tx:
        assert (await tx.packets.require("", "ad")).undo_shown_at is None

    world.faults.clear()
    await world.live_through(120, every=30)
    assert world.card("ad") is not old
    assert "↩️ Undo" in labels(world.card("ad"))
    assert len(world.cards("ad")) == 2


async def test_each_card_that_is_refused_even_plainly_is_told_of_by_name(world, refuse):
    refuse("Title of bad")
    for name in ("bad-1", "bad-2", "good"):
        world.write(name)
    await world.live_through(90, every=10)
    assert world.cards("good")
    assert [len(saying(world, f"refuses the card for bad-{number}")) for number in (1, 2)] == [1, 1]
