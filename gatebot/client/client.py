"""The agent's operations on one workspace."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from functools import partial

from gatebot.client.channel import Timer
from gatebot.client.requester import Requester
from gatebot.client.results import Claim, Inbox, InboxText, Reported, Status, Submitted, Tidied, Wake
from gatebot.core.errors import PacketError
from gatebot.core.text import clip
from gatebot.folder import Folder
from gatebot.workspace.layout import NOT_SERVED, PACKETS
from gatebot.workspace.requests import MAX_NOTE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from decimal import Decimal
    from pathlib import Path
    from typing import Any, TypeVar, overload

    from gatebot.core.call import Call

    Function = TypeVar("Function", bound=Callable[..., Any])
else:
    # These are slow to import, and a program may still ask for the types.
    Any = object
    Decimal = float

_LONGEST_TITLE = 150


class Client:
    def __init__(
        self, workspace: str | os.PathLike[str] | None = None, *, timer: Timer | None = None
    ) -> None:
        """`workspace` holds `packets/`. Default: $GATEBOT_WORKSPACE, then the current folder."""
        given = workspace or os.environ.get("GATEBOT_WORKSPACE") or "."
        self._folder = Folder(os.path.realpath(os.path.expanduser(given)))
        self._timer = timer or Timer()
        self.requester = Requester(self._folder, self._timer)

    @property
    def workspace(self) -> Path:
        return self._folder.root

    def submit(
        self,
        packet_id: str,
        fields: Mapping[str, Any],
        files: Sequence[str | os.PathLike[str]] | None = None,
        *,
        revise: bool = False,
        again: bool = False,
    ) -> Submitted:
        """Files a packet. Without a title among `fields`, they amend the manifest that is in its folder.

        `files` replace those that it had, so an empty list leaves none. Default: those in its folder.
        Raises PacketError, and writes nothing, if it is no valid packet.
        """
        from gatebot.client import filing

        paths = [os.fspath(file) for file in files or ()]
        has_files = files is not None and fields.get("files") is None
        if has_files:
            fields = {**fields, "files": filing.file_names(paths)}
        elif paths and fields["files"] != filing.file_names(paths):
            raise PacketError('files: give them as the argument or in the field "files", not both')
        filing.check_submission(packet_id, paths)
        self.requester.require_workspace()
        # Two runs may wake at once and submit the same id.
        with (
            self._folder.locked(PACKETS, wait=True),
            filing.staged(self._folder, packet_id, dict(fields), paths),
        ):
            answer = self._ask(
                "submit", id=packet_id, has_files=has_files or bool(paths), revise=revise, again=again
            )
            manifest, replaced = answer.pop("manifest"), answer.pop("replaced", ())
            if manifest:
                filing.move_in(self._folder, packet_id, manifest, paths)
                filing.move_out(self._folder, packet_id, replaced)
        return Submitted(answer | {"written": bool(manifest)})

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
        return filed if filed.refusal or not wait else self.check(packet_id, wait)

    def notify(
        self,
        text: str,
        files: Sequence[str | os.PathLike[str]] = (),
        *,
        packet_id: str | None = None,
        agent: str = "",
    ) -> Submitted:
        """Sends the owner a message that needs no answer. With no id, the same one is sent once a day."""
        from gatebot.client.filing import notice_id

        title, _, rest = text.strip().partition("\n")
        if not title:
            raise PacketError("give the text to send")
        fields = {"title": title, "summary": rest.strip() or None, "expects": "nothing"}
        if len(title) > _LONGEST_TITLE:
            fields |= {"title": "A message from the agent", "summary": text}
        packet_id = packet_id or notice_id(
            f"{agent}\n{text}", [os.fspath(file) for file in files], self._timer.now()
        )
        return self.submit(packet_id, _with_agent(fields, agent), files)

    def withdraw(self, packet_id: str) -> Reported:
        """Closes a packet's card, or gives up an approval that has not been claimed."""
        from gatebot.client.manifest_status import set_status

        before = self._ask("check", id=packet_id)
        if not before["can_withdraw"]:
            is_over = before["state"] == "idle"
            return Reported(
                before
                | {"refusal": None if is_over else "There is no open card or unclaimed approval to withdraw."}
            )
        with self._folder.locked(PACKETS, wait=True):
            set_status(self._folder, packet_id, "withdrawn")
        after = self._ask("check", id=packet_id)
        return Reported(
            after
            | {"refusal": None if after["state"] == "idle" else "It moved on before it could be withdrawn."}
        )

    def inbox(self, agent: str = "") -> Inbox:
        """What to do now, and what to leave alone. It counts as the agent's check-in."""
        return Inbox(self._ask("inbox", agent=agent))

    def inbox_text(self, agent: str = "") -> InboxText:
        """The same, as GATE.md words it."""
        return InboxText(self._ask("inbox", agent=agent, as_text=True))

    def wake(self, agent: str = "", last_error: str = "") -> Wake:
        """Whether a scheduler should start the agent. `last_error` is why its previous run failed."""
        return Wake(self._ask("wake", agent=agent, last_error=clip(last_error, MAX_NOTE)))

    def tidy(self) -> Tidied:
        """Writes `shelved` or `expired` as the status of the packets that are so, and unchanged."""
        answer = self._ask("tidy")
        tidied, failed = [], []
        for change in answer.pop("changes"):
            from gatebot.client.manifest_status import set_status

            try:
                # A submit may be revising it.
                with self._folder.locked(PACKETS, wait=True):
                    if set_status(self._folder, change["id"], change["status"], change["sha256"]):
                        tidied.append({"id": change["id"], "status": change["status"]})
            except OSError as error:
                failed.append({"id": change["id"], "error": str(error.strerror)})
        return Tidied(answer | {"tidied": tidied, "failed": failed})

    def check(self, packet_id: str, wait: float = 0) -> Status:
        """The packet's state, after up to `wait` seconds of waiting for the owner. It changes nothing."""
        give_up_at = self._timer.monotonic() + wait
        while True:
            self._timer.raise_if_cancelled()
            stamp = self.requester.news_stamp()
            status = Status(self._ask("check", id=packet_id))
            may_change = status.served and status.state in ("waiting", "paused")
            if not may_change or self._timer.monotonic() >= give_up_at:
                return status
            self.requester.wait_for_news(stamp, give_up_at)

    def claim(self, packet_id: str, *, accept_edits: bool = False) -> Claim:
        """Takes up an approval, once. Raises NotApproved if it is refused, and GateError on a fault.

        One that the owner amended is refused unless you `accept_edits`, and so work from their version.
        """
        return Claim(self.requester.claim(id=packet_id, accept_edits=accept_edits), self)

    def claim_call(self, call: Call, *, wait: float = 0, title: str = "") -> Claim:
        """Asks for one exact call, and claims its approval if that is there or comes within `wait` seconds.

        Raises NotApproved otherwise. The call asks once, however often this is repeated.
        """
        from gatebot.client.calls import claim_call

        return claim_call(self, call, wait, title)

    if TYPE_CHECKING:

        @overload
        def guard(self, function: Function, /) -> Function: ...

        @overload
        def guard(self, /, *, wait: float = 0) -> Callable[[Function], Function]: ...

    def guard(self, function: Callable[..., Any] | None = None, /, *, wait: float = 0) -> Callable[..., Any]:
        """A decorator: each call of the function needs an approval, and without one returns the refusal."""
        from gatebot.client.guard import guarded

        return guarded(self, wait, function) if function else partial(guarded, self, wait)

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
        answer = self._ask(
            "done",
            id=packet_id,
            outcome=outcome,
            note=clip(note, 2 * MAX_NOTE),
            approval=approval,
            spent=_figure(spent),
        )
        if status := answer.pop("status"):
            from gatebot.client.manifest_status import set_status

            set_status(self._folder, packet_id, status)
        return Reported(answer)

    def _ask(self, command: str, **arguments: object) -> dict[str, Any]:
        answer = self.requester.ask(command, **arguments)
        if answer["served"] or "next" not in answer:
            return answer
        state = "waiting" if answer["state"] == "sent" else answer["state"]
        return answer | {"state": state, "next": NOT_SERVED}


def _figure(spent: str | float | Decimal | None) -> str | None:
    """A number as text that reads one way: "12.345" could be twelve thousand, and "12.3450" cannot."""
    if spent is None or isinstance(spent, str):
        return spent
    from decimal import Decimal, InvalidOperation

    try:
        text = format(Decimal(str(spent)), "f")
    except InvalidOperation:
        raise PacketError("spent: give a number, such as 142.50") from None
    return f"{text}0" if "." in text else text


def _with_agent(fields: dict[str, Any], agent: str) -> dict[str, Any]:
    return fields | {"agent": agent} if agent else fields
