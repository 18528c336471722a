import shutil

from gatebot.ops.backup import back_up, restore
from gatebot.store.home import Home


async def test_a_restore_brings_both_back_and_grants_nothing_again(world, shop, trader, tmp_path):
    for side in (shop, trader):
        await side.approve("plan", topic="plan", summary=f"Plan of {side.name}")
        await side.approve("budget")
        await side.drop("open")
    back_up(Home(world.home), tmp_path / "backup")
    assert await trader.is_granted("budget")
    await world.stop()
    shutil.rmtree(world.home)
    with (tmp_path / "backup").open("rb") as file:
        restore(Home(world.home), file)
    await world.start()

    for side in (shop, trader):
        assert (await side.claim("budget")).state == "unconfirmed"
        assert f"Plan of {side.name}" in side.gate_md
        await world.tap(side.card("open"), "Approve")
        assert side.state("open") == "approved"
