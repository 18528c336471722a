"""Reading a packet as the bot must: with the actions on offer in mind."""

import asyncio
from dataclasses import replace

from gatebot.core.actions import shown_command
from gatebot.core.content import Reading
from gatebot.core.errors import PacketError
from gatebot.core.manifest import MANIFEST
from gatebot.core.packet import Packet, State
from gatebot.daemon.gate import Gate
from gatebot.store.database import Transaction
from gatebot.workspace.layout import require_packets

# Past this, hashing again would keep the owner waiting, and unchanged stamps are taken as proof.
_REHASH_BYTES = 8 * 2**20
_UNDECIDED = (State.WAITING, State.APPROVED, State.IDLE)


def read_packet(gate: Gate, packet: Packet) -> Reading:
    reading = gate.packets.read(packet.id)
    if not reading.present:
        require_packets(gate.folder)
    is_past = reading.content is not None and reading.content.fingerprint == packet.fingerprint
    # An action that the owner has since removed does not break the packets that once used it.
    if is_past and (packet.before_invalid or packet.state) not in (*_UNDECIDED, State.INVALID):
        return reading
    return _with_command(gate, packet.id, reading)


async def read_for_approval(gate: Gate, tx: Transaction, packet: Packet) -> Reading:
    """The folder as it is at this moment."""
    require_packets(gate.folder)
    revision = await tx.revisions.require(packet.id, packet.revision)
    is_large = sum(file.size for file in revision.files) > _REHASH_BYTES
    watched = await tx.watches.get(packet.id) if is_large and not packet.unsent else None
    if watched and gate.packets.stamp(packet.id, watched.paths) == watched.stamp:
        reading = Reading(status=packet.status, content=revision.content(gate.zone))
    else:
        reading = await asyncio.to_thread(gate.packets.read, packet.id)
    return _with_command(gate, packet.id, reading)


def keep_snapshot(gate: Gate, packet_id: str, reading: Reading) -> None:
    if reading.content:
        gate.snapshots.keep(reading.content, lambda file, target: gate.packets.copy(packet_id, file, target))


def _with_command(gate: Gate, packet_id: str, reading: Reading) -> Reading:
    if not reading.content or not reading.content.manifest.action:
        return reading
    try:
        return replace(reading, command=shown_command(gate.policy.actions, reading.content.manifest))
    except PacketError as error:
        cause = f"{gate.packets.path(packet_id, MANIFEST)}: {error}"
        return Reading(status=reading.status, error=cause, refused=reading.content.fingerprint)
