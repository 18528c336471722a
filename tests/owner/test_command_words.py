"""A word after a command is used, or is answered."""

import pytest

from tests.owner.moves import choose
from tests.support.world import labels
from tests.workspaces.common import add, remove, set_policy


@pytest.fixture
async def shop(world):
    return await add(world, world.workspace, "shop")


@pytest.fixture
async def trader(world, shop):
    return await add(world, world.workspace.with_name("trader"))


async def ask(world, command, **details):
    await world.say(command, **details)
    return world.last.text


async def test_paging_keeps_the_workspace(world, shop, trader):
    await shop.drop("candles")
    for number in range(9):
        trader.write(f"bond-{number}")
    await world.settle()
    assert "9 cards waiting in trader" in await ask(world, "/pending Trader")
    listed = world.last
    await world.tap(listed, "Next")
    assert "9 cards waiting in trader · page 2 of 2" in listed.text
    assert "candles" not in listed.text

    await world.say("reject the rest")
    await choose(world, "Shelve")
    first = await ask(world, "/history trader")
    history = world.last
    await world.tap(history, "Next")
    assert (first.count("Shelved"), history.text.count("Shelved")) == (8, 1)
    assert "candles" not in first + history.text

    await remove(world, "trader")
    assert "no longer in use" in (await world.tap(listed, "Previous")).answer


async def test_a_workspaces_name_narrows_each_list(world, shop, trader):
    await set_policy(world, "[caps.USD]\nmonthly = 111\n[workspaces.trader.caps.USD]\nmonthly = 222\n")
    await trader.approve("plan", topic="plan", summary="Buy bonds")
    card = await trader.drop("bonds")
    await world.say("/tell trader: sell gold")
    await world.say("/pause trader")
    for command, sign in (
        ("pending", "bonds"),
        ("history", "Approved"),
        ("rules", "sell gold"),
        ("plan", "Buy bonds"),
        ("status", "paused"),
        ("status", "222"),
        ("status", ": 1\n"),
    ):
        assert sign in await ask(world, f"/{command} trader", reply_to=card)
        assert sign not in await ask(world, f"/{command} shop")
    assert "111" in world.last.text
    assert trader.state("bonds") == "waiting"


async def test_a_word_that_is_not_used_is_answered(world, shop, trader):
    for command in ("pending", "history", "rules", "plan", "status", "resume"):
        assert "no workspace tradr" in await ask(world, f"/{command} tradr")
    assert "“tradr” is not a month" in await ask(world, "/export tradr")
    for command, words in (("digest", "last week"), ("digest", "shop"), ("help", "me")):
        await world.say(f"/{command} {words}")
        assert f"/{command} cannot be narrowed to {words}" in world.messages[-2].text


async def test_export_takes_a_workspace_beside_a_month(world, shop, trader):
    await shop.approve("candles")
    await trader.approve("bonds")
    await world.say("/export shop 2027-01")
    assert world.last.text == "🧾 1 approval for shop in 2027-01"
    assert b"candles" in world.last.attachment.data
    assert world.last.attachment.name == "approvals-2027-01.csv"


async def test_pause_and_resume_take_now_and_resume_still_needs_its_tap(world, shop, trader):
    assert "shop is paused" in await ask(world, "/pause shop now!")
    assert "Paused. Work that needs" in await ask(world, "/pause now")
    assert labels(world.last) == []
    await world.say("/resume now")
    assert "resumed" not in shop.decisions()
    await choose(world, "Resume")
    assert shop.decisions()[-1] == trader.decisions()[-1] == "resumed"

    await world.say("/pause all but shop")
    assert trader.decisions()[-1] == "paused"


async def test_end_keeps_the_list_to_its_workspace_and_page(world, shop, trader):
    await world.say("/tell shop: candles")
    for number in range(1, 11):
        await world.say(f"/tell trader: order {number}")
    await world.say("/rules trader")
    rules = world.last
    await world.tap(rules, "Next")
    await world.tap(rules, "End 9")
    assert world.last is rules
    assert "in trader · page 2 of 2\n9. trader: order 10" in rules.text
    assert labels(rules) == ["End 9", "‹ Previous"]
