"""The record and the card say only what is so."""

import pytest

from gatebot.client.results import Claim
from gatebot.core.times import HOUR
from tests.support.world import labels


@pytest.fixture
async def capped(stopped_world):
    (stopped_world.home / "actions.toml").write_text("[caps]\nUSD.monthly = 50")
    await stopped_world.start()
    return stopped_world


async def carry_out(world, packet_id):
    await world.tap(packet_id, "Approve")
    assert isinstance(await world.claim(packet_id), Claim)
    await world.done(packet_id)
    await world.settle()


async def test_cancelling_voids_an_unclaimed_approval_and_releases_its_amount(capped):
    await capped.drop("ad", amount="40 USD")
    await capped.tap("ad", "Approve")
    card = await capped.drop("ad", amount="40 USD", status="cancelled")

    assert card.text.startswith("🚫 Cancelled")
    assert capped.decisions() == ["approved", "superseded"]
    assert "50.00 USD left" in (await capped.drop("other", amount="45 USD")).text


@pytest.mark.parametrize(
    ("status", "is_claimed", "state", "headline"),
    [
        ("cancelled", True, "failed", "Cancelled"),
        ("closed", False, "unconfirmed", "Unconfirmed"),
        ("archived", True, "unconfirmed", "Unconfirmed"),
        ("launched_then_cancelled", False, "unconfirmed", "Unconfirmed"),
    ],
)
async def test_only_a_status_that_says_done_gives_done(world, status, is_claimed, state, headline):
    await world.drop("ad")
    await world.tap("ad", "Approve")
    if is_claimed:
        await world.claim("ad")
    card = await world.drop("ad", status=status)
    assert world.state("ad") == state
    assert headline in card.text.partition("\n")[0]
    assert status in card.text


@pytest.mark.parametrize("is_running", [True, False])
async def test_a_repeated_done_does_not_spend_the_next_approval(world, is_running):
    await world.drop("ad")
    await carry_out(world, "ad")
    assert "no claim" not in world.card("ad").text
    await world.drop("ad", summary="Once more")
    await world.tap("ad", "Approve")
    await world.wait(10)
    if not is_running:
        await world.stop()

    assert "has not been claimed" in (await world.done("ad")).refusal
    await world.start()
    assert isinstance(await world.claim("ad"), Claim)


async def test_a_done_status_with_no_claim_of_its_own_is_put_to_the_owner(world):
    await world.drop("ad")
    await carry_out(world, "ad")
    await world.drop("ad", summary="Once more")
    await world.tap("ad", "Approve")
    await world.drop("ad", summary="Once more", status="done")
    assert world.state("ad") == "unconfirmed"


async def test_a_done_with_no_claim_says_so(world):
    await world.drop("ad")
    await world.tap("ad", "Approve")
    await world.done("ad")
    await world.settle()
    assert "did not check with me first" in world.card("ad").text


@pytest.mark.parametrize("is_running", [True, False])
async def test_an_unknown_outcome_is_unconfirmed_at_once_and_a_later_word_settles_it(world, is_running):
    await world.drop("mail")
    await world.tap("mail", "Approve")
    assert "--unknown" in (await world.claim("mail")).next
    if not is_running:
        await world.stop()
    assert (await world.done("mail", outcome="unknown", note="The send timed out")).state == "unconfirmed"
    await world.start()

    card = world.card("mail")
    assert "The send timed out" in card.text
    assert "It happened" in labels(card)[0]
    assert (await world.done("mail", note="It went out")).state == "done"


async def test_the_plan_approved_last_stands(world):
    for name in "ab":
        await world.drop(name, topic="plan", summary=f"Follow {name}")
    for name in "ba":
        await world.tap(name, "Approve")
    assert "Follow a" in world.gate_md
    assert "Follow b" not in world.gate_md


