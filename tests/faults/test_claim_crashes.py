"""A crash of the bot or the agent's command, at each step of one claim."""

from contextlib import suppress

import pytest

from gatebot.client.results import Claim
from gatebot.core.errors import GateError
from tests.faults.crashes import Crashing, intercept_effects
from tests.faults.share import some_of
from tests.faults.stepped import serving


async def claim_with_a_crash(root, crash):
    """Returns the first claim's effects, how many claims were granted, the last state and the crashes."""
    async with serving(Crashing(root)) as world:
        world.write("ad", files={"ad.txt": "Buy candles"})
        await world.take_turn()
        await world.tap("ad", "Approve")
        world.plan, world.points, granted = crash, [], 0
        points = []
        for _ in range(3):
            with world.agent_process(), suppress(GateError):
                granted += isinstance(await world.claim("ad"), Claim)
            points = points or list(world.points)
            await world.take_turn()
        return points, granted, world.state("ad"), world.crashes


@pytest.mark.parametrize("is_after", [False, True])
async def test_a_crash_at_each_step_of_a_claim_never_gives_two(tmp_path, monkeypatch, is_after):
    intercept_effects(monkeypatch)
    points, *undisturbed = await claim_with_a_crash(tmp_path / "undisturbed", [])
    assert undisturbed == [1, "claimed", []]
    assert {"agent: rename to *.request", "bot: rename to *.taken", "bot: commit"} <= {
        p.effect for p in points
    }
    for number, point in enumerate(some_of(points, 6, is_after)):
        _, granted, state, crashes = await claim_with_a_crash(tmp_path / str(number), [(point, is_after)])
        assert (state, crashes) == ("claimed", [(point, is_after)])
        # Only a command that dies can miss its answer.
        assert granted == 1 or (granted == 0 and point.effect.startswith("agent")), point
