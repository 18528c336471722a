"""What the client returns. Each has the fields of the command's `--json`, which `as_dict` gives."""

from collections.abc import Callable
from decimal import Decimal, InvalidOperation
from types import TracebackType
from typing import Any, Self

from gatebot.core.errors import PacketError


class Result:
    """It keeps every field of the reply, as some come only in certain states."""

    def __init__(self, facts: dict[str, Any]) -> None:
        self.__dict__.update(facts)

    def as_dict(self) -> dict[str, Any]:
        return {name: value for name, value in self.__dict__.items() if not name.startswith("_")}

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.as_dict()!r})"


class Status(Result):
    """Where a packet stands."""

    id: str
    state: str
    revision: int
    title: str | None
    agent: str | None
    amount: str | None
    currency: str | None
    approval: str | None
    expires_utc: str | None
    amended: bool
    standing: str | None
    claimed_utc: str | None
    spent: str | None
    answer: str | None
    choice: str | None
    owner_words: str
    delegate: str | None
    quoted: str | None
    owner_files: list[str]
    instructions: list[dict[str, Any]]
    error: str | None
    duplicate_of: str | None
    note: str | None
    can_withdraw: bool
    next: str
    bot_running: bool
    served: bool


class Submitted(Status):
    written: bool
    refusal: str | None


class Reported(Status):
    refusal: str | None


class Grant(Status):
    """`path` is a local folder with the approved copy, and `files` are the paths inside it."""

    path: str
    files: list[str]
    not_authorized: list[str]
    approved_by: list[dict[str, Any]]


class Claim(Grant):
    """A grant to report on. In a `with` block it does so for you: done, or unknown if the block raises."""

    def __init__(self, grant: Grant, report: Callable[..., Reported]) -> None:
        super().__init__(grant.as_dict())
        self._report = report
        self._is_reported = False
        # The outcome and the note of a report that was refused, and what that raised.
        self._refused: tuple[str, str, Exception] | None = None

    def done(
        self, *, outcome: str = "done", note: str = "", spent: str | float | Decimal | None = None
    ) -> Reported:
        """Reports on exactly this approval. A report that is refused can be made again."""
        try:
            report = self._report(
                self.id, outcome=outcome, note=note, approval=self.approval, spent=figure(spent)
            )
        except Exception as error:
            if spent is not None:
                note = f"Not counted, as the figure was refused: spent {spent}. {note}".strip()
            if outcome not in ("done", "failed"):
                outcome = "unknown"
            self._refused = (outcome, note, error)
            raise
        self._is_reported = True
        return report

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        if self._is_reported:
            return
        if self._refused and error in (None, self._refused[2]):
            self.done(outcome=self._refused[0], note=self._refused[1])
        elif kind is None:
            self.done()
        else:
            # Only its type: an exception's text may hold anything that the program had in hand.
            self.done(outcome="unknown", note=f"The run raised {kind.__name__}.")


class Inbox(Result):
    to_do: list[dict[str, Any]]
    leave_alone: list[dict[str, Any]]
    shelved: list[dict[str, Any]]
    notices: list[dict[str, Any]]
    plan: dict[str, Any] | None
    plans: list[dict[str, Any]]
    paused: bool
    owner_instructions: list[dict[str, Any]]
    rules: list[dict[str, Any]]
    other_ids: list[str]
    actions: list[dict[str, Any]]
    capped_currencies: list[str]
    decisions_restored: bool
    bot_running: bool
    served: bool


class InboxText(Result):
    text: str
    bot_running: bool
    served: bool


class Wake(Result):
    wakeAgent: bool
    to_do: list[dict[str, str]]
    bot_running: bool
    served: bool


class Tidied(Result):
    """`tidied` has an `id` and the `status` written for each packet, and `failed` an `id` and an `error`."""

    tidied: list[dict[str, str]]
    failed: list[dict[str, str]]
    bot_running: bool
    served: bool


class NotApproved(Exception):
    """A claim was refused. `status` says why, and what to do next."""

    def __init__(self, status: Status) -> None:
        super().__init__(f"{status.id}: {status.state}. {status.next}")
        self.status = status


def figure(spent: str | float | Decimal | None) -> str | None:
    """A number as text that reads one way: "12.345" could be twelve thousand, and "12.3450" cannot."""
    if spent is None or isinstance(spent, str):
        return spent
    try:
        text = format(Decimal(str(spent)), "f")
    except InvalidOperation:
        raise PacketError("spent: give a number, such as 142.50") from None
    return f"{text}0" if "." in text else text
