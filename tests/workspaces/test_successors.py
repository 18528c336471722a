"""A workspace that is added again keeps what held it back, and nothing that let it act."""

import io
import shutil

import pytest

from gatebot.ops.backup import restore
from gatebot.store.home import Home
from tests.support.backups import back_up, go_back_to
from tests.workspaces.common import add, remove, set_policy

OWN_CAPS = "[workspaces.trader.caps]\nUSD.monthly = 100\n[workspaces.ads.caps]\nUSD.monthly = 100\n"
SHARED_CAPS = "caps.USD.monthly = 100\n"


async def spend_and_pause(world, trader):
    await trader.approve("first", amount="60 USD")
    assert await trader.is_granted("first")
    await trader.done("first")
    await world.say("/tell trader: never sell")
    await world.tap(world.last, "Keep as a rule")
    await world.say("/pause trader")


async def restore_over_the_record(world, backup):
    await world.stop()
    restore(Home(world.home), io.BytesIO(backup))
    await world.start()


async def assert_held_back(side):
    assert "40.00 USD left" in (await side.drop("second", amount="5 USD")).text
    inbox = await side.command("inbox")
    assert inbox.paused
    assert [rule["owner_words"] for rule in inbox.rules] == ["never sell"]
    assert (inbox.to_do, inbox.owner_instructions) == ([], [])


@pytest.mark.parametrize(("caps", "name"), [(OWN_CAPS, "trader"), (OWN_CAPS, "ads"), (SHARED_CAPS, "ads")])
async def test_removed_moved_and_added_again(world, trader, caps, name):
    await set_policy(world, caps)
    await spend_and_pause(world, trader)
    side = trader
    for place in ("moved", "moved-again"):
        await remove(world, side.name)
        side = await add(world, side.workspace.rename(side.workspace.with_name(place)), name)
    await assert_held_back(side)


@pytest.mark.parametrize("caps", [OWN_CAPS, SHARED_CAPS])
async def test_added_again_after_a_restore(world, shop, caps):
    await set_policy(world, caps)
    backup = back_up(world)
    trader = await add(world, world.workspace.with_name("trader"))
    await spend_and_pause(world, trader)
    await go_back_to(world, backup)
    await assert_held_back(await add(world, trader.workspace))


async def test_moved_since_the_backup_that_is_restored(world, trader):
    await set_policy(world, OWN_CAPS)
    await trader.approve("early", amount="10 USD")
    backup = back_up(world)
    assert await trader.is_granted("early")
    await trader.approve("late", amount="50 USD")
    await world.stop()
    moved = trader.workspace.rename(trader.workspace.with_name("moved"))
    await go_back_to(world, backup)
    await remove(world, "trader")
    again = await add(world, moved, "trader")
    assert "40.00 USD left" in (await again.drop("next", amount="5 USD")).text
    assert not await again.is_granted("early")
    assert not await again.is_granted("late")


async def test_a_copy_of_a_served_workspace_counts_nothing_twice(world, trader):
    await set_policy(world, SHARED_CAPS)
    await trader.approve("first", amount="60 USD")
    copy = await add(world, shutil.copytree(trader.workspace, trader.workspace.with_name("copy")))
    assert "40.00 USD left" in (await copy.drop("second", amount="5 USD")).text
    assert await trader.is_granted("first")


async def test_an_old_resumption_does_not_end_a_pause_of_all(world, shop):
    backup = back_up(world)
    trader = await add(world, world.workspace.with_name("trader"))
    await world.say("/pause trader")
    await world.say("/resume trader")
    await world.tap(world.last, "Resume")
    await go_back_to(world, backup)
    await world.say("/pause")
    assert (await (await add(world, trader.workspace)).command("inbox")).paused


@pytest.mark.parametrize("is_added_first", [False, True])
async def test_rules_and_overspending_survive_a_restore_with_a_move(world, trader, is_added_first):
    await set_policy(world, OWN_CAPS)
    await world.say("/tell trader: never sell")
    await world.tap(world.last, "Keep as a rule")
    await trader.approve("first", amount="10 USD")
    backup = back_up(world)
    assert await trader.is_granted("first")
    await trader.done("first", spent="60")
    await world.say("/pause trader")
    await world.stop()
    moved = trader.workspace.rename(trader.workspace.with_name("moved"))
    await go_back_to(world, backup)
    if not is_added_first:
        await remove(world, "trader")
    again = await add(world, moved, "ads")
    if is_added_first:
        await remove(world, "trader")
    await assert_held_back(again)


async def test_what_was_shelved_is_not_asked_again(world, trader):
    await trader.drop("bet")
    await world.say("shelve bet: never")
    await remove(world, "trader")
    again = await add(world, trader.workspace)
    status = await again.command("check", "bet")
    assert (status.state, status.owner_words, len(again.cards("bet"))) == ("shelved", "never", 1)
    await world.say("reopen bet")
    await world.tap(again.card("bet"), "Approve")
    assert await again.is_granted("bet")


