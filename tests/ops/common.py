import json
import shutil
from pathlib import Path

import pytest

from tests.support.process import until
from tests.support.world import OWNER

CHECKOUT = Path(__file__).parents[2]


def need(program):
    return shutil.which(program) or pytest.skip(f"{program} is not installed")


async def message_with(tg, text, chat_id=OWNER.id):
    """The bot's latest message that has the text, once there is one."""
    found = await until(lambda: [m for m in tg.messages(chat_id) if m.sender is None and text in m.text])
    return found[-1]


async def card_of(tg, title):
    """The open card with that title, once there is one."""

    def is_open(message):
        return title in message.text and any("Approve" in key.text for row in message.buttons for key in row)

    return (await until(lambda: list(filter(is_open, tg.messages(OWNER.id)))))[-1]


async def decisions(workspace, count):
    """Each entry's packet and decision, once there are that many."""

    def read():
        path = workspace / "decisions.json"
        entries = json.loads(path.read_text()) if path.exists() else []
        return len(entries) >= count and [(entry["packet_id"], entry["decision"]) for entry in entries]

    return await until(read)
