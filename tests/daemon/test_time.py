"""Deadlines, lapsing and pruning."""

import os

import pytest

from gatebot.core.times import DAY, HOUR
from tests.support.world import OWNER


async def test_a_deadline_closes_the_card(world):
    card = await world.drop("ad", deadline="2027-01-04T12:00:00Z")
    approve = card.buttons[0][0].data
    await world.live_through(2 * HOUR - 1)
    assert world.entries() == []

    world.now += 1
    tap = world.tg.tap_data(OWNER, card, approve)
    await world.settle()
    assert [(entry["decision"], entry["by"]) for entry in world.entries()] == [("expired", None)]
    assert "has expired" in tap.answer
    assert card.buttons == []


async def test_a_packet_already_past_its_deadline_is_not_sent(world):
    assert await world.drop("ad", deadline="2020-01-01") is None
    assert "expired: `ad`" in world.gate_md


async def test_an_approval_lapses_and_can_be_reopened(world):
    await world.drop("ad", valid_for="48h")
    await world.tap("ad", "Approve")
    await world.wait(48 * HOUR)
    assert world.decisions() == ["approved", "expired"]
    assert (await world.claim("ad")).state == "expired"

    await world.tap("ad", "Reopen")
    await world.tap("ad", "Approve")
    assert (await world.claim("ad")).approval == world.entries()[3]["id"]


async def test_an_approval_ends_with_the_deadline_but_a_claim_does_not(world):
    for name in ("claimed", "left"):
        await world.drop(name, deadline="2027-01-04T11:00:00Z")
        await world.tap(name, "Approve")
    await world.claim("claimed")
    await world.wait(HOUR)

    assert world.entries()[0]["expires_utc"] == "2027-01-04T11:00:00Z"
    assert [world.state("claimed"), world.state("left")] == ["claimed", "expired"]


async def test_copies_are_pruned_90_days_after_a_packet_ends_but_the_plan_stays(world):
    await world.drop("plan", files={"plan.md": "The plan"}, topic="plan")
    await world.tap("plan", "Approve")
    await world.drop("plan", files={"plan.md": "The next plan"}, topic="plan")
    for name in ("ended", "ended-later"):
        await world.drop(name, files={"post.md": name})
        await world.tap(name, "Approve")
        await world.claim(name)
        await world.done(name)
        await world.wait(2 * DAY)
    for path in (*world.home.glob("snapshots/*"), *world.workspace.glob(".gatebot/*/*")):
        os.utime(path, (0, 0))
    await world.wait(87 * DAY)

    kept = {path.read_text() for path in world.home.glob("snapshots/*")}
    assert kept == {"The plan", "The next plan", "ended-later"}
    assert [path.read_text() for path in world.workspace.glob(".gatebot/claims/*/post.md")] == ["ended-later"]
    assert (world.workspace / "packets/ended/post.md").exists()
    assert world.state("ended") == "done"


@pytest.mark.parametrize("skew", [400 * DAY, -400 * DAY])
async def test_the_agents_commands_go_by_the_running_bots_clock(stopped_world, skew):
    world = stopped_world
    world.skew = skew
    await world.start()
    await world.drop("ad", valid_for="1h")
    await world.tap("ad", "Approve")
    await world.live_through(HOUR - 1)
    assert (await world.command("check", "ad")).state == "approved"

    world.now += 1
    assert (await world.claim("ad")).state == "expired"


async def test_a_plan_stands_past_its_deadline_but_cannot_be_claimed(world):
    await world.drop("media", topic="plan", amount=500, currency="USD", deadline="2027-01-04T11:00:00Z")
    await world.tap("media", "Approve")
    await world.wait(HOUR)

    assert (await world.claim("media")).state == "expired"
    assert world.decisions() == ["approved"]
    assert "## The approved plan" in world.gate_md
