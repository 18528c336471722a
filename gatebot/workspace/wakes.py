"""How often each item has woken an agent, and which items those runs did not move."""

import json
from contextlib import suppress
from dataclasses import astuple, dataclass

from gatebot.core.instruction import PREFIX
from gatebot.core.packet import Packet
from gatebot.core.text import one_line
from gatebot.folder import Folder
from gatebot.workspace.check_ins import agent_file, agent_files, agent_name
from gatebot.workspace.layout import WAKES
from gatebot.workspace.published_view import PublishedView

FREE_WAKES = 3
MAX_ERROR = 600
_DAMAGE = (OSError, ValueError, TypeError, AttributeError, OverflowError, RecursionError)


@dataclass(frozen=True)
class Wakes:
    count: int = 0
    last_at: float = 0
    # Those after which a later tick found the item as it was, and the scheduler's error for the last.
    in_vain: int = 0
    error: str = ""
    stalled_at: float = 0


@dataclass(frozen=True)
class Stall:
    """An item that its free wakes did not move. For an instruction, `packet_id` and `key` are both its id."""

    agent: str
    packet_id: str
    key: str
    wakes: Wakes


def item_key(packet: Packet) -> str:
    """Changes whenever the item moves, or the owner adds to it."""
    said = [asked.words.text for asked in packet.change_requests]
    return json.dumps([packet.id, packet.state, packet.turn, packet.unsent, packet.error, said])


def read_wakes(folder: Folder, agent: str) -> dict[str, Wakes]:
    return _read(folder, agent_file(agent))


def write_wakes(folder: Folder, agent: str, wakes: dict[str, Wakes]) -> None:
    record = {key: astuple(item) for key, item in wakes.items()}
    # A read-only workspace can still be read.
    with suppress(OSError):
        folder.write(f"{WAKES}/{agent_file(agent)}", json.dumps(record).encode(), durable=False)


def stalls(folder: Folder) -> list[Stall]:
    found = []
    with suppress(OSError):
        for name in agent_files(folder, WAKES):
            for key, wakes in _read(folder, name).items():
                with suppress(*_DAMAGE, LookupError):
                    if wakes.stalled_at:
                        item_id = key if key.startswith(PREFIX) else json.loads(key)[0]
                        packet_id = item_id.encode().decode()
                        found.append(Stall(agent_name(folder, name), packet_id, key, wakes))
    return found


def still_stalled(folder: Folder, found: list[Stall], now: float) -> list[Stall]:
    """An item may have moved since the scheduler last looked."""
    if not found:
        return []
    view = PublishedView(folder, now)
    keys = {instruction.id for instruction in view.overview().open_instructions}
    keys |= {item_key(view.look(stall.packet_id)) for stall in found if stall.packet_id != stall.key}
    return [stall for stall in found if stall.key in keys]


def _read(folder: Folder, name: str) -> dict[str, Wakes]:
    with suppress(*_DAMAGE):
        record = json.loads(folder.read(f"{WAKES}/{name}", 2**24))
        return {key: _checked(Wakes(*values)) for key, values in record.items()}
    return {}


def _checked(read: Wakes) -> Wakes:
    error = one_line(read.error, MAX_ERROR)
    return Wakes(int(read.count), float(read.last_at), int(read.in_vain), error, float(read.stalled_at))
