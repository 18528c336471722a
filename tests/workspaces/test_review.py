"""The digest and the export, with several workspaces."""

from tests.workspaces.common import remove


async def test_each_workspace_has_its_heading_and_a_removed_one_stays_in_the_export(world, shop, trader):
    for side in (shop, trader):
        await side.approve("ad")
        await side.claim("ad")
        await side.done("ad", note=f"By {side.name}")
    await world.say("/digest")
    for name in ("shop", "trader"):
        assert f"📁 {name}\n☑️ Carried out: 1\n• Title of ad · By {name}" in world.last.text

    await remove(world, "trader")
    await world.say("/export")
    lines = world.last.attachment.data.decode().splitlines()
    assert [line.split(",")[1] for line in lines] == ["workspace", "shop", "trader"]
