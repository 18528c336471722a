"""How a request reaches the running bot."""

import json
from contextlib import suppress
from typing import Any, Protocol

from gatebot.client.timer import Timer
from gatebot.core.errors import GateError
from gatebot.folder import Folder
from gatebot.workspace.heartbeat import is_beating
from gatebot.workspace.layout import MAX_RECORD_BYTES
from gatebot.workspace.requests import (
    MAX_REQUEST_BYTES,
    REPLY,
    REQUEST,
    SEEN,
    TAKEN,
    Reply,
    new_name,
    request_path,
)

# How long a bot has to show that it has seen a request. All but a claim can then do without it.
_PATIENCE = 2
_CLAIM_PATIENCE = 5
# Long enough for a bot that crashed with a claim in hand to be started again.
_WAIT_ONCE_TAKEN = 60
_FIRST_PAUSE = 0.0002
_LONGEST_PAUSE = 0.05
_NO_REPLY = (
    "The bot took the claim and stopped before it answered. Do not act. "
    "If the claim was recorded, the owner will be asked what became of it."
)


class Link(Protocol):
    def ask(self, request: dict[str, Any]) -> Reply | None:
        """Any request but a claim. None if no bot replied."""

    def claim(self, request: dict[str, Any]) -> Reply | None:
        """None only if no bot replied and nothing was spent."""


class RequestFiles:
    """The link through `.gatebot/requests/`."""

    def __init__(self, folder: Folder, timer: Timer) -> None:
        self._folder = folder
        self._timer = timer

    def ask(self, request: dict[str, Any]) -> Reply | None:
        if not is_beating(self._folder, self._timer.now()):
            return None
        try:
            return self._send(request, _PATIENCE)
        except OSError:
            # A read-only workspace can still be read.
            return None

    def claim(self, request: dict[str, Any]) -> Reply | None:
        return self._send(request, _CLAIM_PATIENCE)

    def _send(self, request: dict[str, Any], patience: float) -> Reply | None:
        """The bot's reply, or None if no bot showed for `patience` seconds that it had the request."""
        data = json.dumps(request).encode()
        if len(data) > MAX_REQUEST_BYTES:
            raise GateError("The command's arguments are over the limit of 64 KiB.")
        name = new_name()
        try:
            self._folder.write(request_path(name, REQUEST), data, durable=False)
            return self._wait(name, patience) or self._give_up(name)
        finally:
            for ending in (REQUEST, REPLY):
                with suppress(OSError):
                    self._folder.unlink(request_path(name, ending))

    def _wait(self, name: str, patience: float) -> Reply | None:
        timer, pause = self._timer, _FIRST_PAUSE
        sign = self._folder.hint(request_path(name, SEEN))
        give_up_at = timer.monotonic() + patience
        while not (reply := self._reply(name)) and timer.monotonic() < give_up_at:
            timer.sleep(pause)
            pause = min(pause * 1.1, _LONGEST_PAUSE)
            if (latest := self._folder.hint(request_path(name, SEEN))) != sign:
                sign, give_up_at = latest, timer.monotonic() + patience
        return reply

    def _give_up(self, name: str) -> Reply | None:
        """The bot takes a claim by renaming its request, so either that works or this removal does."""
        if self._folder.unlink(request_path(name, REQUEST)):
            return None
        if not self._folder.hint(request_path(name, TAKEN)):
            return self._reply(name)
        if reply := self._wait(name, _WAIT_ONCE_TAKEN):
            return reply
        raise GateError(_NO_REPLY)

    def _reply(self, name: str) -> Reply | None:
        path = request_path(name, REPLY)
        if not self._folder.hint(path):
            return None
        reply: Reply = json.loads(self._folder.read(path, MAX_RECORD_BYTES))
        return reply
