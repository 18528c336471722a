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
