"""What each of the bot's loops runs."""

import asyncio
from abc import ABC, abstractmethod

# The longest sleep. Whatever gives a worker something to do wakes it sooner.
IDLE = 300.0
# For a worker that looks for what no event tells of, such as a file edited in place on a network share.
LOOK_AGAIN = 30.0


class Worker(ABC):
    # Completes "Cannot …".
    job: str
    # How long changes gather before a step. Only what the owner is waiting for goes without.
    lag = 0.0
    # Whether it writes times into the record, and so waits until Telegram has given the time.
    needs_clock = False
    # Whether it goes by how far the owner has been heard, and so is woken after each empty poll.
    follows_polls = False

    def __init__(self) -> None:
        self.woken = asyncio.Event()
        self._lag_timer: asyncio.TimerHandle | None = None

    def wake(self) -> None:
        if not self.lag:
            self.woken.set()
        elif not self._lag_timer:
            self._lag_timer = asyncio.get_running_loop().call_later(self.lag, self._end_lag)

    def _end_lag(self) -> None:
        self._lag_timer = None
        self.woken.set()

    @abstractmethod
    async def step(self) -> float:
        """Does a little of what is due, and returns the seconds until there is more."""
