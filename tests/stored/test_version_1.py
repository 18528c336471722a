"""`v1/` is a HOME and a workspace as format version 1 wrote them. It never changes, and must always open.

Its signing key was made for it, and guards nothing.
"""

import shutil
from pathlib import Path

import pytest

from gatebot.core.errors import GateError
from gatebot.daemon.startup import Record
from tests.support.world import OWNER

STORED = Path(__file__).with_name("v1")
NAMED_FOR_THEIR_STATE = ("approved", "claimed", "done", "shelved", "modify", "waiting", "invalid")
STATES = {name: name for name in NAMED_FOR_THEIR_STATE} | {"plan": "approved", "prompted": "waiting"}


@pytest.fixture
async def world(stopped_world, tmp_path):
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
    stopped_world.now += 600
    stopped_world.options["owner_ids"] = ()
    # The stored messages and taps are not on this server, so new ones must not take their numbers.
    for number in range(100):
        stopped_world.tg.taps[str(number)] = None
        stopped_world.tg.chats[OWNER.id].next_id()
    return stopped_world


async def test_until_the_bot_has_started_the_agents_commands_say_to_start_it(world):
    with pytest.raises(GateError, match="Start the bot once"):
        await world.command("check", "approved")


async def test_an_unclaimed_approval_is_claimed_once(world):
    await world.start(Record.MOVE)
    assert Path((await world.claim("approved")).path, "post.md").read_text() == "Trim the wick."
    assert (await world.claim("approved")).state == "claimed"


async def test_the_bot_opens_it_whole(world):
    (world.workspace / "decisions.json").unlink()
    shutil.rmtree(world.workspace / "packets/plan")
    (world.workspace / ".gatebot/state.json").unlink()
    await world.start(Record.MOVE)

    stored = (STORED / "workspace/decisions.json").read_text()
    assert (world.workspace / "decisions.json").read_text().startswith(stored.removesuffix("\n]\n"))
    assert {name: world.state(name) for name in STATES} == STATES | {"plan": "missing"}
    assert all(words in world.gate_md for words in ("One post a week.", "> Use blue", "> too dear"))


async def test_the_owner_goes_on_where_they_left_off(world):
    await world.start(Record.MOVE)
    await world.say("Shorter")
    await world.tap(world.last, "this change")
    await world.say("approve waiting")
    assert "only 150.00 USD left" in world.last.text

    world.tg.tap_data(OWNER, world.last, (STORED / "shelve-button.txt").read_text().strip())
    await world.settle()
    assert [(entry["seq"], entry["packet_id"], entry["decision"]) for entry in world.entries()[-2:]] == [
        (8, "prompted", "modify"),
        (9, "waiting", "shelved"),
    ]
