"""The bot's time, which follows Telegram's, so that a wrong system clock expires nothing."""

import time
from collections.abc import Callable

_TOLERANCE = 5


class Clock:
    def __init__(
        self, system: Callable[[], float] = time.time, monotonic: Callable[[], float] = time.monotonic
    ) -> None:
        self.system = system
        self.is_trusted = False
        # Telegram's time at the last poll of an earlier run.
        self.last_known: float | None = None
        self._monotonic = monotonic
        self._offset = system() - monotonic()

    def __call__(self) -> float:
        return self._monotonic() + self._offset

    def trusted_time(self) -> float:
        """For work that cannot wait until Telegram has given the time, and must expire nothing."""
        return self() if self.is_trusted else self.last_known or self()

    def hear(self, telegram_time: float | None) -> None:
        """None is a reply that gave no time, which leaves only the system's to go by."""
        heard = self.system() if telegram_time is None else telegram_time
        if abs(heard - self()) > _TOLERANCE:
            self._offset = heard - self._monotonic()
        self.is_trusted = True
