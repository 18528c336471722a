"""`v1-more/` is what the released version left when it was stopped in the middle of things. It never changes.

Each packet is named for where it stood, and `chat.json` holds the bot's messages. The backup was made
when only `plan`, `unclaimed` and `undone` were approved. The signing key guards nothing.
"""

import json
import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from gatebot.demo.botapi.model import Button, Message
from gatebot.workspace.state import read_state

STORED = Path(__file__).with_name("v1-more")
STATES = {
    "plan": "approved",
    "unclaimed": "approved",
    "claimed": "claimed",
    "claimed-meanwhile": "claimed",
    "done-meanwhile": "done",
    "failed-meanwhile": "failed",
    "no-ticket": "unconfirmed",
    "unconfirmed": "unconfirmed",
    "attached": "modify",
    "prompted": "waiting",
    "queued": "waiting",
    "undone": "waiting",
    "waiting": "waiting",
}


def lay_out(world):
    shutil.copytree(STORED / "home", world.home, dirs_exist_ok=True)
    shutil.copytree(STORED / "workspace", world.workspace, dirs_exist_ok=True)
    restore_chat(world, STORED)
    # Attachments are pruned by age, and git keeps no times.
    for folder in (world.home / "replies").iterdir():
        os.utime(folder, (world.now, world.now))


def move_from_srv(world, folder):
    """For a stored record that has its workspaces under /srv."""
    root = world.workspace.parent
    shutil.copytree(folder, root, dirs_exist_ok=True)
    with closing(sqlite3.connect(world.home / "gatebot.db")) as record, record:
        for table in ("meta", "workspaces"):
            record.execute(f"UPDATE {table} SET data = replace(data, '/srv', ?)", (str(root),))
    restore_chat(world, folder)


async def check_files_are_written_again(world, folder, *sides):
    """Starts the bot without its files. The record alone must give the stored decisions.json."""
    for side in sides:
        for path in ("decisions.json", "GATE.md", ".gatebot/state.json"):
            (side.workspace / path).unlink()
    await world.start()
    for side in sides:
        stored = folder / side.workspace.name / "decisions.json"
        assert (side.workspace / "decisions.json").read_bytes() == stored.read_bytes()


def restore_chat(world, folder):
    stored, chat = json.loads((folder / "chat.json").read_bytes()), world.tg.chats[world.chat_id]
    world.now = stored["stopped_at"] + 1
    for fields in stored["messages"]:
        buttons = [[Button(*button) for button in row] for row in fields.pop("buttons")]
        chat.history[fields["id"]] = Message(chat_id=world.chat_id, buttons=buttons, **fields)
    # New messages and taps must not take the numbers of those that the record has seen.
    chat.last_id = 100
    world.tg.taps.update(dict.fromkeys(map(str, range(100))))


def recorded_states(world):
    """The bot's own word, with nothing that a command would add from the folder."""
    published = read_state(world.folder)
    return {name: published.packet(name).state for name in STATES}


def keeps_every_entry(world):
    stored = (STORED / "workspace/decisions.json").read_bytes().removesuffix(b"\n]\n")
    return (world.workspace / "decisions.json").read_bytes().startswith(stored)
