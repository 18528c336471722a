"""Getting one exact call approved and claimed, and saying why it was not."""

from collections.abc import Sequence

from gatebot.client.files import File
from gatebot.client.operations import OPEN_STATES, BotUnavailable, Operations, new_claim_key
from gatebot.client.results import Claim, NotApproved, Status
from gatebot.client.timer import Timer
from gatebot.core.call import Call
from gatebot.core.text import prefixed

_RETRY_AFTER = 1


def claim_call(
    operations: Operations, timer: Timer, call: Call, files: Sequence[File], title: str, wait: float
) -> Claim:
    """Raises NotApproved unless the approval is there, or comes within `wait` seconds."""
    give_up_at = timer.monotonic() + wait
    key = new_claim_key()
    while True:
        status = operations.call(call, files, title=title, wait=wait)
        if status.state != "approved":
            raise NotApproved(status)
        try:
            return Claim(operations.claim(call.id, key, is_call=True), operations.report)
        except NotApproved as refusal:
            if refusal.status.state not in OPEN_STATES or timer.monotonic() >= give_up_at:
                raise
        except BotUnavailable:
            if timer.monotonic() >= give_up_at:
                raise
        timer.sleep(_RETRY_AFTER)
        timer.raise_if_cancelled()
        wait = max(give_up_at - timer.monotonic(), 0)


def refusal_text(status: Status) -> str:
    """For a model, or a person, whose call was not made."""
    reasons = {
        "waiting": "The owner has been asked, and has not answered yet. "
        "If they approve, exactly this call is let through once.",
        "paused": "The owner has paused all work, or put this on hold.",
        "shelved": "The owner refused it.",
        "modify": "The owner wants it changed.",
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
