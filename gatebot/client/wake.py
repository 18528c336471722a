"""Whether a scheduler should wake the agent, without paying for a run that changes nothing."""

import json
from contextlib import suppress

from gatebot.client.desk import Desk
from gatebot.core.packet import Packet
from gatebot.core.times import DAY
from gatebot.workspace.layout import WAKES
from gatebot.workspace.presence import agent_file

FREE_WAKES = 3


def _key(packet: Packet) -> str:
    """Changes whenever the item moves, or the owner adds to it."""
    said = [instruction.words.text for instruction in packet.instructions]
    return json.dumps([packet.id, packet.state, packet.turn, packet.unsent, packet.error, said])


def should_wake(desk: Desk, agent: str, to_do: list[Packet]) -> bool:
    """An item that three wakes did not move wakes the agent once a day."""
    path, now = f"{WAKES}/{agent_file(agent)}", desk.clock()
    past: dict[str, tuple[int, float]] = {}
    with suppress(OSError, ValueError, TypeError, AttributeError, OverflowError, RecursionError):
        past = {
            key: (int(n), float(at)) for key, (n, at) in json.loads(desk.folder.read(path, 2**24)).items()
        }
    wakes = {key: past.get(key, (0, 0.0)) for key in map(_key, to_do)}
    is_due = any(count < FREE_WAKES or abs(now - last) >= DAY for count, last in wakes.values())
    if is_due:
        wakes = {key: (count + 1, now) for key, (count, _) in wakes.items()}
    if wakes != past:
        with suppress(OSError):
            desk.folder.write(path, json.dumps(wakes).encode(), durable=False)
    return is_due
