"""Spending caps."""

from zoneinfo import ZoneInfo

import pytest

from gatebot.core.times import DAY, HOUR
from tests.support.late_tap import tap_approve_late
from tests.support.world import OWNER, labels


@pytest.fixture
async def world(stopped_world):
    (stopped_world.home / "actions.toml").write_text("[caps]\nUSD = { monthly = 250, lifetime = 400 }")
    await stopped_world.start(timezone=ZoneInfo("Asia/Tokyo"), digest=None, remind_after=None)
    return stopped_world


async def spend(world, packet_id, amount, currency="USD", **fields):
    card = await world.drop(packet_id, amount=amount, currency=currency, **fields)
    return await tap_approve_late(world, card)


async def test_two_taps_at_once_cannot_pass_the_cap_together(world):
    cards = [await world.drop(name, amount="125.01", currency="USD") for name in ("one", "two")]
    assert "250.00 USD left of the monthly cap" in cards[1].text
    taps = [world.tg.tap(OWNER, card, "Approve") for card in cards]
    await world.settle()

    assert [entry["packet_id"] for entry in world.entries()] == ["one"]
    assert "only 124.99 USD left" in taps[1].answer
    assert "Over the cap" in cards[1].text


async def test_the_buttons_that_approve_go_over_the_cap_and_come_back_with_room(world):
    card = await world.drop("two", amount="200 USD", options=["red", "blue"])
    at_first = labels(card)
    await spend(world, "one", "200")
    assert labels(card) == ["🗄 Shelve", "✏️ Modify"] != at_first
    await world.tap("one", "Undo")
    assert labels(card) == at_first


async def test_amounts_add_exactly(world):
    for number, amount in enumerate(("249.7", "0.1", "0.2", "0.01")):
        await spend(world, f"p{number}", amount)
    assert len(world.entries()) == 3


@pytest.mark.parametrize("currency", ["EUR", None])
async def test_an_amount_in_no_capped_currency_is_not_waved_through(world, currency):
    tap = await spend(world, "ad", "1", currency)
    assert world.entries() == []
    assert "caps are set" in tap.answer


@pytest.mark.parametrize("ending", ["undo", "lapse", "change"])
async def test_an_approval_that_came_to_nothing_frees_its_amount(world, ending):
    await spend(world, "one", "200", valid_for="1h")
    if ending == "undo":
        await world.tap("one", "Undo")
    elif ending == "lapse":
        await world.wait(HOUR)
    else:
        await world.drop("one", summary="Changed")
    await spend(world, "two", "200")
    assert world.state("two") == "approved"


async def test_the_month_is_the_owners_and_the_lifetime_cap_outlasts_it(world):
    await spend(world, "january", "250")
    await world.claim("january")
    await world.done("january")
    card = await world.drop("february", amount="150", currency="USD")
    # To 23:59 on 31 January in Tokyo.
    await world.live_through(27 * DAY + 5 * HOUR - 60, every=28 * DAY)
    assert labels(card) == ["🗄 Shelve", "✏️ Modify"]
    await tap_approve_late(world, card)
    assert world.state("february") == "waiting"

    await world.wait(60)
    assert "Over the cap" not in card.text
    await world.tap(card, "Approve")
    assert world.state("february") == "approved"
    assert "lifetime cap" in (await spend(world, "more", "0.01")).answer


async def test_another_try_takes_the_place_of_one_that_failed(world):
    await spend(world, "ad", "200")
    await world.done("ad", failed=True)
    await world.settle()
    await world.tap("ad", "Try again")

    assert world.state("ad") == "approved"
    assert "only 50.00 USD left" in (await spend(world, "other", "51")).answer


async def test_a_try_that_may_have_happened_goes_on_counting(world):
    await spend(world, "ad", "100")
    for _ in range(2):
        await world.claim("ad")
        await world.settle()
        await world.wait(2 * HOUR)
        tap = await world.tap("ad", "Try again")

    assert world.decisions() == ["approved", "approved"]
    assert "only 50.00 USD left" in tap.answer


async def test_a_late_success_frees_the_amount_of_the_retry_that_it_voids(world):
    await spend(world, "ad", "100")
    await world.claim("ad")
    await world.settle()
    await world.wait(2 * HOUR)
    await world.tap("ad", "Try again")
    await world.done("ad")
    await world.settle()

    assert "only 150.00 USD left" in (await spend(world, "other", "151")).answer
