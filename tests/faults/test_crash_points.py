"""A crash at each effect of a full cycle, one at a time, and more of them while the bot recovers."""

import random
import shutil

import pytest

from tests.faults.crashes import Crashing
from tests.faults.cycle import Cycles
from tests.faults.in_charge import InCharge
from tests.faults.share import EVERY, IS_FULL, amount, repeats
from tests.faults.stepped import serving
from tests.faults.teamwork import Teamwork
from tests.faults.two_workspaces import TwoWorkspaces

pytestmark = pytest.mark.usefixtures("crash_points")

SHARDS = repeats(1, 16)
# About as many effects as a restart has until the bot is at rest.
RECOVERY = range(1, 40)


async def play(cycle, root, plan=(), is_hasty=False):
    async with serving(Crashing(root, plan, is_hasty)) as world:
        cycles = cycle(world)
        try:
            await cycles.play("spring")
            counts = await cycles.judge()
        except Exception as error:
            error.add_note(f"Crashes (point, is after it): {world.crashes}. Hasty: {is_hasty}.")
            raise
    shutil.rmtree(root)
    return world, counts


@pytest.mark.parametrize("cycle", [Cycles, InCharge, TwoWorkspaces, Teamwork])
@pytest.mark.parametrize("shard", range(SHARDS))
async def test_a_crash_at_any_point_loses_and_doubles_nothing(tmp_path, figures, cycle, shard):
    chance = random.Random(shard)
    undisturbed, _ = await play(cycle, tmp_path / "scene")
    points = sorted(undisturbed.points)[::EVERY][shard::SHARDS]
    for point in points if IS_FULL else chance.sample(points, 1):
        figures["points"] += 1
        first, *again = [(where, chance.random() < 0.5) for where in (point, *chance.sample(RECOVERY, 3))]
        plans = [[(point, False)], [(point, True)], [first, *again]]
        for plan in amount(plans[1:], plans):
            world, counts = await play(cycle, tmp_path / "scene", plan, is_hasty=len(plan) > 1)
            assert world.crashes[0] == plan[0]
            figures.update(counts, **{"first crashes": 1, "crashes in recovery": len(world.crashes) - 1})
