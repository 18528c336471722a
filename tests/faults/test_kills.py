"""`kill -9` at random moments, while several cycles are under way."""

import asyncio
import itertools
import random
import signal
from contextlib import suppress

import pytest

from tests.faults.cycle import Cycles
from tests.faults.share import amount, repeats
from tests.support.process import until

SHARDS = repeats(1, 10)
KILLS = amount(3, 50)
LANES = 3


async def kill_at_random(running, chance):
    """Most kills follow one of the bot's calls closely, or nearly all would find it asleep."""
    calls, before = running.tg.calls, running.tg.calls.total()
    running.process = await running.spawn()
    if chance.random() < 0.1:
        await asyncio.sleep(chance.uniform(0, 2))
    else:
        await until(lambda: calls.total() > before or running.process.returncode)
        enough = before + chance.randint(1, 25)
        with suppress(TimeoutError):
            async with asyncio.timeout(chance.uniform(2, 4)):
                await until(lambda: calls.total() >= enough)
        await asyncio.sleep(chance.uniform(0, 0.03))
    assert await running.stop(signal.SIGKILL) == -signal.SIGKILL, running.output


@pytest.mark.parametrize("seed", range(SHARDS))
async def test_kills_at_random_moments_lose_and_double_nothing(running, figures, seed):
    running.env |= {"GATEBOT_UNDO_WINDOW": "0", "GATEBOT_CARDS_PER_HOUR": "1000"}
    cycles, chance, numbers = Cycles(running, action_seconds=0.1), random.Random(seed), itertools.count()

    async def keep_playing():
        while figures["kills"] < KILLS:
            await cycles.play(next(numbers))

    async with asyncio.TaskGroup() as lanes:
        for _ in range(LANES):
            lanes.create_task(keep_playing())
        while figures["kills"] < KILLS:
            await kill_at_random(running, chance)
            figures["kills"] += 1
        await running.start()
    figures.update(await cycles.judge())
