"""The next step for a call. It is repeated or left, and never claimed or revised by hand."""

from gatebot.core.call import EXEC
from gatebot.core.packet import Event, Packet, State
from gatebot.core.text import visible

_STEPS = {
    State.WAITING: "No answer yet. Go on without it, and do not work around it.",
    State.MODIFY: "The owner wants it changed. Follow their words with another call; do not repeat this one.",
    State.SHELVED: "The owner refused it. Do not repeat it or work around it.",
    State.EXPIRED: "It was not run. Making the call again asks again.",
    State.CLAIMED: "It is running. Do not repeat it.",
    State.DONE: "It was run. Making the call again asks again.",
    State.FAILED: "It failed. Making the call again asks again.",
}


def call_step(packet: Packet) -> str | None:
    if not packet.call_via:
        return None
    if packet.event is Event.UNREPORTED:
        return "It was let through, and whether it ran is not known. Making the call again asks again."
    if packet.state is not State.APPROVED:
        return _STEPS.get(packet.state)
    if packet.call_via == EXEC and packet.has_input:
        return "Repeat the whole command line, with the input that was piped to it."
    if packet.call_via == EXEC:
        return f"Run `gatebot exec --id {packet.id}`."
    exact = visible(packet.call_text).replace("\n", " ") or f"it is in packets/{packet.id}/manifest.json"
    return f"Make exactly this call again, once, and it is let through: {exact}"
