"""The machine's clock is wrong by years, and Telegram's is right."""

import pytest

from gatebot.core.times import DAY, HOUR, utc_text
from tests.support.world import START

pytestmark = pytest.mark.parametrize("skew", [3650 * DAY, -3650 * DAY], ids=["ahead", "behind"])
IDS = ("waits", "approved", "claimed")


async def arrange(world):
    await world.drop("waits", expires_utc=utc_text(START + DAY))
    for packet_id in ("approved", "claimed"):
        await world.drop(packet_id, valid_for="1d")
        await world.tap(packet_id, "Approve")


async def expect_all_in_its_own_time(world):
    await world.live_through(HOUR, every=HOUR / 2)
    assert [world.state(name) for name in IDS] == ["waiting", "approved", "claimed"]
    assert [entry["at_utc"] for entry in world.entries()] == [utc_text(START)] * 2
    assert "expired" not in world.gate_md

    await world.live_through(DAY)
    assert [world.decisions(name)[-1] for name in IDS] == ["expired", "expired", "approved"]
    assert "Unconfirmed" in world.card("claimed").text


async def test_a_clock_that_is_wrong_from_the_start_expires_nothing(stopped_world, skew):
    stopped_world.skew = skew
    await stopped_world.start()
    await arrange(stopped_world)
    await stopped_world.claim("claimed")
    await stopped_world.start()
    await expect_all_in_its_own_time(stopped_world)


async def test_a_clock_that_jumps_expires_nothing(world, skew):
    await arrange(world)
    await world.claim("claimed")
    world.skew = skew
    await world.settle()
    await expect_all_in_its_own_time(world)


async def test_a_start_with_a_wrong_clock_and_no_network_expires_nothing(world, skew):
    await arrange(world)
    await world.claim("claimed")
    await world.server.stop()
    world.skew = skew
    await world.start()
    await world.server.start()
    await world.wait(30)
    await expect_all_in_its_own_time(world)
