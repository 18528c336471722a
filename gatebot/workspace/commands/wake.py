"""Whether a scheduler should wake the agent, without paying for a run that changes nothing."""

import json
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal

from gatebot.core.packet import Packet, State
from gatebot.core.times import DAY
from gatebot.workspace.check_ins import agent_file
from gatebot.workspace.commands.inbox import briefing_for
from gatebot.workspace.layout import WAKES
from gatebot.workspace.view import View

FREE_WAKES = 3


@dataclass(frozen=True)
class WakeRequest:
    command: Literal["wake"]
    agent: str = ""


def wake(view: View, request: WakeRequest) -> dict[str, Any]:
    to_do = []
    for packet in briefing_for(view, request.agent).to_do:
        if packet.state is not State.APPROVED or view.can_claim(packet):
            to_do.append(packet)
    return {
        "wakeAgent": _should_wake(view, request.agent, to_do),
        "to_do": [{"id": packet.id, "state": packet.state.value} for packet in to_do],
    }


def _key(packet: Packet) -> str:
    """Changes whenever the item moves, or the owner adds to it."""
    said = [instruction.words.text for instruction in packet.instructions]
    return json.dumps([packet.id, packet.state, packet.turn, packet.unsent, packet.error, said])


def _should_wake(view: View, agent: str, to_do: list[Packet]) -> bool:
    """An item that three wakes did not move wakes the agent once a day."""
    path, now = f"{WAKES}/{agent_file(agent)}", view.now
    past: dict[str, tuple[int, float]] = {}
    with suppress(OSError, ValueError, TypeError, AttributeError, OverflowError, RecursionError):
        past = {
            key: (int(n), float(at)) for key, (n, at) in json.loads(view.folder.read(path, 2**24)).items()
        }
    wakes = {key: past.get(key, (0, 0.0)) for key in map(_key, to_do)}
    is_due = any(count < FREE_WAKES or abs(now - last) >= DAY for count, last in wakes.values())
    if is_due:
        wakes = {key: (count + 1, now) for key, (count, _) in wakes.items()}
    if wakes != past:
        with suppress(OSError):
            view.folder.write(path, json.dumps(wakes).encode(), durable=False)
    return is_due
