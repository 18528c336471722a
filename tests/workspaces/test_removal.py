import shutil

import pytest

from gatebot.core.errors import GateError
from tests.support.world import labels
from tests.workspaces.common import add, remove


@pytest.mark.parametrize("is_running", [True, False])
async def test_remove_closes_the_cards_and_voids_the_approvals(world, shop, trader, is_running):
    await shop.approve("budget")
    await trader.approve("budget")
    await trader.drop("order")
    if not is_running:
        await world.stop()
    await remove(world, "Trader")
    if not is_running:
        await world.start()

    for packet in ("budget", "order"):
        assert "its workspace was removed" in trader.card(packet).text
        assert labels(trader.card(packet)) == []
    assert trader.decisions("budget")[0] == "approved"
    assert trader.state("budget") != "approved"
    with pytest.raises(GateError, match="No bot answered"):
        await trader.claim("budget")
    assert await shop.is_granted("budget")
    await world.say("/history")
    assert "trader/budget" in world.last.text


@pytest.mark.parametrize("is_running", [True, False])
async def test_adding_the_folder_again_revives_no_approval(world, trader, is_running):
    await trader.approve("budget")
    if not is_running:
        await world.stop()
    await remove(world, "trader")
    again = await add(world, trader.workspace)
    await world.start()

    assert not await again.is_granted("budget")
    await again.approve("order")
    assert await again.is_granted("order")


async def test_one_whose_folder_is_gone_can_be_removed(world, trader):
    await trader.drop("order")
    await world.stop()
    shutil.rmtree(trader.workspace)
    await world.start()
    await remove(world, "trader")
    assert labels(trader.card("order")) == []
    assert not trader.workspace.exists()
