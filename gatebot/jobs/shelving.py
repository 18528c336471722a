"""Goes on with a "shelve all" that was too large for one transaction."""

from gatebot.runtime.worker import IDLE, Worker
from gatebot.service.shelve_all import shelve_batch
from gatebot.service.unit import Service


class ShelveAllRunner(Worker):
    job = "shelve the rest"
    # Also the pause between two batches, in which a tap gets all the way to its reply.
    lag = 0.03
    needs_clock = True

    def __init__(self, service: Service) -> None:
        super().__init__()
        self._service = service

    async def step(self) -> float:
        async with self._service.begin() as unit:
            question = await unit.tx.questions.being_shelved()
            if not question or not question.shelving:
                return IDLE
            await shelve_batch(unit, question, question.shelving)
        return self.lag
