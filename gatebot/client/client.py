"""The agent's operations, as a Python program uses them."""

import os
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar, overload

from gatebot.client.calls import CallChanged, claim_call
from gatebot.client.connect import connect
from gatebot.client.files import File, check_files
from gatebot.client.operations import new_claim_key
from gatebot.client.results import Claim, Inbox, InboxText, Reported, Status, Submitted, Tidied, Wake, figure
from gatebot.client.server_settings import given_server, own_folder
from gatebot.client.timer import Timer
from gatebot.core.call import Call
from gatebot.core.errors import PacketError

if TYPE_CHECKING:
    from pathlib import Path

Function = TypeVar("Function", bound=Callable[..., Any])
GivenFile = str | os.PathLike[str] | File

_LONGEST_TITLE = 150
_MOST_CHANGES = 5


class Client:
    def __init__(
        self,
        workspace: str | os.PathLike[str] | None = None,
        *,
        url: str | None = None,
        key: str | None = None,
        timer: Timer | None = None,
    ) -> None:
        """`workspace` holds `packets/`. On another machine than the bot's, give its `url` and a `key`.

        Default: $GATEBOT_URL with $GATEBOT_AGENT_KEY, then $GATEBOT_WORKSPACE, then the current folder.
        """
        server = given_server(url, key) if url or key or not workspace else None
        given = workspace or os.environ.get("GATEBOT_WORKSPACE") or "."
        self._workspace = own_folder() if server else os.path.realpath(os.path.expanduser(given))
        self._timer = timer or Timer()
        # Two agents of one workspace may send the same notice, and must not get the same id for it.
        self._notice_salt = server.key if server else ""
        self._connect = partial(connect, self._workspace, server=server)
        self._operations = self._connect(self._timer)

    @property
    def workspace(self) -> "Path":
        from pathlib import Path

        return Path(self._workspace)

    def submit(
        self,
        packet_id: str,
        fields: Mapping[str, Any],
        files: Sequence[GivenFile] | None = None,
        *,
        revise: bool = False,
        again: bool = False,
    ) -> Submitted:
        """Files a packet. Without a title among `fields`, they amend the manifest that is in its folder.

        `files` replace those that it had, so an empty list leaves none. Default: those in its folder.
        Raises PacketError, and writes nothing, if it is no valid packet.
        """
        by_value = None if files is None else self._by_value(files)
        return self._operations.submit(packet_id, fields, by_value, revise=revise, again=again)

    def ask(
        self,
        packet_id: str,
        question: str,
        *,
        number: bool = False,
        options: Sequence[str] = (),
        agent: str = "",
        wait: float = 0,
        again: bool = False,
    ) -> Status:
        """Asks for words, a number or one of `options`. Once its state is "answered", `answer` has it."""
        if isinstance(options, str):
            raise PacketError("options: give a list of 2 to 8 choices")
        if number and options:
            raise PacketError("ask for a number or give options, not both")
        fields: dict[str, Any] = {"title": question, "expects": "number" if number else "text"}
        if options:
            fields |= {"expects": "choice", "options": list(options)}
        filed = self.submit(packet_id, _with_agent(fields, agent), again=again)
        if filed.refusal or not wait:
            return filed
        return self.check(packet_id, wait)

    def notify(
        self,
        text: str,
        files: Sequence[GivenFile] = (),
        *,
        packet_id: str | None = None,
        agent: str = "",
    ) -> Submitted:
        """Sends the owner a message that needs no answer. With no id, the same one is sent once a day."""
        title, _, rest = text.strip().partition("\n")
        if not title:
            raise PacketError("give the text to send")
        fields = {"title": title, "summary": rest.strip() or None, "expects": "nothing"}
        if len(title) > _LONGEST_TITLE:
            fields |= {"title": "A message from the agent", "summary": text}
        by_value = self._by_value(files)
        packet_id = packet_id or _notice_id(
            f"{self._notice_salt}{agent}\n{text}", by_value, self._timer.now()
        )
        return self.submit(packet_id, _with_agent(fields, agent), by_value)

    def withdraw(self, packet_id: str) -> Reported:
        """Closes a packet's card, or gives up an approval that has not been claimed."""
        return self._operations.withdraw(packet_id)

    def inbox(self, agent: str = "") -> Inbox:
        """What to do now, and what to leave alone. It counts as the agent's check-in."""
        return self._operations.inbox(agent)

    def inbox_text(self, agent: str = "") -> InboxText:
        """The same, as GATE.md words it."""
        return self._operations.inbox_text(agent)

    def wake(self, agent: str = "", last_error: str = "") -> Wake:
        """Whether a scheduler should start the agent. `last_error` is why its previous run failed."""
        return self._operations.wake(agent, last_error)

    def tidy(self) -> Tidied:
        """Writes `shelved` or `expired` as the status of the packets that are so, and unchanged."""
        return self._operations.tidy()

    def check(self, packet_id: str, wait: float = 0) -> Status:
        """The packet's state, after up to `wait` seconds of waiting for the owner. It changes nothing."""
        return self._operations.check(packet_id, wait)

    def claim(self, packet_id: str, *, accept_edits: bool = False) -> Claim:
        """Takes up an approval, once. Raises NotApproved if it is refused, and GateError on a fault.

        One that the owner amended is refused unless you `accept_edits`, and so work from their version.
        """
        grant = self._operations.claim(packet_id, new_claim_key(), accept_edits=accept_edits)
        return Claim(grant, self._operations.report)

    def claim_call(self, call: Call, *, wait: float = 0, title: str = "") -> Claim:
        """Asks for one exact call, and claims its approval if that is there or comes within `wait` seconds.

        Raises NotApproved otherwise. The call asks once, however often this is repeated.
        """
        files = self._by_value([path for path, _ in call.all_files])
        return claim_call(self._operations, self._timer, call, files, title, wait)

    def claim_current(self, work_out: Callable[[], Call], *, wait: float = 0, title: str = "") -> Claim:
        """The same for the call that `work_out` gives. If that changes meanwhile, the owner is asked anew."""
        give_up_at = self._timer.monotonic() + wait

        def attempt() -> Claim:
            call, left = work_out(), max(give_up_at - self._timer.monotonic(), 0)
            files = self._by_value([path for path, _ in call.all_files])
            return claim_call(self._operations, self._timer, call, files, title, left, work_out)

        for _ in range(_MOST_CHANGES):
            with suppress(CallChanged):
                return attempt()
        return attempt()

    @overload
    def guard(self, function: Function, /) -> Function: ...

    @overload
    def guard(self, /, *, wait: float = 0, ignore: Sequence[str] = ()) -> Callable[[Function], Function]: ...

    def guard(
        self, function: Callable[..., Any] | None = None, /, *, wait: float = 0, ignore: Sequence[str] = ()
    ) -> Callable[..., Any]:
        """A decorator: each call of the function needs an approval, and without one returns the refusal.

        `ignore` names the arguments, attributes and variables that an approval does not cover.
        """
        # It loads pydantic and asyncio, which no command needs.
        from gatebot.client.guard.decorator import guarded

        decorate = partial(guarded, self._connect, self._timer, wait, ignore)
        return decorate(function) if function else decorate

    def done(
        self,
        packet_id: str,
        *,
        outcome: str = "done",
        note: str = "",
        approval: str | None = None,
        spent: str | float | Decimal | None = None,
    ) -> Reported:
        """Reports on an approval, an answer or an instruction. `outcome` is "done", "failed" or "unknown"."""
        return self._operations.report(
            packet_id, outcome=outcome, note=note, approval=approval, spent=figure(spent)
        )

    def _by_value(self, files: Sequence[GivenFile]) -> list[File]:
        by_value = []
        for file in files:
            if not isinstance(file, File):
                file = File.at(os.fspath(file), self._workspace)
            by_value.append(file)
        return by_value


def _notice_id(text: str, files: Sequence[File], now: float) -> str:
    import hashlib

    check_files(files)
    digest = hashlib.sha256(text.encode(errors="surrogatepass"))
    for file in files:
        with file.open() as stream:
            digest.update(hashlib.file_digest(stream, "sha256").digest())  # type: ignore[call-overload]
    day = time.strftime("%Y-%m-%d", time.gmtime(now))
    return f"notice-{day}-{digest.hexdigest()[:8]}"


def _with_agent(fields: dict[str, Any], agent: str) -> dict[str, Any]:
    return fields | {"agent": agent} if agent else fields
