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
        self._monotonic = monotonic
        self._offset = system() - monotonic()

    def __call__(self) -> float:
        return self._monotonic() + self._offset

    def hear(self, telegram_time: float | None) -> None:
        """None is a reply that gave no time, which leaves only the system's to go by."""
        heard = self.system() if telegram_time is None else telegram_time
        if abs(heard - self()) > _TOLERANCE:
            self._offset = heard - self._monotonic()
        self.is_trusted = True
