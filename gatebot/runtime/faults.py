"""What is wrong just now."""

import logging
import sqlite3
from collections.abc import Callable
from dataclasses import dataclass, replace

from gatebot.core.errors import GateError

log = logging.getLogger(__name__)

# What a full disk, a missing folder or a user's mistake raises, as against a bug.
EXPECTED = (OSError, sqlite3.Error, GateError)


class CannotStart(GateError):
    """A fault that waiting will not mend."""


@dataclass(frozen=True)
class Fault:
    """One that `can_be_told` is announced once it has lasted. One that only `is_listed` is in /status."""

    cause: str
    since: float
    can_be_told: bool
    is_listed: bool = False
    # Seconds for which this kind often mends by itself.
    patience: float = 0


def cause_of(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        # A temporary file's name is new at each try, and would make one fault look like many.
        is_named = isinstance(error.filename, str) and "tmp-" not in error.filename
        return f"{error.strerror} ({error.filename})" if is_named else error.strerror
    return str(error).rstrip(".") or type(error).__name__


class Faults:
    """Each part of the bot has at most one. A cause is logged as it begins, not at every retry."""

    def __init__(self) -> None:
        self._current: dict[object, Fault] = {}
        self.on_noted: Callable[[], object] = lambda: None

    @property
    def has_any(self) -> bool:
        return bool(self._current)

    def note(self, source: object, fault: Fault) -> None:
        if all(known.cause != fault.cause for known in self._current.values()):
            log.warning("%s.", fault.cause)
        self._current[source] = replace(fault, since=self._current.get(source, fault).since)
        self.on_noted()

    def clear(self, source: object) -> None:
        if self._current.pop(source, None) and not self._current:
            log.info("Working again.")

    def causes(self, now: float, lasting: float = 0) -> list[str]:
        """Those that the owner can be told of. One may date from before the clock was put right."""
        faults = (
            fault
            for fault in self._current.values()
            if abs(now - fault.since) >= max(lasting, fault.patience)
        )
        return list(dict.fromkeys(fault.cause for fault in faults if fault.can_be_told))

    def listed(self) -> list[str]:
        faults = self._current.values()
        return list(dict.fromkeys(fault.cause for fault in faults if fault.can_be_told or fault.is_listed))
