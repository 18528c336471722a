"""Each operation, as requests to the bot's routes. Every request is safe to repeat."""

import json
import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any
from urllib.parse import quote, urlencode

from gatebot.client.files import File, check_files, names_of
from gatebot.client.operations import (
    CLAIM_WAIT,
    LONGEST_POLL,
    BotUnavailable,
    is_open,
    is_still_awaited,
)
from gatebot.client.remote.form import with_body
from gatebot.client.remote.transport import Request, Transport, Unreachable
from gatebot.client.results import (
    Grant,
    Inbox,
    InboxText,
    NotApproved,
    Reported,
    Status,
    Submitted,
    Tidied,
    Wake,
)
from gatebot.client.server_settings import Server
from gatebot.client.timer import Timer
from gatebot.core.call import Call
from gatebot.core.errors import GateError, PacketError
from gatebot.core.fields import MANIFEST
from gatebot.core.jsontext import parse_object
from gatebot.core.text import clip
from gatebot.folder import EXECUTABLE, SHARED, Folder
from gatebot.workspace.layout import REPLIES, id_problem
from gatebot.workspace.requests import MAX_NOTE, Reply

# How long a request is repeated for, unless its caller waits for longer anyway.
_PATIENCE = 3
# The work is done by then, so a report waits out a restart of the bot.
_PATIENCE_FOR_A_REPORT = 45
_RETRY_AFTER = 0.5
_ATTACHMENT = re.compile(rf"{re.escape(REPLIES)}/([\w-]+/[\w-]+(?:\.\w+)?)")
# A wait is made anew for each try, so that it asks only for the time that is left.
_Asked = Request | Callable[[], Request]


