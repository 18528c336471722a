"""Every message from an owner ends as a record, a question or a reply, whatever its kind."""

import random

import pytest
from telegram.constants import MessageType

from gatebot.telegram.inbound.reading.content import Loss, is_service_message, read_content
from gatebot.telegram.inbound.reading.rich_text import MAX_DEPTH, MAX_SIZE
from tests.owner.moves import choose, open_prompt, react, record, send_raw
from tests.support.world import STRANGER

PLACE = {"latitude": 51.5, "longitude": -0.1}
FILE = {"file_id": "gone", "file_unique_id": "gone"}
FORWARD = {"type": "hidden_user", "date": 1, "sender_user_name": "Someone"}


def paragraph(text):
    return {"type": "paragraph", "text": text}


def rich(*blocks):
    return {"rich_message": {"blocks": list(blocks)}}


def marked(text, kind, offset, length, **more):
    return {"text": text, "entities": [{"type": kind, "offset": offset, "length": length, **more}]}


def nested(depth):
    text = "deep"
    for _ in range(depth):
        text = {"type": "bold", "text": text}
    return rich(paragraph(text))


ITEMS = [{"label": "1.", "blocks": [paragraph("Blue")]}, {"label": "2.", "blocks": [paragraph("Short")]}]
CELLS = [[{"text": "Day"}, {"text": "USD"}], [{"text": "Mon"}, {"text": "5"}]]
LINK = {"type": "url", "text": "this", "url": "https://example.com"}
TASKS = [{"id": 1, "text": "Blue", "completion_date": 5}, {"id": 2, "text": "Short"}]
WORDS = [
    (rich(paragraph("Shorter, and in blue")), "Shorter, and in blue"),
    (rich({"type": "list", "items": ITEMS}), "1. Blue\n2. Short"),
    (rich({"type": "table", "cells": CELLS}), "Day | USD\nMon | 5"),
    (rich(paragraph([{"type": "strikethrough", "text": "No "}, LINK])), "~~No ~~this (https://example.com)"),
    (rich({"type": "details", "summary": "More", "blocks": [paragraph("Blue")]}), "More\nBlue"),
    (
        marked("🙂 this page!", "text_link", 3, 9, url="https://a.example"),
        "🙂 this page (https://a.example)!",
    ),
    (marked("red blue", "strikethrough", 0, 3), "~~red~~ blue"),
    (marked("Buy now\nToo loud", "blockquote", 0, 7), "“Buy now”\nToo loud"),
    (marked("Use blue", "bold", 4, 4), "Use blue"),
    ({"checklist": {"title": "Fix", "tasks": TASKS}}, "Fix\n[x] Blue\n[ ] Short"),
    ({"poll": {"question": "Colour?", "options": [{"text": "Blue"}]}}, "Poll: Colour?\n- Blue"),
    ({"location": PLACE}, "Location: 51.5, -0.1"),
    (
        {"venue": {"title": "Shop", "address": "1 Lane", "location": PLACE}},
        "Shop\n1 Lane\nLocation: 51.5, -0.1",
    ),
    ({"contact": {"first_name": "Ann", "phone_number": "+100"}}, "Contact: Ann, +100"),
    ({"text": "Use blue", "forward_origin": FORWARD}, "Forwarded: Use blue"),
    ({"text": "Use blue", "link_preview_options": 7, "story": {"id": []}}, "Use blue"),
]
FILES = ("animation", "audio", "document", "video", "video_note", "voice")
# Each kind that PTB knows, even with nothing inside, and some that it does not.
KINDS = [
    *({kind.value: {}} for kind in MessageType),
    *({kind: FILE} for kind in FILES),
    *(fields for fields, _ in WORDS),
    {"photo": [FILE]},
    {"kind_of_next_year": {"text": "approve"}},
    {"rich_message": {"blocks": 3}},
    {"text": "approve", "entities": [{}]},
    nested(MAX_DEPTH),
]
SILENT = ("new_chat_", "video_chat_", "forum_topic_", "pinned_message")


@pytest.mark.parametrize("is_reply", [False, True])
async def test_every_kind_gets_a_response_and_none_is_recorded_unasked(world, is_reply):
    card = await world.drop("ad")
    if not is_reply:
        await open_prompt(world, "ad")
    for fields in KINDS:
        if not is_service_message(fields):
            raw = await send_raw(world, card if is_reply else None, **fields)
            assert world.last.reply_to.id == raw["message_id"], fields
    assert world.entries() == []


