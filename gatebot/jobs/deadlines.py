"""Applies what the clock brings: deadlines, lapses, and claims and callers that stay silent."""

from gatebot.runtime.worker import IDLE, Worker
from gatebot.service.calls import forget_silent_callers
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
            due = (await apply_deadlines(unit), await forget_silent_callers(unit))
            await release_duplicates(unit)
        return min((at - unit.now for at in due if at is not None), default=IDLE)
