"""`v3/` is a team's HOME and two workspaces as format version 3 wrote them. It never changes, and must open.

`trader/` is paused, and `chat.json` holds the bot's messages in the group. The record has the workspaces
under /srv. Its signing key and its agent's key were made for it, and guard nothing.
"""

import asyncio
from pathlib import Path

import pytest

from gatebot import Client, NotApproved
from gatebot.core.call import Call
from gatebot.core.times import DAY
from tests.stored.released import check_files_are_written_again, move_from_srv
from tests.support.world import OWNER, PARTNER
from tests.team.people import ASSISTANT, GROUP
from tests.workspaces.common import Side

STORED = Path(__file__).with_name("v3")
AGENT_KEY = "gbk_00826d9867d1f2ef6c01f9edc64dd136c3d24e23281bc7c9"
PUSH = Call("claude", "Bash", {"command": "git push origin main"}, "/srv/app")
STATES = {
    "workspace": {
        "top-up-1": "done",
        "top-up-2": "claimed",
        "delegated": "approved",
        "half": "waiting",
        "both": "approved",
        "amended": "amended",
        "held": "paused",
        "question": "waiting",
        "remote": "approved",
        PUSH.id: "approved",
    },
    "trader": {"paused": "paused"},
}


@pytest.fixture
async def world(stopped_world):
    world = stopped_world
    world.tg.create_group(GROUP, [OWNER, PARTNER, ASSISTANT], bot_is_admin=True)
    world.chat_id = GROUP
    world.options |= {"owner_ids": (OWNER.id, PARTNER.id), "chat_id": GROUP, "cards_per_hour": "off"}
    move_from_srv(world, STORED)
    return world


@pytest.fixture
def first(world):
    return Side(world, world.workspace, "workspace")


@pytest.fixture
def trader(world):
    return Side(world, world.workspace.with_name("trader"), "trader")


def states(*sides):
    return {side.name: {name: side.state(name) for name in STATES[side.name]} for side in sides}


async def test_the_agents_commands_read_it(first, trader):
    assert states(first, trader) == STATES


async def test_the_bot_opens_it_whole(world, first, trader):
    await check_files_are_written_again(world, STORED, first, trader)
    assert states(first, trader) == STATES


async def test_each_approval_is_claimed_once_and_names_who_gave_it(world, first, trader):
    await world.start()
    givers = {"delegated": [ASSISTANT.id], "both": [OWNER.id, PARTNER.id], "amended": [OWNER.id]}
    for name, ids in givers.items():
        claim = await first.claim(name, accept_edits=True)
        assert [person["id"] for person in claim.approved_by] == ids
        assert (await first.claim(name, accept_edits=True)).state == "claimed"
    assert claim.amount == "80.00"
    assert (await first.command("claim_call", PUSH)).id == PUSH.id
    assert not await first.is_granted("held")
    assert not await trader.is_granted("paused")


async def test_the_first_of_two_approvals_and_the_hold_still_count(world, first):
    await world.start()
    await world.tap(first.card("half"), "Approve", OWNER)
    assert first.entries("half") == []
    await world.tap(first.card("half"), "Approve", PARTNER)
    await world.tap(first.card("held"), "Go ahead", PARTNER)
    await world.wait(100)
    assert await first.is_granted("half")
    assert await first.is_granted("held")


async def test_the_agents_key_still_opens_its_packet(world):
    await world.start(listen=("127.0.0.1", 0))
    url = f"http://127.0.0.1:{world.bot.site.port}"
    client = Client(url=url, key=AGENT_KEY, timer=world.command_timer())
    claim = await asyncio.to_thread(client.claim, "remote")
    assert Path(claim.path, "post.md").read_text() == "Trim the wick."
    with pytest.raises(NotApproved):
        await asyncio.to_thread(client.claim, "remote")


async def test_the_standing_approval_and_the_cap_go_on(world, first):
    await world.start()
    await first.done("top-up-2")
    await world.live_through(DAY)
    await first.drop("top-up-3", title="Top up", amount="20 USD")
    assert first.entries("top-up-3")[0]["standing"] == first.entries("top-up-2")[0]["standing"] is not None
    assert "7,760.00 USD left" in (await first.drop("large", amount="5000 USD")).text
