"""Getting one exact call approved and claimed, and saying why it was not."""

from collections.abc import Callable, Sequence

from gatebot.client.files import File
from gatebot.client.operations import OPEN_STATES, BotUnavailable, Operations, new_claim_key
from gatebot.client.results import Claim, NotApproved, Status
from gatebot.client.timer import Timer
from gatebot.core.call import Call
from gatebot.core.errors import GateError
from gatebot.core.text import prefixed

_RETRY_AFTER = 1
_WAIT_FOR_A_TURN = 20
_TAKEN = ("claimed", "done", "failed")


class CallChanged(GateError):
    """What it would do is no longer what the owner was shown."""


def claim_call(
    operations: Operations,
    timer: Timer,
    call: Call,
    files: Sequence[File],
    title: str,
    wait: float,
    work_out: Callable[[], Call] | None = None,
) -> Claim:
    """Raises NotApproved unless the approval is there, or comes within `wait` seconds.

    `work_out` gives the call as it would be made now. If that differs, this raises CallChanged.
    """
    give_up_at = timer.monotonic() + wait
    key = new_claim_key()
    while True:
        timer.raise_if_cancelled()
        status = operations.call(call, files, title=title, wait=max(give_up_at - timer.monotonic(), 0))
        # A rival may take one use of a standing approval, and the next is then to be had for the asking.
        has_more_uses = bool(status.standing) and timer.monotonic() < give_up_at + _WAIT_FOR_A_TURN
        if status.state in _TAKEN and has_more_uses:
            continue
        if status.state != "approved":
            raise NotApproved(status)
        _require_same(call, work_out)
        try:
            grant = operations.claim(status.id, key, is_call=True, covers=call.covers)
        except NotApproved as refusal:
            if refusal.status.state in (*_TAKEN, "waiting") and has_more_uses:
                continue
            if refusal.status.state not in OPEN_STATES or timer.monotonic() >= give_up_at:
                raise
        except BotUnavailable:
            if timer.monotonic() >= give_up_at:
                raise
        else:
            return _if_still_same(Claim(grant, operations.report), call, work_out)
        timer.sleep(_RETRY_AFTER)


def _if_still_same(claim: Claim, call: Call, work_out: Callable[[], Call] | None) -> Claim:
    """The claim may have waited for the undo window."""
    try:
        _require_same(call, work_out)
    except (GateError, OSError):
        claim.done(outcome="failed", note="It was not run: it had changed since it was approved.")
        raise
    return claim


def _require_same(call: Call, work_out: Callable[[], Call] | None) -> None:
    now = work_out() if work_out else call
    if (now.id, now.covers) != (call.id, call.covers):
        raise CallChanged("It keeps changing, so no approval can cover it.")


def refusal_text(status: Status) -> str:
    """For a model, or a person, whose call was not made."""
    reasons = {
        "waiting": "The owner has been asked, and has not answered yet. "
        "If they approve, exactly this call is let through once.",
        "paused": "The owner has paused all work, or put this on hold.",
        "shelved": "The owner refused it.",
        "modify": "The owner wants it changed.",
        "done": "Another caller has just used that, and run the same call.",
        "claimed": "The same call is already running.",
        "unconfirmed": "The same call may already have happened, and the owner is being asked about that.",
    }
    lines = [f"Not run: this call needs the owner's approval. {reasons.get(status.state, status.next)}"]
    if status.state in ("shelved", "modify") and (status.owner_words or status.owner_files):
        said = "\n".join([status.owner_words, *(f"(attached: {file})" for file in status.owner_files)])
        lines += ["The owner's words:", prefixed(said.strip(), "> ")]
    if status.state == "modify":
        return "\n".join([*lines, "Follow them with a different call. Do not repeat this one."])
    return "\n".join(
        [*lines, "Go on without it. Do not retry it now, and do not work around it by other means."]
    )
