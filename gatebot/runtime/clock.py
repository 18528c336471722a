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
        # Told when the time is first heard, and when it jumps.
        self.on_set: list[Callable[[], object]] = []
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
        is_off = abs(heard - self()) > _TOLERANCE
        if is_off:
            self._offset = heard - self._monotonic()
        if is_off or not self.is_trusted:
            self.is_trusted = True
            for listener in self.on_set:
                listener()
