"""Filing a packet so that the bot never sees half of it."""

import secrets
import shutil
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path
from typing import Any

from gatebot.agent.desk import Desk
from gatebot.core.content import Content, Reading
from gatebot.core.errors import PacketError
from gatebot.core.jsontext import dumps
from gatebot.core.manifest import MANIFEST
from gatebot.core.packet import Packet, State
from gatebot.core.status import Status, classify
from gatebot.workspace.layout import PACKETS
from gatebot.workspace.packets import MAX_FILES, MAX_PACKET_BYTES, Packets, id_problem

# Asking again needs a new fingerprint, and the owner should see that it is a repeat.
ASKED_AGAIN = "asked_again"
_IN_HAND = (State.CLAIMED, State.UNCONFIRMED)


@dataclass(frozen=True)
class Proposal:
    packet_id: str
    fields: dict[str, Any]
    files: list[Path] = field(default_factory=list)
    revise: bool = False
    again: bool = False


@dataclass(frozen=True)
class Submission:
    packet: Packet
    written: bool = False
    refusal: str = ""


def submit(desk: Desk, proposal: Proposal) -> Submission:
    """Raises PacketError, and writes nothing, if the proposal is no valid packet."""
    _check(proposal)
    staging = Packets(desk.folder, desk.packets.zone, f"{PACKETS}/.staging-{secrets.token_hex(6)}")
    try:
        # Two runs may wake at once and submit the same id.
        with desk.folder.locked(PACKETS, wait=True):
            _stage_files(desk, staging, proposal)
            return _file(desk, staging, proposal)
    finally:
        desk.folder.remove(staging.root)


def _check(proposal: Proposal) -> None:
    if problem := id_problem(proposal.packet_id):
        raise PacketError(problem)
    names = [path.name for path in proposal.files]
    if MANIFEST in names or len(set(names)) < len(names):
        raise PacketError(f"--file: each needs a name of its own, other than {MANIFEST}")
    if len(names) > MAX_FILES or sum(path.stat().st_size for path in proposal.files) > MAX_PACKET_BYTES:
        raise PacketError(f"--file: the limit is {MAX_FILES} files and 1 GiB a packet")


def _file(desk: Desk, staging: Packets, proposal: Proposal) -> Submission:
    existing = desk.packets.read(proposal.packet_id)
    packet = desk.look(proposal.packet_id, existing)
    repeats = _repeats(existing)
    staged = _stage_manifest(staging, proposal, repeats)
    known = (packet.fingerprint, packet.unsent)
    if proposal.again and packet.state in (State.DONE, State.FAILED, State.EXPIRED):
        while staged.fingerprint in known:
            repeats += 1
            staged = _stage_manifest(staging, proposal, repeats)
    is_same = existing.content is not None and staged.fingerprint == existing.content.fingerprint
    is_held_back = packet.state is State.IDLE or (
        packet.unsent and classify(packet.status) is not Status.WAITING
    )
    if is_same and not is_held_back:
        return Submission(packet)
    if packet.state in _IN_HAND:
        return Submission(packet, refusal="Its approval is in use. Report on that first, or use another id.")
    if packet.state in (State.WAITING, State.APPROVED) and not proposal.revise:
        effect = "voids the approval" if packet.state is State.APPROVED else "replaces the open card"
        return Submission(
            packet, refusal=f"It holds other content. Add --revise, which {effect}, or use another id."
        )
    _move_in(desk, staging, proposal.packet_id, staged if existing.present else None)
    return Submission(desk.look(proposal.packet_id), written=True)


def _repeats(reading: Reading) -> int:
    count = reading.content.fields.get(ASKED_AGAIN) if reading.content else None
    return int(count) if isinstance(count, Decimal) and 0 < count < 10**9 else 0


def _stage_files(desk: Desk, staging: Packets, proposal: Proposal) -> None:
    """The files given or, with none, those that the agent has already put in the folder."""
    packet_id = proposal.packet_id
    given = {path.name: path for path in proposal.files}
    for name in given or desk.packets.default_files(packet_id):
        with (
            given[name].open("rb")
            if given
            else desk.folder.open(desk.packets.path(packet_id, name)) as source,
            desk.folder.replacing(staging.path(packet_id, name)) as copy,
        ):
            shutil.copyfileobj(source, copy)


def _stage_manifest(staging: Packets, proposal: Proposal, repeats: int) -> Content:
    files = [path.name for path in proposal.files]
    given = proposal.fields | {"files": files, ASKED_AGAIN: repeats, "status": "awaiting_owner"}
    fields = {name: value for name, value in given.items() if value}
    staging.folder.write(
        staging.path(proposal.packet_id, MANIFEST), dumps(fields).encode(errors="surrogatepass")
    )
    reading = staging.read(proposal.packet_id)
    if reading.content is None:
        raise PacketError(reading.error.replace(staging.root, PACKETS))
    return reading.content


def _move_in(desk: Desk, staging: Packets, packet_id: str, over_existing: Content | None) -> None:
    """A new packet arrives by one rename. An existing folder keeps its other files; the manifest is last."""
    paths = [*(file.path for file in over_existing.files), MANIFEST] if over_existing else [""]
    for path in paths:
        desk.folder.rename(staging.path(packet_id, path), desk.packets.path(packet_id, path))
