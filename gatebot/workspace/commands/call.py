"""Where a call stands, and whether its caller should file it."""

from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal

from pydantic import Field

from gatebot.core.evidence import CALL_LIFE, refused_until
from gatebot.core.packet import Packet, State
from gatebot.core.times import DAY
from gatebot.workspace.facts import packet_facts
from gatebot.workspace.view import View

_OVER = (State.DONE, State.FAILED, State.EXPIRED, State.IDLE, State.MISSING, State.INVALID)
# Modify asks for other values, so only Shelve refuses those too.
_REPLACEABLE = (State.WAITING, State.APPROVED, State.PAUSED, State.CHANGED, State.MODIFY)


@dataclass(frozen=True)
class CallRequest:
    """`waits` is for how many seconds the caller will wait for the answer."""

    command: Literal["call"]
    id: str
    waits: Annotated[float, Field(ge=0, le=30 * DAY)] = 0
    has_gone: bool = False
    # What the call covers besides its id, or None to ask only where that id stands.
    covers: str | None = None


def call(view: View, request: CallRequest) -> dict[str, Any]:
    """`is_recorded` says that the bot has taken in what is filed, and so has tried any standing approval."""
    view.note_finished_editing(request.id)
    if request.has_gone:
        view.note_caller_gone(request.id)
    elif request.waits:
        view.note_waiting_caller(request.id, request.waits)
    if request.covers == view.recorded(request.id).covers:
        view.use_standing_approval(request.id)
    recorded, packet = view.recorded(request.id), view.look(request.id)
    if packet.state is State.MISSING and packet.before_missing is State.MODIFY and packet.answer:
        # The owner's words stand for their day, though the folder has gone.
        is_over = view.now >= packet.answer.at + CALL_LIFE
        packet = packet if is_over else replace(packet, state=State.MODIFY)
    has_other_values = packet.state in _REPLACEABLE and request.covers not in (None, packet.covers)
    return packet_facts(packet) | {
        "has_other_values": has_other_values,
        "should_file": has_other_values or _is_over(packet, view.now),
        "is_recorded": recorded.turn == packet.turn,
    }


def _is_over(packet: Packet, now: float) -> bool:
    if packet.state is State.SHELVED:
        return now >= refused_until(packet)
    if packet.state is State.CLAIMED:
        return packet.gives_way_to_next_try
    # Whatever else was written under its id is no call, and is replaced.
    return packet.state in _OVER or not packet.call_via