class RemoteOperations:
    # A proxy may end a request that is silent for longer.
    longest_poll: float = LONGEST_POLL / 2

    def __init__(self, server: Server, timer: Timer) -> None:
        self._transport = Transport(server, timer)
        self._timer = timer

    def submit(
        self,
        packet_id: str,
        fields: Mapping[str, Any],
        files: Sequence[File] | None = None,
        *,
        revise: bool = False,
        again: bool = False,
    ) -> Submitted:
        if problem := id_problem(packet_id):
            raise PacketError(problem)
        check_files(files or ())
        if files is not None and fields.get("files") is None:
            fields = {**fields, "files": names_of(files)}
        request = Request("PUT", _path("packets", packet_id, revise=revise, again=again))
        return Submitted(self._ask(with_body(request, fields, files or ())))

    def check(self, packet_id: str, wait: float = 0) -> Status:
        give_up_at = self._timer.monotonic() + wait

        def poll() -> Request:
            hold = self._hold(give_up_at)
            return Request("GET", _path("packets", packet_id, wait=hold), hold=hold)

        while True:
            facts = self._ask(poll, give_up_at)
            if not is_open(facts) or not self._pause(give_up_at):
                return Status(facts)

    def claim(
        self,
        packet_id: str,
        key: str,
        *,
        accept_edits: bool = False,
        is_call: bool = False,
        covers: str = "",
        wait: float = CLAIM_WAIT,
    ) -> Grant:
        began = self._timer.monotonic()
        query: dict[str, Any] = {"accept_edits": accept_edits} | ({"covers": covers} if is_call else {})
        while True:
            hold = min(self._hold(began + wait), 1)
            path = _path("packets", packet_id, "claim", wait=hold, **query)
            request = Request("POST", path, headers={"Idempotency-Key": key}, hold=hold)
            # If it arrived, only this key can still get the grant.
            facts = self._ask(request, if_it_arrived=began + CLAIM_WAIT)
            if "file_urls" in facts:
                return self._fetch(facts, began + CLAIM_WAIT)
            is_deaf = facts.pop("needs_telegram", False)
            if not facts.pop("should_wait", False):
                raise NotApproved(Status(facts))
            if not self._pause(began + wait):
                if is_deaf and wait:
                    raise BotUnavailable("The bot cannot hear Telegram. Nothing was spent. Do not act.")
                raise NotApproved(Status(facts))

    def report(
        self,
        packet_id: str,
        *,
        outcome: str = "done",
        note: str = "",
        approval: str | None = None,
        spent: str | None = None,
    ) -> Reported:
        fields = {"outcome": outcome, "note": clip(note, 2 * MAX_NOTE), "approval": approval, "spent": spent}
        request = with_body(Request("POST", _path("packets", packet_id, "done")), fields)
        return Reported(self._ask(request, self._timer.monotonic() + _PATIENCE_FOR_A_REPORT))

    def withdraw(self, packet_id: str) -> Reported:
        return Reported(self._ask(Request("DELETE", _path("packets", packet_id))))

    def inbox(self, agent: str = "") -> Inbox:
        """The key says which agent it is, here as everywhere."""
        return Inbox(self._ask(Request("GET", _path("inbox"))))

    def inbox_text(self, agent: str = "") -> InboxText:
        return InboxText(self._ask(Request("GET", _path("inbox", text=True))))

    def wake(self, agent: str = "", last_error: str = "") -> Wake:
        fields = {"last_error": clip(last_error, MAX_NOTE)}
        return Wake(self._ask(with_body(Request("POST", _path("wake")), fields)))

    def tidy(self) -> Tidied:
        return Tidied(self._ask(Request("POST", _path("tidy"))))

    def call(self, call: Call, files: Sequence[File] = (), *, title: str = "", wait: float = 0) -> Status:
        give_up_at = self._timer.monotonic() + wait
        check_files(files)
        request = Request("POST", _path("calls", waits=wait))
        facts = self._ask(with_body(request, {"call": call.as_field(), "title": title}, files), give_up_at)

        def poll() -> Request:
            hold, left = self._hold(give_up_at), max(give_up_at - self._timer.monotonic(), 0)
            path = _path("calls", facts["id"], covers=call.covers, waits=left, wait=hold)
            return Request("GET", path, hold=hold)

        try:
            while is_open(facts) and self._pause(give_up_at):
                facts = self._ask(poll, give_up_at)
            return Status(facts)
        finally:
            if wait and not is_still_awaited(facts):
                # One try, as the bot notices by itself a few seconds later.
                with suppress(GateError):
                    self._transport.send(Request("DELETE", _path("calls", facts["id"], "caller")))

    def filed_call(self, packet_id: str) -> Call:
        for call in self.filed_calls():
            if call.id == packet_id:
                return call
        raise GateError(
            f"No call is filed as {packet_id}. It may have ended; `gatebot inbox` lists those that are open."
        )

    def filed_calls(self) -> list[Call]:
        _, data = self._send(Request("GET", _path("calls")))
        # Read as a manifest is, so that every number stays as it was.
        return [call for call in map(Call.parse, parse_object(data)["calls"]) if call]

    def whose_key(self) -> Reply:
        """The agent's `name` and `workspace`."""
        return self._ask(Request("GET", _path("agent")))

    def _hold(self, give_up_at: float) -> float:
        return min(max(give_up_at - self._timer.monotonic(), 0), self.longest_poll)

    def _pause(self, give_up_at: float) -> bool:
        """Between two requests of a wait. Returns False once that is over."""
        self._timer.raise_if_cancelled()
        if self._timer.monotonic() >= give_up_at:
            return False
        self._timer.sleep(0.005)
        return True

    def _ask(self, request: _Asked, give_up_at: float = 0, if_it_arrived: float = 0) -> Reply:
        _, data = self._send(request, give_up_at, if_it_arrived)
        text = data.decode()
        for name in dict.fromkeys(_ATTACHMENT.findall(text)):
            try:
                self._fetch_attachment(name)
            except Unreachable:
                # Each further one would only add to the delay.
                break
            except (GateError, OSError):
                continue
        facts: Reply = json.loads(_ATTACHMENT.sub(_local_attachment, text))
        return facts

    def _send(self, request: _Asked, give_up_at: float = 0, if_it_arrived: float = 0) -> tuple[int, bytes]:
        """Repeats it until `give_up_at` or, if a try may have reached the bot, until `if_it_arrived`."""
        give_up_at = max(give_up_at, self._timer.monotonic() + _PATIENCE)
        while True:
            try:
                return _checked(*self._transport.send(request() if callable(request) else request))
            except Unreachable as error:
                if error.may_have_arrived:
                    give_up_at = max(give_up_at, if_it_arrived)
                if self._timer.monotonic() >= give_up_at:
                    raise
            self._timer.sleep(_RETRY_AFTER)
            if not if_it_arrived:
                self._timer.raise_if_cancelled()

    def _fetch(self, facts: Reply, give_up_at: float) -> Grant:
        """The approved files, into a new private folder. Without them, the claim has failed."""
        import shutil
        import tempfile

        path = ""
        try:
            folder = Folder(path := tempfile.mkdtemp(prefix="gatebot-claim-"))
            folder.write(MANIFEST, facts["manifest"].encode(errors="surrogatepass"), durable=False)
            for name in facts["files"]:
                if not facts["file_urls"][name].startswith("/v1/"):
                    raise GateError(f"{name} is not on the bot's own server.")
                mode = EXECUTABLE if name in facts["executable_files"] else SHARED
                keep = partial(_keep, folder, name, mode, facts["file_hashes"][name])
                request = Request("GET", facts["file_urls"][name], sink=keep)
                status, _ = self._send(request, give_up_at, if_it_arrived=give_up_at)
                if status != 200:
                    raise GateError(f"The bot does not have {name}.")
        except (GateError, OSError) as error:
            shutil.rmtree(path, ignore_errors=True)
            with suppress(GateError):
                note = "Nothing was done: the agent could not fetch the approved files."
                self.report(facts["id"], outcome="failed", note=note, approval=facts["approval"])
            raise GateError(f"The approved files could not be fetched. Do not act. {error}") from None
        return Grant(facts | {"path": path})

    def _fetch_attachment(self, name: str) -> None:
        os.makedirs(_cache(), mode=0o700, exist_ok=True)
        folder = Folder(_cache())
        if not folder.stat(name):
            keep = partial(_keep, folder, name, SHARED, "")
            self._send(Request("GET", f"/v1/attachments/{quote(name)}", sink=keep))


