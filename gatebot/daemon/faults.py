"""What is wrong just now."""

import logging
from dataclasses import dataclass

from gatebot.core.errors import GateError

log = logging.getLogger(__name__)


class CannotStart(GateError):
    """A fault that waiting will not mend."""


@dataclass(frozen=True)
class Fault:
    cause: str
    since: float
    can_be_told: bool


def cause_of(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror} ({error.filename})" if isinstance(error.filename, str) else error.strerror
    return str(error).rstrip(".") or type(error).__name__


class Faults:
    """Each part of the bot has at most one. A cause is logged as it begins, not at every retry."""

    def __init__(self) -> None:
        self._current: dict[str, Fault] = {}

    def note(self, source: str, fault: Fault) -> None:
        if all(known.cause != fault.cause for known in self._current.values()):
            log.warning("%s.", fault.cause)
        if source not in self._current or self._current[source].cause != fault.cause:
            self._current[source] = fault

    def clear(self, source: str) -> None:
        if self._current.pop(source, None) and not self._current:
            log.info("Working again.")

    def causes(self, now: float, lasting: float = 0) -> list[str]:
        """Those that the owner can be told of. One may date from before the clock was put right."""
        faults = (fault for fault in self._current.values() if abs(now - fault.since) >= lasting)
        return list(dict.fromkeys(fault.cause for fault in faults if fault.can_be_told))