@pytest.mark.parametrize("is_moved", [False, True])
async def test_a_restore_over_a_sound_record_keeps_a_workspace_added_since(world, shop, is_moved):
    await set_policy(world, SHARED_CAPS)
    backup = back_up(world)
    trader = await add(world, world.workspace.with_name("trader"))
    await spend_and_pause(world, trader)
    if is_moved:
        await remove(world, "trader")
        trader = await add(world, trader.workspace.rename(trader.workspace.with_name("moved")), "trader")
    await restore_over_the_record(world, backup)
    assert "40.00 USD left" in (await shop.drop("ad", amount="85 USD")).text
    await assert_held_back(trader)


async def test_overspending_under_an_earlier_approval_survives_two_restores(world, trader):
    await set_policy(world, SHARED_CAPS)
    backup = back_up(world)
    await trader.approve("ad", amount="10 USD")
    assert await trader.is_granted("ad")
    await trader.done("ad", spent="60")
    await trader.command("submit", "ad", {}, again=True)
    await world.settle()
    for name in ("first", "second"):
        await go_back_to(world, backup)
        assert "40.00 USD left" in (await trader.drop(name, amount="5 USD")).text


@pytest.mark.parametrize("is_in_backup", [False, True])
async def test_added_again_between_a_backup_and_its_restore(world, shop, is_in_backup):
    await set_policy(world, SHARED_CAPS)
    backup = back_up(world)
    trader = await add(world, world.workspace.with_name("trader"))
    if is_in_backup:
        backup = back_up(world)
    await spend_and_pause(world, trader)
    await remove(world, "trader")
    trader = await add(world, trader.workspace)
    entries = trader.entries()
    await restore_over_the_record(world, backup)
    assert trader.entries() == entries
    assert not await trader.is_granted("first")
    await assert_held_back(trader)


async def test_added_removed_and_added_while_the_bot_is_stopped(world, trader):
    await set_policy(world, SHARED_CAPS)
    await spend_and_pause(world, trader)
    await world.stop()
    for _ in range(2):
        await remove(world, "trader")
        trader = await add(world, trader.workspace)
    await world.start()
    await assert_held_back(trader)


@pytest.mark.parametrize("name", ["trader", "ads"])
async def test_overspending_survives_a_move_and_then_a_restore(world, trader, name):
    await set_policy(world, SHARED_CAPS)
    backup = back_up(world)
    await trader.approve("ad", amount="10 USD")
    assert await trader.is_granted("ad")
    await trader.done("ad", spent="60")
    await remove(world, "trader")
    moved = await add(world, trader.workspace.rename(trader.workspace.with_name("moved")), name)
    await restore_over_the_record(world, backup)
    assert "40.00 USD left" in (await moved.drop("next", amount="5 USD")).text


@pytest.mark.parametrize("is_in_backup", [False, True])
@pytest.mark.parametrize("caps", [OWN_CAPS.partition("[workspaces.ads")[0], SHARED_CAPS])
async def test_a_restore_counts_what_two_folders_spent_under_one_name(world, shop, caps, is_in_backup):
    backup = back_up(world)
    first = await add(world, world.workspace.with_name("trader"))
    await set_policy(world, caps)
    if is_in_backup:
        backup = back_up(world)
    await first.approve("ad", amount="10 USD")
    assert await first.is_granted("ad")
    await first.done("ad", spent="25")
    await remove(world, "trader")
    second = await add(world, world.workspace.with_name("other"), "trader")
    await second.approve("post", amount="35 USD")
    assert await second.is_granted("post")
    await world.say("/pause trader")
    entries = first.entries(), second.entries()
    for name in ("next", "last"):
        await restore_over_the_record(world, backup)
        assert "40.00 USD left" in (await second.drop(name, amount="5 USD")).text
        assert (await second.command("inbox")).paused
        assert not await second.is_granted("post")
        for side, before in zip((first, second), entries, strict=True):
            assert side.entries()[: len(before)] == before
    assert not (await first.command("check", "ad")).served


async def test_a_restore_keeps_the_names_that_the_rules_go_by(world, shop):
    one = await add(world, world.workspace.with_name("one"), "test")
    two = await add(world, world.workspace.with_name("two"), "live")
    backup = back_up(world)
    for side in (one, two):
        await world.tap(await side.drop("early"), "Shelve")
        await remove(world, side.name)
    one, two = await add(world, one.workspace, "live"), await add(world, two.workspace, "test")
    await set_policy(world, "[workspaces.live.caps]\nUSD.monthly = 100\n")
    await one.approve("ad", amount="60 USD")
    await restore_over_the_record(world, backup)
    assert "40.00 USD left" in (await one.drop("next", amount="5 USD")).text
    assert "left" not in (await two.drop("free", amount="500 USD")).text
    assert (one.decisions()[:2], two.decisions()) == (["shelved", "approved"], ["shelved"])


