"""A team's rules, where they meet revisions, restores and other workspaces."""

import pytest

from gatebot.core.errors import GateError
from gatebot.ops.workspaces import add_workspace
from tests.daemon.test_standing import for_a_while
from tests.owner.moves import choose, reply, saying
from tests.support.backups import back_up, go_back_to
from tests.support.world import OWNER, PARTNER
from tests.team.people import ASSISTANT, DELEGATE, SECOND, ad, is_granted, start_team
from tests.workspaces.common import add, remove

SMALL_AD = {"topic": "ad", "amount": "20 USD"}


@pytest.mark.parametrize("rule", [SECOND, DELEGATE], ids=["second approval", "delegate"])
async def test_a_workspace_that_a_rule_names_cannot_be_renamed(stopped_world, rule):
    await start_team(stopped_world, f'{rule}workspaces = ["workspace"]')
    with pytest.raises(GateError, match="names workspace, which would lose"):
        await add_workspace(stopped_world.settings, stopped_world.workspace, "main")


@pytest.mark.parametrize("rule", [f'{SECOND}workspaces = ["shop"]', "workspaces.shop.caps.USD.monthly = 9"])
async def test_a_removed_workspace_comes_back_only_under_the_name_that_has_its_limits(team, tmp_path, rule):
    await add(team, tmp_path / "shop")
    await start_team(team, rule)
    await remove(team, "shop")
    moved = (tmp_path / "shop").rename(tmp_path / "store")
    with pytest.raises(GateError, match="add it with --name shop"):
        await add(team, moved)
    assert (await add(team, moved, "Shop")).name == "Shop"


async def test_a_delegate_answers_only_in_their_workspaces(team, tmp_path):
    shop, trader = await add(team, tmp_path / "shop"), await add(team, tmp_path / "trader")
    await start_team(team, f'{DELEGATE}workspaces = ["Shop"]')
    for side in (shop, trader):
        await team.tap(await side.drop("ad", **SMALL_AD), "Approve", ASSISTANT)
    assert (shop.decisions(), trader.decisions()) == (["approved"], [])


@pytest.mark.parametrize("has_prompt", [True, False])
async def test_an_owners_unfinished_answer_outlasts_a_revision(team, has_prompt):
    card = await ad(team, 20)
    await (team.tap(card, "Modify") if has_prompt else reply(team, "ad", "no, do not approve this"))
    revised = await ad(team, 21)
    assert "For an owner to answer" in revised.text
    await team.tap(revised, "Approve", ASSISTANT)
    assert team.entries() == []


async def test_adding_a_workspace_again_does_not_give_back_what_an_owner_took_back(team, tmp_path):
    shop = await add(team, tmp_path / "shop")
    await team.tap(await shop.drop("ad", **SMALL_AD), "Approve", ASSISTANT)
    await team.tap(shop.card("ad"), "Undo")
    await remove(team, "shop")
    shop = await add(team, shop.workspace)
    assert "only an owner" in (await team.tap(shop.card("ad"), "Approve", ASSISTANT)).answer
    await team.tap(await shop.drop("new", **SMALL_AD), "Approve", ASSISTANT)
    assert shop.decisions("new") == ["approved"]


async def test_adding_a_workspace_again_does_not_give_away_what_an_owner_began_to_answer(team, tmp_path):
    shop = await add(team, tmp_path / "shop")
    await team.tap(await shop.drop("ad", **SMALL_AD), "Modify")
    await remove(team, "shop")
    shop = await add(team, shop.workspace)
    assert "only an owner" in (await team.tap(shop.card("ad"), "Approve", ASSISTANT)).answer


@pytest.mark.parametrize("is_in_backup", [True, False])
async def test_a_restore_forgets_no_hold(team, is_in_backup):
    backup = back_up(team)
    await team.tap(await ad(team, 20), "Approve", ASSISTANT)
    if is_in_backup:
        backup = back_up(team)
    await reply(team, "ad", "wait, stop")
    await ad(team, 21)
    await go_back_to(team, backup)
    assert "only an owner" in (await team.tap("ad", "Approve", ASSISTANT)).answer


async def test_a_restore_does_not_blame_the_agent_for_a_change_of_rules(team):
    await team.tap(await ad(team, 20), "Approve", ASSISTANT)
    backup = back_up(team)
    await start_team(team, SECOND)
    await go_back_to(team, backup)
    assert not saying(team, "the content changed")
    await team.say("/export 2027")
    assert "released: void" in team.last.attachment.data.decode()
    await team.tap("ad", "Approve")
    assert await is_granted(team)


async def test_the_card_of_an_approval_that_new_rules_void_no_longer_says_approved(team):
    card = await ad(team, 20)
    await team.tap(card, "Approve", ASSISTANT)
    await start_team(team, SECOND)
    assert card.text.startswith("🔁 Replaced: this approval is no longer open")


async def test_a_delegates_words_are_not_shown_as_an_owners(team):
    await ad(team, 20)
    await team.modify("ad", "Make it bigger", ASSISTANT)
    card = await ad(team, 500)
    assert "The team asked:\nAssistant: Make it bigger" in card.text


async def test_a_card_says_so_when_a_first_approval_of_its_like_makes_it_an_owners(team):
    large, small = await ad(team, 4800, title="Boost it"), await ad(team, 20, "small", title="Boost it")
    assert "For an owner" not in small.text
    await team.tap(large, "Approve")
    assert "For an owner" in small.text


async def test_one_of_two_owners_cannot_lift_the_others_hold(team):
    card = await ad(team, 4800)
    for owner in (OWNER, PARTNER):
        await team.tap(card, "Approve", owner)
    await reply(team, "ad", "wait, stop", by=PARTNER)
    assert "Only they can lift that" in (await team.tap(card, "Go ahead")).answer
    await reply(team, "ad", "hm, is it right?")
    await choose(team, "Keep it approved")
    assert not await is_granted(team)
    await team.tap(card, "Go ahead", PARTNER)
    assert await is_granted(team)


async def test_a_new_rule_ends_the_standing_approvals_that_it_covers(stopped_world):
    world = stopped_world
    await start_team(world, DELEGATE)
    for name, dollars in (("large", 2000), ("small", 20)):
        await world.tap(await ad(world, dollars, name, title=name), "Approve")
        await world.wait(100)
        await world.done(name)
        await ad(world, dollars, f"{name}-2", title=name)
        await for_a_while(world, f"{name}-2")
    await start_team(world, SECOND)
    assert saying(world, "The standing approval for large has ended")
    await world.say("/rules")
    assert ("small" in world.last.text, "large" in world.last.text) == (True, False)
