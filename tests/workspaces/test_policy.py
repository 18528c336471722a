"""Caps, plans, actions and the wake command."""

from tests.workspaces.common import add, remove, set_policy

OWN_CAPS = """
[workspaces.shop.caps]
USD = { monthly = 100 }
[workspaces.Trader.caps]
USD = { monthly = 5000 }
"""


async def is_within_caps(side, packet_id, amount):
    """The owner types the answer, as a card over a cap may have no button for it."""
    await side.drop(packet_id, amount=amount, currency="USD")
    await side.world.say(f"approve {side.name}/{packet_id}")
    return side.state(packet_id) == "approved"


async def test_each_has_a_budget_and_caps_of_its_own(world, shop, trader):
    await set_policy(world, OWN_CAPS)
    assert await is_within_caps(trader, "budget", 4000)
    assert await is_within_caps(shop, "budget", 100)
    assert not await is_within_caps(shop, "more", 1)
    assert await is_within_caps(trader, "more", 1000)
    assert not await is_within_caps(trader, "too-much", 1)


async def test_shared_caps_bound_the_sum_of_those_with_none(world, shop, trader):
    blog = await add(world, shop.workspace.with_name("blog"))
    await set_policy(world, "[caps]\nUSD = {monthly = 100}\n[workspaces.trader.caps]\nUSD = {monthly = 900}")
    assert await is_within_caps(trader, "budget", 900)
    assert await is_within_caps(shop, "budget", 60)
    assert not await is_within_caps(blog, "budget", 41)
    assert await is_within_caps(blog, "less", 40)


async def test_a_reused_name_inherits_no_packet_plan_or_spending(world, shop, trader):
    await set_policy(world, OWN_CAPS)
    await trader.approve("plan", topic="plan")
    assert await is_within_caps(trader, "budget", 5000)
    await remove(world, "trader")

    new = await add(world, shop.workspace.with_name("new"), "trader")
    assert (await new.command("inbox")).plans == []
    assert not await new.is_granted("budget")
    assert await is_within_caps(new, "budget", 5000)
    assert [entry["seq"] for entry in new.entries()] == [1]


async def test_a_plan_replaces_only_that_of_its_workspace_and_agent(shop, trader):
    await shop.approve("plan", topic="plan", summary="Sell hats")
    await trader.approve("plan", topic="plan", summary="Hold cash")
    await trader.approve("night-1", topic="plan", summary="Buy gold", agent="night")
    await trader.approve("night-2", topic="plan", summary="Buy tin", agent="night")

    async def plan(side, agent):
        return (await side.command("inbox", agent=agent)).plan["text"]

    assert "Sell hats" in await plan(shop, "night")
    assert "Buy tin" in await plan(trader, "night")
    assert "Hold cash" in await plan(trader, "day")


async def test_an_action_is_offered_only_where_it_is_named(world, shop, trader):
    ran = world.home / "ran"
    command = f'command = ["sh", "-c", "echo $GATEBOT_PACKET_ID >> {ran}"]'
    await set_policy(world, f'[actions.post]\n{command}\n[actions.buy]\n{command}\nworkspaces = ["TRADER"]')

    for side, own, other in ((shop, "post", "buy"), (trader, "buy", "post")):
        assert [action["name"] for action in (await side.command("inbox")).actions] == [own]
        side.write("wrong", action=other)
        await side.approve(own, action=own)
        await world.wait(30)
        assert side.state("wrong") == "invalid"
    assert ran.read_text().split() == ["post", "buy"]


async def test_the_wake_command_is_told_which_workspace(world, shop, trader):
    woken = world.home / "woken"
    await world.start(on_decision=("sh", "-c", f'echo "$GATEBOT_WORKSPACE" >> {woken}'))
    for side in (trader, shop):
        await side.approve("budget")
        await world.wait(30)
    assert woken.read_text().split() == [str(trader.workspace), str(shop.workspace)]