async def test_a_workspace_that_was_removed_since_the_backup_stays_removed(world, trader):
    await trader.approve("ad")
    backup = back_up(world)
    await remove(world, "trader")
    await restore_over_the_record(world, backup)
    assert not (await trader.command("check", "ad")).served


async def test_a_name_keeps_what_was_spent_under_it_through_a_restore(world, shop):
    one = await add(world, world.workspace.with_name("one"), "test")
    two = await add(world, world.workspace.with_name("two"), "live")
    await set_policy(world, "[workspaces.live.caps]\nUSD.monthly = 100\n")
    backup = back_up(world)
    await two.approve("ad", amount="60 USD")
    assert await two.is_granted("ad")
    for name in ("test", "live"):
        await remove(world, name)
    one = await add(world, one.workspace, "live")
    await restore_over_the_record(world, backup)
    assert "40.00 USD left" in (await one.drop("next", amount="5 USD")).text


async def test_a_restore_does_not_take_a_new_folder_for_the_one_that_had_its_place(world, trader):
    await set_policy(world, SHARED_CAPS)
    await trader.approve("early", amount="10 USD")
    assert await trader.is_granted("early")
    backup = back_up(world)
    await remove(world, "trader")
    shutil.rmtree(trader.workspace)
    trader = await add(world, trader.workspace)
    await trader.approve("pay", amount="50 USD")
    assert await trader.is_granted("pay")
    await restore_over_the_record(world, backup)
    assert [(entry["packet_id"], entry["decision"]) for entry in trader.entries()] == [("pay", "approved")]
    assert "40.00 USD left" in (await trader.drop("next", amount="5 USD")).text
    assert (await trader.claim("pay")).state == "unconfirmed"


@pytest.mark.parametrize("is_restored", [False, True])
async def test_two_that_swap_folders_keep_what_held_each_folder_back(world, trader, is_restored):
    await set_policy(world, SHARED_CAPS)
    blog = await add(world, world.workspace.with_name("blog"))
    await world.tap(await blog.drop("post"), "Shelve")
    backup = back_up(world)
    await world.tap(await trader.drop("bet"), "Shelve")
    await spend_and_pause(world, trader)
    for name in ("trader", "blog"):
        await remove(world, name)
    aside = trader.workspace.rename(trader.workspace.with_name("aside"))
    blog.workspace.rename(trader.workspace)
    aside.rename(blog.workspace)
    was_blog, was_trader = await add(world, trader.workspace), await add(world, blog.workspace)
    if is_restored:
        await restore_over_the_record(world, backup)
    await assert_held_back(was_trader)
    assert not (await was_blog.command("inbox")).paused
    assert (was_trader.state("bet"), was_blog.state("post")) == ("shelved", "shelved")


async def test_a_pause_of_all_covers_one_added_between_a_restore_and_the_start(world, trader):
    backup = back_up(world)
    await world.say("/pause")
    await world.stop()
    restore(Home(world.home), io.BytesIO(backup))
    added = await add(world, world.workspace.with_name("new"))
    await world.start()
    assert (await added.command("inbox")).paused


async def test_what_was_undone_or_voided_before_it_was_added_again_stays_free_in_a_restore(world, trader):
    await set_policy(world, SHARED_CAPS)
    for name, amount in (("used", 60), ("undone", 20), ("voided", 10)):
        await trader.approve(name, amount=f"{amount} USD")
    backup = back_up(world)
    assert await trader.is_granted("used")
    await trader.done("used")
    await world.tap(await trader.drop("used", amount="1 USD"), "Shelve")
    await world.tap(trader.card("undone"), "Undo")
    await remove(world, "trader")
    trader = await add(world, trader.workspace)
    await restore_over_the_record(world, backup)
    assert "40.00 USD left" in (await trader.drop("next", amount="5 USD")).text


async def test_a_pause_stands_though_the_folder_comes_back_with_an_older_file(world, trader):
    await trader.approve("first")
    log = trader.workspace / "decisions.json"
    older = log.read_bytes()
    await world.say("/pause trader")
    await remove(world, "trader")
    log.write_bytes(older)
    trader = await add(world, trader.workspace)
    assert (await trader.command("inbox")).paused
    assert trader.decisions() == ["approved", "paused"]
    await world.say("/resume trader")
    await world.tap(world.last, "Resume")
    await remove(world, "trader")
    assert not (await (await add(world, trader.workspace)).command("inbox")).paused


async def test_a_refusal_can_be_reopened_though_what_it_resembled_is_now_broken(world, trader):
    await trader.drop("first", title="Buy gold", amount="1 USD")
    await world.tap(await trader.drop("second", title="Buy gold", amount="2 USD"), "Shelve")
    await remove(world, "trader")
    trader.write("first", amount="a lot")
    again = await add(world, trader.workspace)
    await world.say("reopen second")
    await world.tap(again.card("second"), "Approve")
    assert await again.is_granted("second")
