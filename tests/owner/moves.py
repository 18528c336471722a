"""What an owner can do beyond `World`'s own moves, and short ways to read the result."""

from datetime import datetime

from gatebot.core.times import HOUR
from gatebot.demo.botapi.model import Attachment
from tests.support.world import OWNER

PHOTO = Attachment("photo", "sketch.jpg", b"a sketch")


def record(world):
    return [(entry["packet_id"], entry["decision"], entry["owner_words"]) for entry in world.entries()]


def saying(world, text):
    """The bot's messages that hold this text."""
    return [message for message in world.messages if text in message.text]


async def drop_all(world, *packet_ids):
    for packet_id in packet_ids:
        await world.drop(packet_id)


async def reply(world, packet_id, text, **details):
    return await world.say(text, reply_to=world.card(packet_id), **details)


async def choose(world, label, by=OWNER):
    """Taps a button on the bot's last message."""
    return await world.tap(world.last, label, by)


async def edit(world, message, text):
    world.now += 1
    world.tg.edit(message, text)
    await world.settle()


def push(world, reply_to=None, by=OWNER, **fields):
    """Queues a message with these fields, as the Bot API writes them, and returns it whole."""
    world.now += 1
    message = world.tg.chats[world.chat_id].post(world.tg.now(), None, reply_to, sender=by)
    raw = {name: value for name, value in world.tg.wire.message(message).items() if name != "text"} | fields
    world.tg.push_update({"message": raw})
    return raw


async def send_raw(world, reply_to=None, **fields):
    raw = push(world, reply_to, **fields)
    await world.settle()
    return raw


async def react(world, message, emoji, by=OWNER):
    world.now += 1
    reaction = {
        "chat": {"id": message.chat_id, "type": "private"},
        "message_id": message.id,
        "user": {"id": by.id, "is_bot": False, "first_name": by.name},
        "date": world.tg.now(),
        "old_reaction": [],
        "new_reaction": [{"type": "emoji", "emoji": emoji}],
    }
    world.tg.push_update({"message_reaction": reaction})
    await world.settle()


async def open_prompt(world, packet_id):
    await world.tap(packet_id, "Modify")
    return world.last


async def send_album(world, count, caption="", reply_to=None):
    world.now += 1
    chat = world.tg.chats[world.chat_id]
    album, messages = f"album-{chat.last_id}", []
    for number in range(count):
        photo = Attachment("photo", f"{number}.jpg", b"picture %d" % number)
        text = caption if number == 0 else ""
        messages.append(
            chat.post(world.tg.now(), None, reply_to, sender=OWNER, attachment=photo, album=album, text=text)
        )
        world.tg.updates.offer("message", world.tg.wire.message(messages[-1]))
    await world.settle()
    return messages


def saved(world, entries):
    return [(world.workspace / path).read_bytes() for entry in entries for path in entry["owner_files"]]


def moment(local, zone):
    return datetime.fromisoformat(local).replace(tzinfo=zone).timestamp()


async def live_until(world, local):
    """To a time on the owner's clock, with the bot up on every day between."""
    await world.live_through(moment(local, world.options["timezone"]) - world.now, every=20 * HOUR)
