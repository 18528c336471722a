"""How far the bot has heard the owner."""

from collections.abc import Callable


class Hearing:
    def __init__(self) -> None:
        # All that the owner did before this moment has been taken.
        self.heard_at = 0.0
        # Whether the last poll came back empty. Only that shows that no update is waiting.
        self.is_current = False
        # Whether the last poll came back at all.
        self.is_working = False
        self.on_heard: list[Callable[[], object]] = []
        self.on_wanted: list[Callable[[float], object]] = []
        self._wanted: set[float] = set()

    @property
    def next_wanted(self) -> float | None:
        return min(self._wanted, default=None)

    def has_heard(self, moment: float) -> bool:
        """Whether all before that moment has been taken. If not, a poll is timed to end soon after it."""
        if self.heard_at < moment and moment not in self._wanted:
            self._wanted.add(moment)
            for listener in self.on_wanted:
                listener(moment)
        return self.is_current and self.heard_at >= moment

    def note_empty_poll(self, moment: float) -> None:
        self.heard_at, self.is_current = moment, True
        self._wanted = {wanted for wanted in self._wanted if wanted > moment}
        for listener in self.on_heard:
            listener()
