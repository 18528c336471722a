"""Approvals that take two owners."""

import csv
import io

import pytest

from gatebot.core.times import DAY
from tests.owner.moves import choose, edit, reply, saying
from tests.support.backups import back_up, go_back_to
from tests.support.world import OWNER, PARTNER, labels
from tests.team.people import ASSISTANT, COVER, DELEGATE, RULES, SECOND, ad, is_granted, start_team


async def approve_twice(world, label="Approve"):
    await world.tap("ad", label, OWNER)
    await world.tap("ad", label, PARTNER)


async def test_it_takes_two_different_owners(team):
    card = await ad(team, 4800)
    assert "It takes two owners" in card.text
    await team.tap(card, "Approve")
    assert "1 of 2: approved by Owner" in card.text
    assert "needs another owner" in (await team.tap(card, "Approve")).answer
    await team.say("approve ad")
    await team.tap(card, "Approve", ASSISTANT)
    await start_team(team)
    assert (team.entries(), team.state("ad"), await is_granted(team)) == ([], "waiting", False)

    await team.tap("ad", "Approve", PARTNER)
    (entry,) = team.entries()
    assert (entry["also_by"]["id"], entry["by"]["id"]) == (OWNER.id, PARTNER.id)
    assert "Approved by Owner and Partner" in team.card("ad").text
    await team.wait(100)
    assert [one["id"] for one in (await team.claim("ad")).approved_by] == [OWNER.id, PARTNER.id]


async def test_the_export_has_both_people_after_a_restore_and_a_removal(team):
    await ad(team, 4800)
    backup = back_up(team)
    await approve_twice(team)
    await team.tap(await ad(team, 20, "small"), "Approve", ASSISTANT)
    await go_back_to(team, backup)
    await start_team(team, SECOND)
    await team.say("/export 2027")
    rows = csv.DictReader(io.StringIO(team.last.attachment.data.decode("utf-8-sig")))
    assert [(row["who"], row["who_id"], row["also_by"], row["also_by_id"]) for row in rows] == [
        ("Partner", str(PARTNER.id), "Owner", str(OWNER.id)),
        ("Assistant", str(ASSISTANT.id), "", ""),
    ]


@pytest.mark.parametrize(("amount", "takes"), [("1000 USD", 1), ("1000.01 USD", 2), ("5 EUR", 2)])
async def test_the_limit_and_an_unlisted_currency(team, amount, takes):
    await team.tap(await ad(team, 0, amount=amount), "Approve")
    assert len(team.entries()) == 2 - takes


async def revise(world):
    await ad(world, 4900)


async def object_in_reply(world):
    await reply(world, "ad", "wait, is this right?", by=ASSISTANT)


async def say_stop(world):
    await world.say("stop")


async def shelve_and_reopen(world):
    await world.tap("ad", "Shelve", PARTNER)
    await world.tap("ad", "Reopen", PARTNER)


async def start_an_edit(world):
    await reply(world, "ad", "approve 3000", by=PARTNER)
    await choose(world, "Cancel", PARTNER)


async def undo(world):
    await world.tap("ad", "Undo")


async def restore(world):
    await go_back_to(world, back_up(world))


async def remove_the_first_owner(world):
    await start_team(world, owners=(PARTNER, COVER))


@pytest.mark.parametrize(
    "change",
    [
        revise,
        object_in_reply,
        say_stop,
        shelve_and_reopen,
        start_an_edit,
        undo,
        restore,
        remove_the_first_owner,
    ],
)
async def test_the_first_approval_survives_no_change(team, change):
    await team.tap(await ad(team, 4800), "Approve")
    await change(team)
    assert "1 of 2" not in team.card("ad").text
    await team.tap("ad", "Approve", PARTNER)
    assert "approved" not in team.decisions()
    assert "1 of 2: approved by Partner" in team.card("ad").text


async def test_both_must_make_the_same_choice(team):
    await ad(team, 4800, options=["Red", "Blue"])
    await team.tap("ad", "Red")
    await team.tap("ad", "Blue", PARTNER)
    assert team.entries() == []
    await team.tap("ad", "Blue")
    assert [entry["choice"] for entry in team.entries()] == ["Blue"]


@pytest.mark.parametrize(("asked", "edited"), [(4800, 900), (20, 2000)])
async def test_an_edit_takes_two_if_either_amount_does(team, asked, edited):
    card = await ad(team, asked)
    plain = card.buttons[0][0].data
    await reply(team, "ad", f"approve {edited}")
    await choose(team, "✅")
    team.tg.tap_data(PARTNER, card, plain)
    await team.settle()
    await team.tap("ad", "Approve this version")
    assert team.entries() == []
    assert f"{edited:,}.00 USD, in place of" in team.card("ad").text
    await team.tap("ad", "Approve this version", PARTNER)
    assert [(entry["decision"], float(entry["amount"])) for entry in team.entries()] == [("amended", edited)]
    assert await is_granted(team)


async def test_one_owner_undoes_it_and_it_takes_two_again(team):
    await ad(team, 4800)
    await approve_twice(team)
    await team.tap("ad", "Undo")
    await team.tap("ad", "Approve", PARTNER)
    assert not await is_granted(team)


async def test_try_again_takes_two_and_no_standing_approval_is_offered(team):
    await ad(team, 4800)
    await approve_twice(team)
    assert await is_granted(team)
    await team.done("ad", failed=True)
    await team.settle()
    await team.tap("ad", "Try again")
    assert not await is_granted(team)
    await team.tap("ad", "Try again", PARTNER)
    assert await is_granted(team)
    await team.done("ad")
    await team.live_through(2 * DAY)
    assert not [
        label for label in labels(await ad(team, 4800, "next", title="Title of ad")) if "while" in label
    ]


async def test_a_new_rule_voids_an_unspent_approval_of_one_owner(stopped_world):
    world = stopped_world
    await start_team(world, DELEGATE)
    await world.tap(await ad(world, 4800), "Approve")
    await start_team(world, RULES)
    assert not await is_granted(world)
    assert world.decisions() == ["approved", "superseded"]


async def test_the_reminder_names_who_is_missing(team):
    await team.say("/help", PARTNER)
    await team.tap(await ad(team, 4800), "Approve")
    await team.live_through(4 * DAY)
    assert saying(team, "has 1 of 2 approvals, and waits for Partner")


async def test_a_typed_approve_does_not_drop_the_first_owners_edit(team):
    await ad(team, 2000)
    await reply(team, "ad", "approve 500")
    await choose(team, "✅")
    await reply(team, "ad", "approve", by=PARTNER)
    await team.tap("ad", "Approve this version", PARTNER)
    assert [float(entry["amount"]) for entry in team.entries()] == [500]


async def test_an_approve_that_is_edited_to_a_no_clears_the_count(team):
    await ad(team, 2000)
    await edit(team, await reply(team, "ad", "approve"), "shelve")
    await team.tap("ad", "Approve", PARTNER)
    assert team.entries() == []


async def test_a_new_rule_ends_a_plan_that_one_owner_approved(stopped_world):
    world = stopped_world
    await start_team(world, DELEGATE)
    await world.tap(await world.drop("plan", topic="plan", summary="Sell figs", amount="4800 USD"), "Approve")
    await world.wait(100)
    assert "Sell figs" in world.gate_md
    await start_team(world, RULES)
    assert world.decisions() == ["approved", "superseded"]
    assert "Sell figs" not in world.gate_md
