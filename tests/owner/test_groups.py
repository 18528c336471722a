"""Several owners, in a group or a forum topic."""

import pytest

from tests.owner.moves import choose, drop_all, record, reply, saved, saying, send_album
from tests.support.world import OWNER, PARTNER, STRANGER, labels

GROUP, SUPERGROUP, TOPIC = -500, -1000500, 7


@pytest.fixture
def group(stopped_world):
    async def start(chat_id=GROUP, thread_id=None, bot_is_admin=False):
        world = stopped_world
        world.tg.create_group(chat_id, [OWNER, PARTNER, STRANGER], bool(thread_id), bot_is_admin)
        world.chat_id = chat_id
        await world.start(owner_ids=(OWNER.id, PARTNER.id), chat_id=chat_id, thread_id=thread_id)
        return world

    return start


async def test_the_first_answer_stands_and_is_attributed(group):
    world = await group()
    card = await world.drop("ad")
    world.tg.tap(PARTNER, card, "Approve")
    late = await world.tap(card, "Shelve")

    assert [(e["decision"], e["by"]) for e in world.entries()] == [
        ("approved", {"id": PARTNER.id, "name": "Partner"})
    ]
    assert "Approved by Partner" in card.text
    assert "is approved by Partner" in late.answer

    await world.tap(card, "Undo")
    assert world.entries()[-1]["by"]["id"] == OWNER.id


async def test_a_member_who_is_no_owner_decides_nothing_and_gets_no_reply(group):
    world = await group(bot_is_admin=True)
    card = await world.drop("ad")
    await world.tap(card, "Modify")
    prompt = world.last
    await world.tap(card, "Approve", by=STRANGER)
    for text, target in (
        ("approve", card),
        ("Use red", prompt),
        ("/pending", None),
        ("reject the rest", None),
    ):
        await world.say(text, by=STRANGER, reply_to=target)

    assert (world.entries(), world.last) == ([], prompt)


async def test_in_privacy_mode_replies_and_commands_do_everything(group):
    world = await group()
    await drop_all(world, "ad", "post")
    await world.modify("ad", "Use blue", by=PARTNER)
    await reply(world, "post", "Too long")
    await choose(world, "this reason")
    assert record(world) == [("ad", "modify", "Use blue"), ("post", "shelved", "Too long")]

    await world.say("/help@gatebot_demo_bot")
    assert "In a group, always reply" in world.last.text


async def test_owners_can_talk_to_each_other_in_front_of_an_admin_bot(group):
    world = await group(bot_is_admin=True)
    await world.drop("ad")
    await world.tap("ad", "Modify")
    prompt = world.last
    asked = await world.say("What do you think?", by=PARTNER)
    await world.say("Not sure yet", reply_to=asked)
    await world.say("Approve", reply_to=asked)
    await world.say("/status@another_bot")
    assert (world.entries(), world.last) == ([], prompt)

    await world.say("shelve ad: we agree", reply_to=asked)
    assert record(world) == [("ad", "shelved", "we agree")]


async def test_an_admin_bot_takes_the_whole_of_an_album_with_an_order(group):
    world = await group(bot_is_admin=True)
    await world.drop("ad")
    await send_album(world, 3, "modify ad: like these")
    assert len(saved(world, world.entries())) == 3


async def test_only_its_author_says_what_words_meant(group):
    world = await group()
    await world.drop("ad")
    await reply(world, "ad", "Only if it is blue")
    tap = await choose(world, "this note", by=PARTNER)

    assert world.entries() == []
    assert "for someone else" in tap.answer


async def test_an_anonymous_admin_is_told_to_tap(group):
    world = await group()
    await world.drop("ad")
    await reply(world, "ad", "approve", anonymous=True)

    assert world.entries() == []
    assert "anonymous admin" in world.last.text


async def test_everything_stays_in_the_forum_topic(group):
    world = await group(SUPERGROUP, TOPIC, bot_is_admin=True)
    await world.drop("ad", files={"copy.md": "Buy candles"})
    await world.tap("ad", "Modify")
    await world.say("Lunch?", thread_id=TOPIC + 1)
    await world.say("Use blue", thread_id=TOPIC)
    await choose(world, "this change")
    await world.say("/digest", thread_id=TOPIC)

    assert record(world) == [("ad", "modify", "Use blue")]
    assert {message.thread_id for message in world.messages} == {TOPIC}
    assert "Digest" in world.last.text


