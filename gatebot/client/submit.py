"""Filing a packet so that the bot never sees half of it."""

import shutil
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path
from typing import Any

from gatebot.client.desk import Desk
from gatebot.core.content import Content, Reading
from gatebot.core.errors import PacketError
from gatebot.core.fields import standard_name
from gatebot.core.jsontext import dumps
from gatebot.core.manifest import MANIFEST
from gatebot.core.packet import Packet, State
from gatebot.core.status import Status, classify
from gatebot.core.times import utc_text
from gatebot.workspace.layout import PACKETS
from gatebot.workspace.packets import MAX_FILES, MAX_PACKET_BYTES, Packets, id_problem

# Asking again needs a new fingerprint, and the owner should see that it is a repeat.
ASKED_AGAIN = "asked_again"
_STAGING = f"{PACKETS}/.staging"


@dataclass(frozen=True)
class Proposal:
    """Without a title among its `fields`, it amends the manifest that is already in the folder."""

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
    staging = Packets(desk.folder, desk.packets.zone, _STAGING)
    # Two runs may wake at once and submit the same id.
    with desk.folder.locked(PACKETS, wait=True):
        # A run that was killed may have left its files.
        desk.folder.remove(_STAGING)
        try:
            return _file(desk.afresh(), staging, proposal)
        finally:
            desk.folder.remove(_STAGING)


def _check(proposal: Proposal) -> None:
    if problem := id_problem(proposal.packet_id):
        raise PacketError(problem)
    names = [path.name for path in proposal.files]
    if MANIFEST in names or len(set(names)) < len(names):
        raise PacketError(f"--file: each needs a name of its own, other than {MANIFEST}")
    if len(names) > MAX_FILES or sum(path.stat().st_size for path in proposal.files) > MAX_PACKET_BYTES:
        raise PacketError(f"--file: the limit is {MAX_FILES} files and 1 GiB a packet")


def _file(desk: Desk, staging: Packets, proposal: Proposal) -> Submission:
    packet_id = proposal.packet_id
    existing = desk.packets.read(packet_id)
    packet = desk.look(packet_id, existing)
    fields, repeats = _stage_files(desk, staging, proposal), _repeats(existing)
    staged = _stage_manifest(staging, packet_id, fields, repeats)
    if proposal.again and packet.state in (State.DONE, State.FAILED, State.EXPIRED):
        while staged.fingerprint in (packet.fingerprint, packet.unsent):
            repeats += 1
            staged = _stage_manifest(staging, packet_id, fields, repeats)
    is_same = existing.content is not None and staged.fingerprint == existing.content.fingerprint
    is_held_back = packet.state is State.IDLE or (
        packet.unsent and classify(packet.status) is not Status.WAITING
    )
    if is_same and not is_held_back:
        return Submission(packet)
    if refusal := _refusal(packet, proposal.revise):
        return Submission(packet, refusal=refusal)
    if (deadline := staged.manifest.expires_utc) and deadline <= desk.clock():
        raise PacketError(f"its deadline, {utc_text(deadline)}, has passed; give a later one with --expires")
    _move_in(desk, staging, packet_id, staged if existing.present else None)
    return Submission(desk.look(packet_id), written=True)


def _refusal(packet: Packet, revise: bool) -> str:
    if packet.state in (State.CLAIMED, State.UNCONFIRMED):
        return "Its approval is in use. Wait until that is reported on, or use another id."
    if revise or packet.state not in (State.WAITING, State.APPROVED):
        return ""
    approved = "asks for a new plan" if packet.is_plan else "voids the approval"
    effect = approved if packet.state is State.APPROVED else "replaces the open card"
    return f"It holds other content. Add --revise, which {effect}, or use another id."


def _repeats(reading: Reading) -> int:
    count = reading.content.fields.get(ASKED_AGAIN) if reading.content else None
    return int(count) if isinstance(count, Decimal) and 0 < count < 10**9 else 0


def _stage_files(desk: Desk, staging: Packets, proposal: Proposal) -> dict[str, Any]:
    """Copies the files given or, with none, those in the folder. Returns the fields for the manifest."""
    packet_id = proposal.packet_id
    given = {path.name: path for path in proposal.files}
    if "title" in proposal.fields:
        fields, names = {}, [*given] or desk.packets.default_files(packet_id)
    else:
        survey = desk.packets.survey(packet_id)
        if survey.error:
            raise PacketError(f"{survey.error}. To write a new manifest, give --title")
        fields, names = survey.fields or {}, [*(given or survey.sizes)]
    for name in names:
        source = given[name].open("rb") if given else desk.folder.open(desk.packets.path(packet_id, name))
        with source, desk.folder.replacing(staging.path(packet_id, name)) as copy:
            shutil.copyfileobj(source, copy)
    return _amended(fields, proposal.fields | ({"files": names} if given else {}))


def _amended(fields: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    replaced = set(map(standard_name, changes))
    return {name: value for name, value in fields.items() if standard_name(name) not in replaced} | changes


def _stage_manifest(staging: Packets, packet_id: str, fields: dict[str, Any], repeats: int) -> Content:
    fields = _amended(fields, ({ASKED_AGAIN: repeats} if repeats else {}) | {"status": "awaiting_owner"})
    staging.folder.write(staging.path(packet_id, MANIFEST), dumps(fields).encode(errors="surrogatepass"))
    reading = staging.read(packet_id)
    if reading.content is None:
        raise PacketError(reading.error.replace(staging.root, PACKETS))
    return reading.content


def _move_in(desk: Desk, staging: Packets, packet_id: str, over_existing: Content | None) -> None:
    """A new packet arrives by one rename. An existing folder keeps its other files; the manifest is last."""
    paths = [*(file.path for file in over_existing.files), MANIFEST] if over_existing else [""]
    for path in paths:
        desk.folder.rename(staging.path(packet_id, path), desk.packets.path(packet_id, path))
