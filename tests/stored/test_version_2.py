"""`v2/` is a HOME and two workspaces as format version 2 wrote them. It never changes, and must always open.

`workspace/` is named shop, and `trader/` is paused. `chat.json` holds the bot's messages. The record has the
workspaces under /srv. Its signing key was made for it, and guards nothing.
"""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from gatebot import NotApproved
from gatebot.core.call import Call
from gatebot.core.packet import Packet
from gatebot.core.times import DAY
from gatebot.store.cards import Card
from gatebot.store.database import open_store
from gatebot.store.records import Approval, EntryRow, Revision
from gatebot.store.table import ReadOnlyTable
from tests.owner.moves import choose
from tests.stored.released import check_files_are_written_again, move_from_srv
from tests.workspaces.common import Side

STORED = Path(__file__).with_name("v2")
PUSH = Call("claude", "Bash", {"command": "git push origin main"}, "/srv/app")
STATES = {
    "shop": {
        "top-up-1": "done",
        "claimed": "claimed",
        "amended": "amended",
        "question": "waiting",
        "waiting": "waiting",
        PUSH.id: "approved",
    },
    "trader": {"paused": "paused", "waiting": "waiting"},
}


@pytest.fixture
async def world(stopped_world):
    move_from_srv(stopped_world, STORED)
    return stopped_world


@pytest.fixture
def shop(world):
    return Side(world, world.workspace, "shop")


@pytest.fixture
def trader(world):
    return Side(world, world.workspace.with_name("trader"), "trader")


def states(*sides):
    return {side.name: {name: side.state(name) for name in STATES[side.name]} for side in sides}


async def test_the_agents_commands_read_it(shop, trader):
    assert states(shop, trader) == STATES


async def test_the_bot_opens_it_whole(world, shop, trader):
    await check_files_are_written_again(world, STORED, shop, trader)
    assert states(shop, trader) == STATES
    assert all(words in shop.gate_md for words in ("Never post on Sundays", "Stop the winter ads"))
    await world.say("/rules")
    assert all(words in world.last.text for words in ("Never post", "Stop the winter ads", "Top up"))


async def test_each_approval_is_claimed_once(world, shop):
    await world.start()
    claim = await shop.claim("amended", accept_edits=True)
    assert Path(claim.path, "post.md").read_text() == "Trim the wick."
    assert claim.amount == "80.00"
    assert (await shop.claim("amended", accept_edits=True)).state == "claimed"
    assert (await shop.claim("claimed")).state == "claimed"
    assert (await shop.command("claim_call", PUSH)).id == PUSH.id
    with pytest.raises(NotApproved):
        await shop.command("claim_call", PUSH)


async def test_the_pause_holds_until_the_owner_ends_it(world, trader):
    await world.start()
    assert not await trader.is_granted("paused")
    await world.say("/resume trader")
    await choose(world, "Resume")
    await world.wait(100)
    assert await trader.is_granted("paused")


async def test_the_standing_approval_goes_on(world, shop):
    await world.start()
    await shop.done("claimed")
    await world.live_through(DAY)
    await shop.drop("top-up-3", title="Top up", amount="20 USD")
    assert shop.entries("top-up-3")[0]["standing"] == shop.entries("claimed")[0]["standing"] is not None


async def test_the_owner_answers_the_stored_cards(world, shop, trader):
    await world.start()
    await world.say("approve shop/waiting")
    assert "only 130.00 USD left" in world.last.text
    await world.tap(trader.card("waiting"), "Shelve")
    await world.say("12.50", reply_to=shop.card("question"))
    assert (shop.decisions("waiting"), trader.decisions("waiting")) == ([], ["shelved"])
    assert float(shop.entries("question")[0]["answer"]) == 12.5


@pytest.mark.parametrize("stored", ["v1", "v1-more", "v2", "v3"])
async def test_every_stored_row_opens_after_the_upgrade(tmp_path, stored):
    path = Path(shutil.copy(STORED.with_name(stored) / "home/gatebot.db", tmp_path))
    async with open_store(path) as store, store.transaction() as tx:
        tables = [table for table in vars(tx).values() if isinstance(table, ReadOnlyTable)]
        rows = [row for table in tables for row in await table._where("1")]
    assert {Packet, Card, Approval, EntryRow, Revision} <= set(map(type, rows))


async def test_a_hooked_call_from_before_the_upgrade_still_ends_quietly(world, shop):
    await world.start()
    await shop.command("claim_call", PUSH)
    await world.live_through(DAY)
    assert shop.state(PUSH.id) == "expired"


async def test_a_standing_approval_that_outlived_its_undo_ends(world, shop):
    with closing(sqlite3.connect(world.home / "gatebot.db")) as record, record:
        record.execute("UPDATE approvals SET released_by = 'undo' WHERE data LIKE '%\"standing\"%'")
    await world.start()
    await world.say("/rules")
    assert "Top up" not in world.last.text
