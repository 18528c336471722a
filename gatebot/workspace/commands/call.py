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


@dataclass(frozen=True)
class CallRequest:
    """`waits` is for how many seconds the caller will wait for the answer."""

    command: Literal["call"]
    id: str
    waits: Annotated[float, Field(ge=0, le=30 * DAY)] = 0
    has_gone: bool = False


def call(view: View, request: CallRequest) -> dict[str, Any]:
    """`is_recorded` says that the bot has taken in what is filed, and so has tried any standing approval."""
    view.note_finished_editing(request.id)
    if request.has_gone:
        view.note_caller_gone(request.id)
    elif request.waits:
        view.note_waiting_caller(request.id, request.waits)
    recorded, packet = view.recorded(request.id), view.look(request.id)
    if packet.state is State.MISSING and packet.before_missing is State.MODIFY and packet.answer:
        # The owner's words stand for their day, though the folder has gone.
        is_over = view.now >= packet.answer.at + CALL_LIFE
        packet = packet if is_over else replace(packet, state=State.MODIFY)
    return packet_facts(packet) | {
        "should_file": _is_over(packet, view.now),
        "is_recorded": recorded.turn == packet.turn,
    }


def _is_over(packet: Packet, now: float) -> bool:
    if packet.state is State.SHELVED:
        return now >= refused_until(packet)
    # Whatever else was written under its id is no call, and is replaced.
    return packet.state in _OVER or not packet.call_via
