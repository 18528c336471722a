"""What the agent's free-text status means. It is never an answer."""

import re
from enum import Enum, auto


class Status(Enum):
    """Draft is a kind of idle. The last four say that the packet is over, and closed does not say how."""

    WAITING = auto()
    IDLE = auto()
    DRAFT = auto()
    FINISHED = auto()
    FAILED = auto()
    CANCELLED = auto()
    CLOSED = auto()


OVER = (Status.FINISHED, Status.FAILED, Status.CANCELLED, Status.CLOSED)


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_ASKING = _words(
    "await awaits awaiting wait waits waiting pending need needs needed require requires required"
    " review blocked ready proposed submitted please"
)
_HEDGING = _words(
    "go not no non never un pre t almost nearly partly partially half will would should can could be"
    " once if when until unless before soon yet maybe"
)
# "sent_to_owner" is a question, though "sent" alone is finished.
_HANDED_OVER = re.compile(
    r"\b(to|for|with) (the )?(owner|human|approval|approver|approve|sign ?off|decision|feedback|telegram|you)"
)
_DRAFT = _words("draft drafting wip")
_REVISING = _words("revision revisions revised change changes edit edits")
_IDLE = _words("approved shelved rejected declined denied paused hold parked deferred snoozed idle expired")
_COMPLETE = _words("done finished complete completed")
_FINISHED = _COMPLETE | _words("launched published posted sent shipped executed deployed live")
_CANCELLED = _words("cancelled canceled withdrawn abandoned superseded obsolete aborted")
_CLOSED = _words("archived closed")
_FAILED = _words("failed")


def classify(status: str) -> Status:
    """Anything in doubt is waiting: an extra question costs less than a lost one."""
    in_order = re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", status).lower())
    words = set(in_order)
    if words & (_ASKING | _HEDGING) or "?" in status or _HANDED_OVER.search(" ".join(in_order)):
        return Status.WAITING
    if words & _FAILED:
        return Status.FAILED
    if words & _CANCELLED:
        # "launched_then_cancelled" may have spent its amount.
        return Status.CLOSED if words & _FINISHED else Status.CANCELLED
    if words & _FINISHED:
        # "draft_complete" and "changes_done" want reading.
        is_handed_in = words & _DRAFT or (words & _REVISING and words & _FINISHED <= _COMPLETE)
        return Status.WAITING if is_handed_in else Status.FINISHED
    if words & _CLOSED:
        return Status.CLOSED
    if words & _DRAFT:
        return Status.DRAFT
    return Status.IDLE if words & _IDLE else Status.WAITING
