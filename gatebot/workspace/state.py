"""`.gatebot/state.json`: the bot's record of each packet, for the agent's commands while it is stopped."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from pydantic import TypeAdapter

from gatebot.core.briefing import Overview
from gatebot.core.errors import GateError
from gatebot.core.packet import FIRST_WORKSPACE, Packet, State
from gatebot.core.packet_json import PACKET_JSON
from gatebot.folder import READABLE, Folder
from gatebot.workspace.layout import MAX_RECORD_BYTES, STATE, clear_way

VERSION = 3
_LINES_A_WRITE = 1000
_OVERVIEW = TypeAdapter(Overview)


def packet_line(packet: Packet) -> bytes:
    if packet.state is State.APPROVED and packet.amendment:
        # A script that ignored the edit would act on the old content.
        packet = replace(packet, state=State.AMENDED)
    return json.dumps(packet.id).encode() + b":" + PACKET_JSON.dump_json(packet, exclude_defaults=True)


def write_state(
    folder: Folder, workspace: str, overview: Overview, briefed: list[str], lines: Sequence[bytes]
) -> None:
    # Not synced: it grants nothing, and the bot writes it again at each start.
    with folder.replacing(STATE, durable=False, mode=READABLE) as file:
        file.write(b'{"version":%d,"workspace":%b,' % (VERSION, json.dumps(workspace).encode()))
        file.write(b'"overview":%b,' % _OVERVIEW.dump_json(overview))
        file.write(b'"briefed":%b,"packets":{' % json.dumps(briefed).encode())
        file.writelines(_separated(lines))
        file.write(b"\n}}\n")


def raise_version(folder: Folder) -> None:
    """From here on, the commands of an older gatebot refuse the workspace."""
    clear_way(folder, STATE)
    folder.write(STATE, b'{"version":%d}' % VERSION, mode=READABLE)


def _separated(lines: Sequence[bytes]) -> Iterator[bytes]:
    """In large pieces, as each write waits for its turn at the interpreter."""
    for start in range(0, len(lines), _LINES_A_WRITE):
        yield (b",\n" if start else b"\n") + b",\n".join(lines[start : start + _LINES_A_WRITE])


@dataclass(frozen=True)
class Published:
    """Records are checked only when asked for, which keeps a long history cheap."""

    workspace: str
    overview: Overview
    records: dict[str, dict[str, Any]]
    # The packets that a run may have to act on, and the work that was finished last.
    briefed: list[str]

    def packet(self, packet_id: str) -> Packet:
        record = {"id": packet_id, "workspace": self.workspace} | self.records.get(packet_id, {})
        try:
            packet = PACKET_JSON.validate_python(record)
        except ValueError:
            raise _broken(f"its record of {packet_id} is damaged") from None
        if packet.state is State.AMENDED:
            return replace(packet, state=State.APPROVED)
        return packet


def read_state(folder: Folder) -> Published | None:
    try:
        state = json.loads(folder.read(STATE, MAX_RECORD_BYTES))
        if state["version"] == 1:
            raise GateError("gatebot has been upgraded. Start the bot once, and it converts this workspace.")
        if state["version"] == 2:
            # Its records name their workspace unless that is the first.
            state["workspace"] = FIRST_WORKSPACE
        elif state["version"] != VERSION:
            raise GateError(f"{STATE} has version {state['version']}: use the same gatebot as the bot does.")
        if not all(isinstance(record, dict) for record in state["packets"].values()):
            raise ValueError("a record is not an object")
        overview = _OVERVIEW.validate_python(state["overview"])
        return Published(
            str(state["workspace"]), overview, state["packets"], list(map(str, state["briefed"]))
        )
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
