"""The card, the digest, /rules, /status and the export give the same figures."""

import csv
import io
import re
from decimal import Decimal

import pytest

from gatebot.core.times import DAY
from gatebot.service.export import build_export

pytestmark = pytest.mark.usefixtures("charts")


@pytest.fixture
async def world(stopped_world):
    (stopped_world.home / "actions.toml").write_text("caps.USD.monthly = 1000")
    await stopped_world.start(digest="off", remind_after="off")
    return stopped_world


async def shown(world, command):
    await world.say(command)
    return world.last.text


def exported(world):
    export = build_export(world.home / "gatebot.db", None, world.settings.timezone)
    return list(csv.DictReader(io.StringIO(export.data.decode("utf-8-sig"))))


async def carry_out(world, name, **report):
    await world.claim(name)
    await world.done(name, **report)
    await world.settle()


async def test_what_was_approved_and_what_was_spent_are_kept_apart(world):
    await world.tap(await world.drop("ad", amount="60 USD"), "Approve")
    await carry_out(world, "ad", spent="72.50")
    digest = await shown(world, "/digest")
    assert "Approved: 60.00 USD" in digest
    assert "72.50 USD of 60 approved" in digest
    assert "927.50 USD left" in digest
    assert "927.50 USD left" in await shown(world, "/status")
    assert [(row["amount"], row["spent"]) for row in exported(world)] == [("60.00", "72.50")]


async def test_money_that_a_failed_try_spent_still_counts_after_another(world):
    await world.tap(await world.drop("ad", amount="60 USD"), "Approve")
    await carry_out(world, "ad", failed=True, spent="25")
    await world.tap("ad", "Try again")
    assert "880.00 USD left" in await shown(world, "/status")
    assert [row["outcome"] for row in exported(world)] == ["failed", "not carried out yet"]


async def test_the_uses_of_a_standing_approval_are_counted_alike(world):
    top_up = {"title": "Top up", "amount": "20 USD"}
    await world.tap(await world.drop("day-0", top_up), "Approve")
    await carry_out(world, "day-0")
    await world.tap(await world.drop("day-1", top_up), "for a while")
    await world.tap(world.last, "7 days")
    for day in (2, 3):
        await carry_out(world, f"day-{day - 1}")
        await world.live_through(DAY)
        await world.drop(f"day-{day}", top_up)

    digest, rows = await shown(world, "/digest"), exported(world)
    assert "2 approved" in digest
    assert "standing approvals: 2" in digest
    assert "let through 2 times" in await shown(world, "/rules")
    assert ["standing" in row["who"] for row in rows] == [False, False, True, True]
    assert f"Approved: {sum(Decimal(row['amount']) for row in rows)} USD" in digest


async def test_status_pending_and_the_digest_count_open_work_alike(world):
    for name in ("held", "ready", "taken", "unsure", "waits"):
        await world.drop(name)
    for name in ("held", "ready", "taken", "unsure"):
        await world.tap(name, "Approve")
    await world.say("wait", reply_to=world.card("held"))
    await world.claim("taken")
    await carry_out(world, "unsure", outcome="unknown")

    status, digest = await shown(world, "/status"), await shown(world, "/digest")
    for label in ("[Ww]aiting", "On hold", "not yet picked up", "In progress", "Unconfirmed"):
        assert [re.search(f"{label}.*: (\\d+)", text)[1] for text in (status, digest)] == ["1", "1"], label
    assert "1 card waiting, and 1 unconfirmed" in await shown(world, "/pending")