async def test_only_what_telegram_writes_itself_is_met_with_silence(world):
    card = await world.drop("ad")
    for kind in MessageType:
        if kind.startswith(SILENT):
            await send_raw(world, **{kind.value: {}})
    assert world.last is card
    sendable = (
        *FILES,
        "text",
        "photo",
        "sticker",
        "dice",
        "game",
        "story",
        "poll",
        "checklist",
        "paid_media",
    )
    assert not any(is_service_message({kind: {}}) for kind in sendable)


async def test_the_agent_gets_the_words_of_each_kind(world):
    await world.drop("ad")
    for fields, expected in WORDS:
        await send_raw(world, await open_prompt(world, "ad"), **fields)
        assert record(world)[-1] == ("ad", "modify", expected)
        await world.tap("ad", "Reopen")


async def test_formatting_never_makes_an_order(world):
    card = await world.drop("ad")
    for fields in (
        rich(paragraph("approve")),
        marked("approve", "strikethrough", 0, 7),
        marked("approve", "blockquote", 0, 7),
        {"text": "approve", "quote": {"text": "Title", "position": 0, "is_manual": True}},
    ):
        await send_raw(world, card, **fields)
    assert world.entries() == []


async def test_an_edited_rich_message_replaces_its_words(world):
    await world.drop("ad")
    raw = await send_raw(world, await open_prompt(world, "ad"), **rich(paragraph("Use glue")))
    world.tg.push_update({"edited_message": raw | rich(paragraph("Use blue")) | {"edit_date": raw["date"]}})
    await world.settle()
    assert record(world)[-1] == ("ad", "modify", "Use blue")
    assert "glue" not in world.gate_md


async def test_a_picture_inside_a_rich_message_is_said_to_be_left_out(world):
    await world.drop("ad")
    photo = {"type": "photo", "photo": [FILE], "caption": {"text": "Like this"}}
    await send_raw(world, await open_prompt(world, "ad"), **rich(photo))
    assert record(world) == [("ad", "modify", "[photo, not included]\nLike this")]
    assert "will not get the pictures" in world.messages[-2].text


@pytest.mark.parametrize("is_manual", [True, False])
async def test_a_selected_sentence_is_passed_on_as_quoted(world, is_manual):
    card = await world.drop("ad")
    quote = {"text": "Only today!", "position": 0, "is_manual": is_manual}
    await send_raw(world, card, text="drop this sentence", quote=quote)
    await choose(world, "this change")

    (entry,) = world.entries()
    assert entry["owner_words"] == "drop this sentence"
    assert (entry.get("quoted") == "Only today!") is is_manual
    lines = [line for line in world.gate_md.splitlines() if "Only today!" in line]
    assert bool(lines) is is_manual
    assert not any(line.lstrip().startswith(">") for line in lines)


async def test_an_owners_reaction_is_told_that_it_decides_nothing(world):
    card = await world.drop("ad")
    await react(world, card, "👍", by=STRANGER)
    assert world.last is card
    await react(world, card, "👍")
    assert "a reaction is not an answer" in world.last.text
    assert world.entries() == []


def test_a_rich_message_has_limits():
    assert read_content(nested(MAX_DEPTH - 5)).text == "deep"
    assert read_content(rich(paragraph("a" * 32_768))).text == "a" * 32_768
    for message in (nested(MAX_DEPTH), rich(paragraph("a" * MAX_SIZE)), rich(*[{}] * MAX_SIZE)):
        assert read_content(message).loss is Loss.TOO_LARGE


def any_part(dice, words, depth, junk):
    if dice.random() < junk:
        return dice.choice([None, 7, {"items": 1}, {"cells": [3]}, {"location": {}}, "\ud800", {"type": []}])
    if not depth or dice.random() < 0.2:
        words.append(f"<{len(words)}>")
        return words[-1]
    parts = [any_part(dice, words, depth - 1, junk) for _ in range(dice.randint(1, 3))]
    kind = dice.choice(["bold", "strikethrough", "blockquote", "photo", "new"])
    shapes = [{name: parts} for name in ("text", "blocks", "items", "summary", "caption")]
    return {"type": kind, **dice.choice([*shapes, {"cells": [parts]}, {"label": "•", "blocks": parts}])}


@pytest.mark.parametrize("junk", [0, 0.05])
def test_a_random_rich_message_keeps_every_word_in_order_or_is_refused(junk):
    dice = random.Random(1)
    for _ in range(300):
        words = []
        content = read_content(rich(any_part(dice, words, 5, junk)))
        assert not content.is_typed
        if junk and content.loss is Loss.UNREADABLE:
            continue
        places = [content.text.encode().index(word.encode()) for word in words]
        assert places == sorted(places)