def _cache() -> str:
    return os.path.join(
        os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "gatebot", "replies"
    )


def _local_attachment(found: re.Match[str]) -> str:
    """The path of its copy, in JSON. One that could not be fetched stays as it is."""
    path = os.path.join(_cache(), found[1])
    return json.dumps(path)[1:-1] if os.path.isfile(path) else found[0]


def _keep(folder: Folder, name: str, mode: int, wanted_hash: str, pieces: Iterable[bytes]) -> None:
    import hashlib

    digest = hashlib.sha256()
    with folder.replacing(name, durable=False, mode=mode) as file:
        for piece in pieces:
            digest.update(piece)
            file.write(piece)
        if wanted_hash and wanted_hash != f"sha256:{digest.hexdigest()}":
            raise GateError(f"{name} is not the file that was approved.")


def _checked(status: int, data: bytes) -> tuple[int, bytes]:
    """A refusal that is about a packet has its state, and is a result."""
    try:
        facts = json.loads(data)
    except ValueError:
        facts = None
    if not isinstance(facts, dict):
        raise Unreachable(f"The bot's reply cannot be read (status {status}).", True)
    if status == 200 or (status in (404, 409) and "state" in facts):
        return status, data
    cause = clip(str(facts.get("error")), 1000)
    if status in (413, 422):
        raise PacketError(cause)
    if status >= 500:
        raise Unreachable(f"The bot has a fault: {cause}", True)
    raise GateError(f"The bot refused the request: {cause}")


def _path(*parts: str, **query: object) -> str:
    path = "/".join(quote(part, safe="", errors="replace") for part in parts)
    return f"/v1/{path}?{urlencode(query)}".removesuffix("?")
