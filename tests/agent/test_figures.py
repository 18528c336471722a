import asyncio
from decimal import Decimal

import pytest

from gatebot.core.errors import GateError


async def claimed(world, **fields):
    await world.command("submit", "ad", {"title": "Ad", **fields})
    await world.settle()
    await world.tap("ad", "Approve")
    return await world.claim("ad")


@pytest.mark.parametrize("number", [12.345, Decimal("12.345")])
async def test_a_number_is_taken_as_a_number(world, number):
    claim = await claimed(world, amount=number, currency="KWD")
    assert claim.amount == "12.345"
    for spent in (number, claim.amount):
        assert (await world.done("ad", spent=spent)).spent == "12.345"


@pytest.mark.parametrize(("retries", "spent"), [(True, Decimal(12)), (False, None)])
async def test_a_refused_report_can_be_made_again_and_the_block_still_reports(world, retries, spent):
    claim = await claimed(world, amount=20, currency="USD")

    def work():
        with claim:
            with pytest.raises(GateError, match="Nothing was recorded"):
                claim.done(outcome="failed", spent="a dozen")
            if retries:
                claim.done(outcome="failed", spent=12)

    await asyncio.to_thread(work)
    await world.settle()
    assert (world.state("ad"), world.look("ad").spent) == ("failed", spent)
    assert ("a dozen" in world.card("ad").text) is not retries


async def test_under_caps_a_figure_needs_a_currency(stopped_world, gatebot):
    (stopped_world.home / "actions.toml").write_text("[caps]\nUSD = { monthly = 250 }")
    await stopped_world.start()
    await claimed(stopped_world, amount=0)
    refused = await gatebot("done", "ad", "--spent", "900")
    assert (refused.code != 0, '"900 USD"' in refused.err) == (True, True)
    assert stopped_world.state("ad") == "claimed"
    report = (await gatebot("done", "ad", "--spent", "900 USD", "--json")).json
    assert (report["state"], report["spent"], report["currency"]) == ("done", "900.00", "USD")


async def test_without_caps_a_bare_figure_is_recorded(world):
    await claimed(world)
    assert (await world.done("ad", spent=900)).spent == "900.00"
