"""A crash at each step of the first start on a record of format version 1."""

import pytest

from gatebot.client.results import Claim
from gatebot.daemon.startup import Record
from tests.faults.crashes import Crashing, intercept_effects
from tests.faults.share import some_of
from tests.faults.stepped import serving
from tests.stored.released import STATES, keeps_every_entry, lay_out, recorded_states


class Upgrading(Crashing):
    """Its turn is the start alone, which is where the upgrade happens."""

    async def start(self):
        await super().start(Record.MOVE, settle=False)


async def first_start(root, plan):
    world = Upgrading(root, plan)
    lay_out(world)
    async with serving(world):
        await world.take_turn()
        # A library opens /dev/null at its first use only.
        points = [point for point in world.points if not point.effect.endswith("create null")]
        assert world.crashes == plan
        if not world.bot:
            await world.start()
        await world.settle()
        assert recorded_states(world) == STATES, plan
        assert keeps_every_entry(world), plan
        assert "Posted at noon" in world.card("done-meanwhile").text, plan
        assert [isinstance(await world.claim("unclaimed"), Claim) for _ in range(2)] == [True, False], plan
    return points


@pytest.mark.parametrize("is_after", [False, True])
async def test_a_crash_at_any_step_of_the_first_start_loses_nothing(tmp_path, monkeypatch, is_after):
    intercept_effects(monkeypatch)
    points = await first_start(tmp_path / "whole", [])
    for step in ("commit the format", "rename to state.json", ".upgraded", "rmdir tickets"):
        assert any(point.effect.endswith(step) for point in points), step
    for number, point in enumerate(some_of(points, 6, is_after)):
        await first_start(tmp_path / str(number), [(point, is_after)])
