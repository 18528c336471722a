"""What the owner sees and types."""

import pytest

from gatebot.core.times import DAY
from tests.support.world import labels
from tests.workspaces.common import add, remove


@pytest.fixture
async def budgets(shop, trader):
    for side in (shop, trader):
        await side.drop("budget")


def said_since(world, count):
    return "\n".join(message.text for message in world.messages[count:])


@pytest.mark.parametrize("typed", ["trader/budget", "Trader/Budget"])
async def test_a_name_before_the_id_picks_the_workspace(world, shop, trader, budgets, typed):
    await world.say(f"approve {typed}")
    assert (shop.state("budget"), trader.state("budget")) == ("waiting", "approved")


@pytest.mark.parametrize("verb", ["approve", "shelve"])
async def test_a_bare_id_that_two_have_gets_a_choice(world, shop, trader, budgets, verb):
    await world.say(f"{verb} budget")
    assert (shop.state("budget"), trader.state("budget")) == ("waiting", "waiting")
    assert any("shop" in label for label in labels(world.last))
    (choice,) = (label for label in labels(world.last) if "trader" in label)

    await world.tap(world.last, choice)
    if verb == "approve":
        await world.tap(world.last, "Approve")
    assert (shop.decisions(), len(trader.decisions())) == ([], 1)


async def test_a_bare_id_that_one_has_is_enough(world, trader):
    await trader.drop("order")
    await world.say("approve order")
    assert trader.state("order") == "approved"


async def test_an_open_card_names_its_workspace_only_while_there_are_several(world, shop):
    await world.drop("budget")
    assert "shop" not in world.last.text
    await add(world, shop.workspace.with_name("trader"))
    assert "shop/budget" in world.last.text
    await remove(world, "trader")
    assert "shop" not in world.last.text


@pytest.mark.parametrize(
    ("command", "after_name"),
    [
        ("/pending", ": Title of budget"),
        ("/history", "/plan"),
        ("/plan", "/plan"),
        ("/status", "/bob"),
        ("/digest", ": Title of budget"),
    ],
)
async def test_lists_name_the_workspace(world, shop, trader, budgets, command, after_name):
    for side in (shop, trader):
        await side.approve("plan", topic="plan")
        await side.command("inbox", agent="bob")
    count = len(world.messages)
    await world.say(command)
    for side in (shop, trader):
        assert side.name + after_name in said_since(world, count)


async def test_a_reminder_names_the_workspace(world, budgets):
    count = len(world.messages)
    await world.live_through(DAY + 3600)
    assert "shop" in said_since(world, count)
    assert "trader" in said_since(world, count)
