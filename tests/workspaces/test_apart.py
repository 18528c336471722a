"""Nothing of one workspace can be read or claimed from another."""

import shutil

import pytest

from gatebot.core.errors import GateError
from gatebot.core.signature import is_signed
from gatebot.demo.botapi import Attachment
from tests.workspaces.common import Side, add


async def test_an_approval_is_claimed_only_in_its_own_workspace(world, shop, trader):
    await trader.drop("budget")
    await shop.approve("budget")

    assert (await trader.claim("budget")).state == "waiting"
    assert await shop.is_granted("budget")
    await world.tap(trader.card("budget"), "Approve")
    assert await trader.is_granted("budget")
    assert not await trader.is_granted("budget")


async def test_each_numbers_its_own_entries_and_is_named_under_the_signature(shop, trader):
    for side, packet in ((shop, "ad"), (trader, "budget"), (shop, "budget")):
        await side.approve(packet)

    assert [(entry["workspace"], entry["seq"]) for entry in shop.entries()] == [("shop", 1), ("shop", 2)]
    (entry,) = trader.entries()
    assert (entry["workspace"], entry["seq"]) == ("trader", 1)
    key = (trader.workspace / ".gatebot/public.key").read_text().strip()
    assert is_signed(entry, key)
    assert not is_signed(entry | {"workspace": "shop"}, key)


async def test_no_file_of_one_holds_anything_of_the_other(world, shop, trader):
    for side in (shop, trader):
        mark = f"only-{side.name}"
        await side.approve("plan", topic="plan", summary=f"{mark}-plan", agent=f"{mark}-agent")
        await side.approve("budget", title=f"{mark}-title", files={"a.txt": f"{mark}-file"})
        assert await side.is_granted("budget")
        await side.done("budget", note=f"{mark}-note")
        await world.tap(await side.drop(f"{mark}-id"), "Modify")
        sketch = Attachment(kind="document", name="sketch.txt", data=f"{mark}-attachment".encode())
        await world.say(f"{mark}-words", reply_to=world.last, attach=sketch)

    for side, other in ((shop, trader), (trader, shop)):
        seen = side.all_bytes() + str((await side.command("inbox")).as_dict()).encode()
        for kind in ("plan", "agent", "title", "file", "note", "id", "words", "attachment"):
            assert f"only-{side.name}-{kind}".encode() in seen
        assert f"only-{other.name}".encode() not in seen
        assert other.entries("budget")[0]["id"].encode() not in seen


async def test_the_same_content_in_another_is_no_duplicate(world, shop, trader):
    await world.tap(await shop.drop("ad", title="Same", files={"a.txt": "same"}), "Shelve")
    await trader.drop("post", title="Same", files={"a.txt": "same"})
    assert trader.state("post") == "waiting"


@pytest.mark.parametrize("is_running", [True, False])
async def test_a_report_that_names_the_others_approval_changes_nothing(world, shop, trader, is_running):
    for side in (shop, trader):
        await side.approve("budget")
        assert await side.is_granted("budget")
    if not is_running:
        await world.stop()
    await trader.done("budget", failed=True, approval=shop.entries()[0]["id"])
    await world.start()
    assert (shop.state("budget"), trader.state("budget")) == ("claimed", "claimed")


async def test_an_added_copy_spends_nothing(world, shop):
    await world.tap(await world.drop("budget"), "Approve")
    folder = shutil.copytree(shop.workspace, shop.workspace.with_name("copy"))
    with pytest.raises(GateError, match="No bot answered"):
        await Side(world, folder, "copy").claim("budget")

    copy = await add(world, folder)
    assert not await copy.is_granted("budget")
    assert copy.entries() == shop.entries()
    assert await shop.is_granted("budget")


@pytest.mark.parametrize("restart", [False, True])
@pytest.mark.parametrize("damage", ["missing", "packets", ".gatebot"])
@pytest.mark.parametrize("is_first", [True, False])
async def test_one_that_is_missing_or_broken_holds_up_no_other(
    world, shop, trader, is_first, damage, restart
):
    broken, sound = (shop, trader) if is_first else (trader, shop)
    await broken.approve("earlier")
    place = broken.workspace if damage == "missing" else broken.workspace / damage
    away = place.rename(world.home.with_name("away"))
    if damage != "missing":
        place.write_text("no folder")
    if restart:
        await world.start()

    await sound.approve("budget")
    assert await sound.is_granted("budget")

    place.unlink(missing_ok=True)
    away.rename(place)
    await world.wait(60)
    assert await broken.is_granted("earlier")


async def test_an_approval_outlives_the_renaming_of_its_workspace(world):
    await world.tap(await world.drop("budget"), "Approve")
    shop = await add(world, world.workspace, "shop")
    await world.stop()
    assert (await shop.command("check", "budget")).state == "approved"
    await world.start()
    assert await shop.is_granted("budget")
