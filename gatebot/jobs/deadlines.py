"""Applies what the clock brings: deadlines, lapses, and claims that stay silent."""

from gatebot.runtime.worker import IDLE, Worker
from gatebot.service.take_in import apply_deadlines, release_duplicates
from gatebot.service.unit import Service


class DeadlineKeeper(Worker):
    job = "apply a deadline"
    lag = 0.2
    needs_clock = True

    def __init__(self, service: Service) -> None:
        super().__init__()
        self._service = service

    async def step(self) -> float:
        async with self._service.begin() as unit:
            due_at = await apply_deadlines(unit)
            await release_duplicates(unit)
        return IDLE if due_at is None else due_at - unit.now
