import asyncio
import shutil
from pathlib import Path

import pytest

from gatebot.demo.botapi import Person

CHECKOUT = Path(__file__).parents[2]
TOKEN = "4242:local-secret"
OWNER = Person(1001, "Owner")
STRANGER = Person(2002, "Stranger")


def need(program):
    return shutil.which(program) or pytest.skip(f"{program} is not installed")


async def until(condition):
    async with asyncio.timeout(90):
        while not (found := condition()):
            await asyncio.sleep(0.02)
    return found


async def message_with(tg, text, chat_id=OWNER.id):
    """The bot's latest message that has the text, once there is one."""
    found = await until(lambda: [m for m in tg.messages(chat_id) if m.sender is None and text in m.text])
    return found[-1]
