"""Asks the running bot through the workspace, and waits for its answer."""

from __future__ import annotations

import json
import time
from contextlib import suppress

from gatebot.core.errors import GateError
from gatebot.folder import Folder
from gatebot.workspace.layout import MAX_RECORD_BYTES
from gatebot.workspace.requests import (
    ANSWER,
    MAX_REQUEST_BYTES,
    PROTOCOL,
    REQUEST,
    SEEN,
    TAKEN,
    new_name,
    request_path,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# Long enough for a bot that crashed with a claim in hand to be started again.
_WAIT_ONCE_TAKEN = 60
_FIRST_PAUSE = 0.0002
_LONGEST_PAUSE = 0.05
_UNANSWERED = (
    "The bot took the claim and stopped before it answered. Do not act. "
    "If the claim was recorded, the owner will be asked what became of it."
)


class Timer:
    """The clocks that a command goes by. A test gives its own."""

    now = staticmethod(time.time)
    monotonic = staticmethod(time.monotonic)
    sleep = staticmethod(time.sleep)

    def raise_if_cancelled(self) -> None:
        """Called between two requests, where stopping leaves nothing half done."""


class Channel:
    def __init__(self, folder: Folder, timer: Timer) -> None:
        self._folder = folder
        self._timer = timer

    def ask(self, request: dict[str, Any], patience: float) -> dict[str, Any] | None:
        """The bot's answer, or None if no bot showed for `patience` seconds that it had the request."""
        data = json.dumps({"protocol": PROTOCOL} | request).encode()
        if len(data) > MAX_REQUEST_BYTES:
            raise GateError("The command's arguments are over the limit of 64 KiB.")
        name = new_name()
        try:
            self._folder.write(request_path(name, REQUEST), data, durable=False)
            return self._wait(name, patience) or self._give_up(name)
        finally:
            for ending in (REQUEST, ANSWER):
                with suppress(OSError):
                    self._folder.unlink(request_path(name, ending))

    def _wait(self, name: str, patience: float) -> dict[str, Any] | None:
        timer, pause = self._timer, _FIRST_PAUSE
        sign, give_up_at = self._folder.hint(request_path(name, SEEN)), timer.monotonic() + patience
        while not (answer := self._answer(name)) and timer.monotonic() < give_up_at:
            timer.sleep(pause)
            pause = min(pause * 1.1, _LONGEST_PAUSE)
            if (latest := self._folder.hint(request_path(name, SEEN))) != sign:
                sign, give_up_at = latest, timer.monotonic() + patience
        return answer

    def _give_up(self, name: str) -> dict[str, Any] | None:
        """The bot takes a claim by renaming its request, so either that works or this removal does."""
        if self._folder.unlink(request_path(name, REQUEST)):
            return None
        if not self._folder.hint(request_path(name, TAKEN)):
            return self._answer(name)
        if answer := self._wait(name, _WAIT_ONCE_TAKEN):
            return answer
        raise GateError(_UNANSWERED)

    def _answer(self, name: str) -> dict[str, Any] | None:
        path = request_path(name, ANSWER)
        if not self._folder.hint(path):
            return None
        answer: dict[str, Any] = json.loads(self._folder.read(path, MAX_RECORD_BYTES))
        return answer