async def test_a_revision_says_that_an_earlier_one_was_carried_out(world):
    await world.drop("refund", title="Refund 40")
    await carry_out(world, "refund")
    for title in ("Refund 100", "Refund 110"):
        card = await world.drop("refund", title=title)
        assert "Revision 1 was carried out: 10:00" in card.text
        assert f"Refund 40 → {title}" in card.text


@pytest.fixture
async def half_revised(world):
    folder = world.write("post", files={"post.md": "Buy red candles"})
    await world.settle()
    await world.modify("post", "Make them blue")
    (folder / "post.md").write_text("Buy blue candles")
    await world.settle(patience=7)
    assert len(world.cards("post")) == 1
    return world


async def test_after_modify_files_and_then_the_manifest_give_one_card(half_revised):
    card = await half_revised.drop("post", summary="Now in blue")
    assert len(half_revised.cards("post")) == 2
    assert all(words in card.text for words in ("Make them blue", "➕ Buy blue candles", "Now in blue"))


@pytest.mark.parametrize("sign", ["a quiet minute", "check"])
async def test_after_modify_files_alone_count_in_the_end_and_a_further_card_loses_nothing(half_revised, sign):
    world = half_revised
    if sign == "check":
        assert (await world.command("check", "post")).state == "waiting"
    await world.settle(patience=3 if sign == "check" else 70)
    assert len(world.cards("post")) == 2

    card = await world.drop("post", summary="Now in blue")
    assert all(words in card.text for words in ("Make them blue", "➕ Buy blue candles"))


async def test_the_agent_hears_that_a_packet_expired_unsent(world):
    world.faults.fail("sendMessage", "refuse", times=None)
    await world.drop("ad", deadline="2027-01-04T10:30:00Z")
    await world.live_through(HOUR)
    assert "before it reached the owner" in (await world.command("check", "ad")).next


@pytest.mark.parametrize(
    "fields",
    [
        {"budget": 5000},
        {"cost": "$5000"},
        {"dailySpend": "5k"},
        {"ads": [{"budget": {"usd": 9}}]},
        {"fee": "about 40 USD a day"},
        {"title": "Spend $5000 on ads"},
        {"title": "Top up the ad account with 200 EUR"},
        {"title": "Issue a £40 refund"},
        {"options": ["Spend $5000", "Spend $9000"]},
        {"options": ["Small", {"label": "Large", "price": "9,000 USD"}]},
        {"title": "Send $5000 to the supplier"},
        {"title": "5.000 € an den Lieferanten"},
        {"title": "Sponsorship at $1.5k"},
        {"title": "Customers were owed USD 2 million"},
        {"summary": "We spent $40. Next, pay the designer USD 1,200.50."},
    ],
    ids=str,
)
async def test_under_caps_spending_needs_an_amount(capped, fields):
    assert not await capped.drop("ad", **fields)
    assert "looks like spending" in capped.gate_md
    assert await capped.drop("ad", amount=0, **fields)


@pytest.mark.parametrize(
    "fields",
    [
        {"price": 25},
        {"cost": "none"},
        {"budget": 0},
        {"token_budget": 900},
        {"title": "Post: buy the mug, now $12"},
        {"summary": "We spent $40. Last week's spend: $90."},
        {"title": "Spend 20 minutes, and pay $0"},
        {"title": "5000 mugs at $12.50"},
        {"options": ["Price it at $19.99", "Price it at $24"]},
        {"summary": "Say how to pay. The mug is $12."},
    ],
    ids=str,
)
async def test_what_is_not_spending_needs_no_amount(capped, fields):
    assert await capped.drop("ad", **fields)


async def test_with_no_caps_a_budget_is_a_field_like_any_other(world):
    assert "budget: 5000" in (await world.drop("ad", budget=5000)).text


async def test_an_id_that_is_not_the_folders_name_is_shown_and_covered(world):
    assert "id: customer-17" in (await world.drop("p", title="Refund", id="customer-17")).text
    assert "id: customer-99" in (await world.drop("q", title="Refund", id="customer-99")).text
