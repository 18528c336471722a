"""`.gatebot/state.json`: the bot's record of each packet, for the agent's commands."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from pydantic import TypeAdapter

from gatebot.core.briefing import Overview
from gatebot.core.errors import GateError
from gatebot.core.packet import Packet
from gatebot.workspace.folder import Folder
from gatebot.workspace.layout import MAX_RECORD_BYTES, STATE

VERSION = 1
_PACKET = TypeAdapter(Packet)
_OVERVIEW = TypeAdapter(Overview)


def packet_line(packet: Packet) -> bytes:
    return json.dumps(packet.id).encode() + b":" + _PACKET.dump_json(packet, exclude_defaults=True)


def write_state(folder: Folder, overview: Overview, lines: Iterable[bytes]) -> None:
    # Not synced: tickets decide every race, and the bot writes this file again at each start.
    with folder.replacing(STATE, durable=False, shared=False) as file:
        file.write(b'{"version":%d,"overview":%b,"packets":{' % (VERSION, _OVERVIEW.dump_json(overview)))
        file.writelines(_separated(lines))
        file.write(b"\n}}\n")


def _separated(lines: Iterable[bytes]) -> Iterator[bytes]:
    separator = b"\n"
    for line in lines:
        yield separator + line
        separator = b",\n"


@dataclass(frozen=True)
class Published:
    """Records are checked only when asked for, which keeps a long history cheap."""

    overview: Overview
    records: dict[str, dict[str, Any]]

    def packet(self, packet_id: str) -> Packet:
        try:
            return _PACKET.validate_python(self.records.get(packet_id, {"id": packet_id}))
        except ValueError:
            raise _broken(f"its record of {packet_id} is damaged") from None


def read_state(folder: Folder) -> Published | None:
    try:
        state = json.loads(folder.read(STATE, MAX_RECORD_BYTES))
        if state["version"] != VERSION:
            raise GateError(f"{STATE} has version {state['version']}: use the same gatebot as the bot does.")
        if not all(isinstance(record, dict) for record in state["packets"].values()):
            raise ValueError("a record is not an object")
        return Published(_OVERVIEW.validate_python(state["overview"]), state["packets"])
    except FileNotFoundError:
        return None
    except OSError as error:
        raise _broken(str(error.strerror)) from None
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise _broken("it is damaged") from None


def _broken(cause: str) -> GateError:
    return GateError(
        f"Cannot read {STATE} ({cause}), so nothing is approved. A running bot writes it again; try later."
    )
