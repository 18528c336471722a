"""An idle worker sleeps for minutes, so whatever gives it work has to wake it."""

import asyncio

from gatebot.core.times import HOUR
from gatebot.jobs.deadlines import DeadlineKeeper
from gatebot.runtime.faults import Fault


def put_to_sleep(world):
    for loop in world.bot.loops:
        if loop.worker._lag_timer:
            loop.worker._lag_timer.cancel()
        loop.worker.lag = 0
        loop.worker.woken.clear()


def awake(world):
    return {type(loop.worker).__name__ for loop in world.bot.loops if loop.worker.woken.is_set()}


async def test_an_empty_poll_wakes_only_those_that_wait_to_hear_the_owner(world):
    put_to_sleep(world)
    await world.bot.polling.attempt()
    assert awake(world) - {"Publisher", "GateMdWriter", "Heartbeat"} == {
        "ActionRunner",
        "AgentWaker",
        "DigestSender",
    }


async def test_a_jump_of_the_clock_wakes_every_worker(world):
    put_to_sleep(world)
    world.bot.service.clock.hear(world.now + 1)
    assert not awake(world)
    world.bot.service.clock.hear(world.now + HOUR)
    assert all(loop.worker.woken.is_set() for loop in world.bot.loops)


async def test_a_fault_wakes_the_notifier_which_then_keeps_looking(world):
    notifier = next(loop for loop in world.bot.loops if type(loop.worker).__name__ == "FaultAlerter")
    assert await notifier.attempt() > 60
    put_to_sleep(world)
    world.bot.faults.note("disk", Fault("The disk is full", world.now, can_be_told=True))
    assert awake(world) == {"FaultAlerter"}
    assert await notifier.attempt() <= 5


async def test_a_worker_with_a_lag_is_woken_after_it_and_again_for_a_later_change():
    worker = DeadlineKeeper(None)
    worker.lag = 0.01
    for _ in range(2):
        worker.woken.clear()
        worker.wake()
        assert not worker.woken.is_set()
        await asyncio.wait_for(worker.woken.wait(), 5)
