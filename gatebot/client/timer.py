"""The clocks that a command goes by."""

import time


class Timer:
    """A test gives its own."""

    now = staticmethod(time.time)
    monotonic = staticmethod(time.monotonic)
    sleep = staticmethod(time.sleep)

    def raise_if_cancelled(self) -> None:
        """Called between two requests, where stopping leaves nothing half done."""
