"""Filing a call, waiting for its answer, and clearing its folder away afterwards."""

import re
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from gatebot.client.files import File, names_of
from gatebot.client.folder import filing
from gatebot.client.folder.requester import Requester
from gatebot.client.operations import OPEN_STATES, BotUnavailable, is_open, is_still_awaited
from gatebot.client.results import Status
from gatebot.client.timer import Timer
from gatebot.core.call import EXEC, ID_PATTERN, Call
from gatebot.core.errors import GateError, PacketError
from gatebot.core.fields import ASKED_AGAIN, MANIFEST
from gatebot.core.json_writing import dumps
from gatebot.core.jsontext import parse_object
from gatebot.folder import Folder
from gatebot.workspace.layout import MAX_MANIFEST_BYTES, NOT_SERVED, PACKETS, STAGING
from gatebot.workspace.requests import Reply

# How long the bot has to take a new call in. Only then is it known whether a standing approval covers it.
_INTAKE_PATIENCE = 3
_ENDED = ("done", "expired", "modify", "idle")
# Their cards offer Reopen or Try again, which need the folder.
_KEPT_FOR_A_DAY = ("shelved", "failed")
_OLD_AFTER = 24 * 3600
_CLEARED_AT_ONCE = 5
_REPLACED = "A later try with other values has taken its place."
_BOT_DOWN = (
    "The bot is not running, so the call cannot be approved. "
    "It is filed, and reaches the owner once the bot is back."
)


class Calls:
    def __init__(self, folder: Folder, timer: Timer, requester: Requester) -> None:
        self._folder = folder
        self._timer = timer
        self._requester = requester

    def ask(self, call: Call, files: Sequence[File], title: str, wait: float) -> Status:
        give_up_at = self._timer.monotonic() + wait
        reply: Reply = {}
        try:
            stamp = self._requester.news_stamp()
            reply = self.start(call, files, title, wait)
            while (is_open(reply) or _needs_the_bot(reply)) and self._timer.monotonic() < give_up_at:
                self._requester.wait_for_news(stamp, give_up_at)
                stamp = self._requester.news_stamp()
                reply = self.look(call.id, call.covers, max(give_up_at - self._timer.monotonic(), 0))
            if _needs_the_bot(reply):
                reply = {}
                raise BotUnavailable(_BOT_DOWN)
            return Status(reply)
        finally:
            if wait and not is_still_awaited(reply):
                with suppress(GateError, OSError):
                    self.leave(call.id)

    def start(self, call: Call, files: Sequence[File], title: str, waits: float) -> Reply:
        """Files the call unless it is open or refused, and returns where it stands."""
        return self._settled(self._file(call, files, title, waits), call.covers)

    def look(self, packet_id: str, covers: str, waits: float) -> Reply:
        """This also tells the bot that the caller is still there, and `waits` that many seconds more."""
        return self._settled(self._requester.ask("call", id=packet_id, covers=covers, waits=waits), covers)

    def leave(self, packet_id: str) -> None:
        self._requester.ask("call", id=packet_id, has_gone=True)

    def require(self, packet_id: str) -> Call:
        if call := self._read(packet_id):
            return call
        raise GateError(
            f"No call is filed as {packet_id}. It may have ended; `gatebot inbox` lists those that are open."
        )

    def all(self) -> list[Call]:
        return [call for name in self._folder.names(PACKETS) if (call := self._read(name))]

    def remove_if_ended(self, packet_id: str) -> None:
        """The record remembers a call, so its folder is only clutter once it has ended."""
        if self._read(packet_id):
            with suppress(OSError, GateError), self._folder.locked(PACKETS, wait=True):
                self._remove_if(packet_id, _ENDED)

    def _read(self, packet_id: str) -> Call | None:
        """The id is the call's hash, so no other can pass for it."""
        if not re.fullmatch(ID_PATTERN, packet_id):
            return None
        try:
            manifest = self._folder.read(f"{PACKETS}/{packet_id}/{MANIFEST}", MAX_MANIFEST_BYTES)
            call = Call.parse(parse_object(manifest).get("call"))
        except (OSError, PacketError):
            return None
        return call if call and call.id == packet_id else None

    def _file(self, call: Call, files: Sequence[File], title: str, wait: float) -> Reply:
        folder, packet_id = self._folder, call.id
        self._requester.require_workspace()
        with folder.locked(PACKETS, wait=True):
            reply = self._requester.ask("call", id=packet_id, covers=call.covers, waits=wait)
            if not reply["should_file"]:
                return reply
            filing.check_submission(packet_id, files)
            fields = _fields(call, files, title, reply["revision"])
            with filing.staged(folder, packet_id, fields, files):
                filing.move_in(folder, packet_id, dumps(fields), files)
            reply = self._requester.ask("call", id=packet_id)
            if reply["state"] == "invalid":
                folder.remove(f"{PACKETS}/{packet_id}")
                raise GateError(f"The call cannot be put to the owner: {reply['error']}")
            self._clear_old()
        return reply

    def _settled(self, reply: Reply, covers: str) -> Reply:
        """Once the bot has taken the call in."""
        if not reply["served"]:
            raise GateError(NOT_SERVED)
        give_up_at = self._timer.monotonic() + _INTAKE_PATIENCE
        while reply["bot_running"] and _is_being_taken_in(reply) and self._timer.monotonic() < give_up_at:
            self._timer.sleep(0.005)
            reply = self._requester.ask("call", id=reply["id"], covers=covers)
        if reply["has_other_values"]:
            return reply | {"state": "changed", "next": _REPLACED}
        if reply["state"] in _ENDED:
            self.remove_if_ended(reply["id"])
        return reply

    def _remove_if(self, packet_id: str, states: tuple[str, ...]) -> None:
        reply = self._requester.ask("call", id=packet_id)
        if reply["state"] in states and reply["is_recorded"]:
            # Moved first, so that the bot never finds half of it.
            self._folder.remove(STAGING)
            self._folder.rename(f"{PACKETS}/{packet_id}", STAGING, durable=False)
            self._folder.remove(STAGING)

    def _clear_old(self) -> None:
        """Those that nobody came back for."""
        import random

        old = [name for name in self._folder.names(PACKETS) if self._is_old(name)]
        for name in random.sample(old, min(len(old), _CLEARED_AT_ONCE)):
            if self._read(name):
                with suppress(OSError, GateError):
                    self._remove_if(name, (*_ENDED, *_KEPT_FOR_A_DAY))

    def _is_old(self, name: str) -> bool:
        if not re.fullmatch(ID_PATTERN, name):
            return False
        info = self._folder.stat(f"{PACKETS}/{name}")
        return info is not None and time.time() - info.st_mtime > _OLD_AFTER


def _fields(call: Call, files: Sequence[File], title: str, times_asked: int) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    if title:
        fields["title"] = title
    if call.agent:
        fields["agent"] = call.agent
    fields["call"] = call.as_field()
    if call.via != EXEC:
        fields["valid_for"] = "1d"
    if times_asked:
        fields[ASKED_AGAIN] = times_asked
    return fields | {"status": "awaiting_owner", "files": names_of(files)}


def _needs_the_bot(reply: Reply) -> bool:
    return not reply["bot_running"] and reply["state"] in OPEN_STATES


def _is_being_taken_in(reply: Reply) -> bool:
    if reply["state"] == "waiting":
        return not reply["is_recorded"]
    return bool(reply["state"] == "changed")
