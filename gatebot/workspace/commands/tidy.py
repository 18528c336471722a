"""Which manifests should have another status, so that what reads only those files sees the answer."""

import hashlib
from dataclasses import dataclass
from typing import Any, Literal

from gatebot.core.briefing import AS_TEXT, Scope
from gatebot.core.fields import MANIFEST
from gatebot.core.packet import State
from gatebot.core.status import Status, classify
from gatebot.workspace.layout import MAX_MANIFEST_BYTES
from gatebot.workspace.state import read_state
from gatebot.workspace.view import View

_ENDED = (State.SHELVED, State.EXPIRED)


@dataclass(frozen=True)
class TidyRequest:
    command: Literal["tidy"]


def tidy(view: View, request: TidyRequest) -> dict[str, Any]:
    """Each of `changes` has the status to write, and the hash of the manifest that it is meant for."""
    changes = (_change(view, packet_id) for packet_id in sorted(_candidates(view)))
    return {"changes": list(filter(None, changes))}


def _candidates(view: View) -> set[str]:
    """A briefing has the latest answers, and state.json the old ones, with no folder read."""
    ids = {
        packet.id
        for packet in view.briefed(Scope(limits=AS_TEXT))
        if _due_status(packet.state, packet.status)
    }
    if published := read_state(view.folder):
        for packet_id, record in published.records.items():
            if _due_status(str(record.get("state")), str(record.get("status", ""))):
                ids.add(packet_id)
    return ids


def _change(view: View, packet_id: str) -> dict[str, str] | None:
    try:
        # Before the look, so that any later edit shows as another hash.
        manifest = view.folder.read(view.packets.path(packet_id, MANIFEST), MAX_MANIFEST_BYTES)
    except OSError:
        return None
    recorded, reading = view.recorded(packet_id), view.read(packet_id)
    if (
        not view.may_see(recorded)
        or not reading.content
        or reading.content.fingerprint != recorded.fingerprint
    ):
        return None
    # Only the bot ends a packet: an answer given before the deadline may still be on its way to it.
    if view.look(packet_id, reading).state is not recorded.state:
        return None
    if status := _due_status(recorded.state, reading.status or ""):
        return {"id": packet_id, "status": status, "sha256": hashlib.sha256(manifest).hexdigest()}
    return None


def _due_status(state: str, status: str) -> str:
    """A status such as `cancelled` or `draft` is the agent's own word, and stays."""
    if state in _ENDED and status != state and classify(status) in (Status.WAITING, Status.IDLE):
        return str(state)
    if state == State.WAITING and status in _ENDED:
        # The owner has reopened it.
        return "awaiting_owner"
    return ""
