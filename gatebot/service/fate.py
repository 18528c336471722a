"""What became of an approval, in the words of the export and the history."""

from gatebot.core.packet import Event, State
from gatebot.store.records import Approval

_RELEASES = {
    Event.UNDO: "taken back",
    Event.LAPSE: "lapsed",
    Event.CHANGE: "changed by the agent",
    Event.BREAK: "changed by the agent",
    Event.WITHDRAW: "withdrawn",
    Event.RETRY: "replaced by another try",
    Event.SUCCEED: "an earlier try succeeded",
}
_STATES: dict[State | None, str] = {
    State.APPROVED: "not carried out yet",
    State.CLAIMED: "under way",
    State.UNCONFIRMED: "unconfirmed",
    State.DONE: "done",
    State.FAILED: "failed",
}


def fate(approval: Approval) -> str:
    """It begins with "released" exactly when the caps no longer count the approval."""
    if approval.released_by:
        return f"released: {_RELEASES.get(approval.released_by, 'void')}"
    if approval.is_plan:
        return "plan approved"
    if approval.event is Event.LET_THROUGH:
        return "let through"
    if approval.event is Event.DROP:
        return "dropped"
    # Format version 1 kept no outcome once a packet had moved on.
    return _STATES.get(approval.state, "not recorded")