@pytest.mark.parametrize("hears_of_it", [True, False])
async def test_a_move_to_a_supergroup_is_followed_for_good(group, hears_of_it):
    world = await group()
    await world.drop("ad")
    await world.stop()
    world.tg.migrate(GROUP, SUPERGROUP)
    world.chat_id = SUPERGROUP
    world.now += 0 if hears_of_it else 2 * 24 * 3600
    await world.start()
    await world.drop("post")
    await world.start()
    await world.wait(5)

    assert [len(world.cards(packet_id)) for packet_id in ("ad", "post")] == [1, 1]
    await reply(world, "ad", "approve", by=PARTNER)
    assert record(world) == [("ad", "approved", "")]
    assert labels(world.card("ad")) == ["↩️ Undo"]


async def test_an_owner_can_ask_in_private_and_is_told_where_the_card_went(group):
    world = await group()
    await world.drop("ad")
    await world.say("/pending", chat_id=OWNER.id)
    tap = await world.tap(world.tg.messages(OWNER.id)[-1], "1")

    assert "to the chat where cards go" in tap.answer
    assert world.last is world.card("ad")


async def test_a_command_in_an_unknown_group_says_how_to_move_there_and_nothing_else(world):
    world.tg.create_group(GROUP, [OWNER, STRANGER], bot_is_admin=True)
    await world.drop("ad")
    await world.say("/pending", chat_id=GROUP)

    (answer,) = [message.text for message in world.tg.messages(GROUP) if not message.sender]
    assert f"GATEBOT_CHAT_ID={GROUP}" in answer
    assert "Title of ad" not in answer

    world.chat_id = GROUP
    await world.start(chat_id=GROUP)
    assert world.last is world.card("ad")


@pytest.mark.parametrize(("chat_id", "topic"), [(None, None), (GROUP, None), (SUPERGROUP, TOPIC)])
async def test_taps_on_a_card_that_telegram_cannot_fetch_count(stopped_world, group, chat_id, topic):
    world = stopped_world
    await (group(chat_id, topic) if chat_id else world.start())
    card = await world.drop("ad")
    world.tg.forget(card)
    assert "Approved" in (await world.tap(card, "Approve")).answer
    await world.tap(card, "Undo")
    await world.tap(card, "Modify")
    assert world.last.force_reply
    await world.say("cheaper", reply_to=world.last)
    assert world.decisions() == ["approved", "reopened", "modify"]
    assert {message.thread_id for message in world.messages} == {topic}


@pytest.mark.parametrize("topic", [9, None])
async def test_a_tap_that_names_no_topic_is_answered_in_its_messages_topic(group, topic):
    world = await group(SUPERGROUP, TOPIC, bot_is_admin=True)
    await world.say("/tell no ads", thread_id=topic)
    told = world.last
    world.tg.forget(told)
    world.tg.tap(OWNER, told, "Keep as a rule")
    # With its message gone, the response is a new one.
    world.tg.delete(told)
    await world.settle()
    assert world.last.text.startswith("📌 Kept as a rule")
    assert world.last.thread_id == topic


async def test_an_anonymous_admins_command_or_verb_is_answered(group):
    world = await group(bot_is_admin=True)
    await world.drop("ad")
    for text in ("/pause", "shelve ad", "lunch?", "/pause@another_bot"):
        await world.say(text, anonymous=True)
    assert len(saying(world, "anonymous admin")) == 2
    assert world.entries() == []


async def test_a_reply_to_a_card_in_a_former_chat_is_answered(group):
    world = await group()
    card = await world.drop("ad")
    await world.start(chat_id=None)
    await world.say("shelve", reply_to=card)
    assert world.last.text.endswith("Nothing was recorded.")


async def test_a_reply_to_a_card_from_another_topic_is_answered_there(group):
    world = await group(SUPERGROUP, TOPIC, bot_is_admin=True)
    await world.say("too dear", reply_to=await world.drop("ad"), thread_id=9)
    assert (world.last.thread_id, "What should I do" in world.last.text) == (9, True)
