"""A packet as it stands at this moment."""

from gatebot.core.packet import Packet, PacketKey
from gatebot.service import ledger
from gatebot.service.unit import Unit


async def current(unit: Unit, key: PacketKey) -> Packet:
    """The packet as it stands now, with any deadline that has passed applied."""
    packet = await unit.tx.packets.require(*key)
    return await ledger.settle(unit, packet) if unit.workspace_of(packet).is_open else packet
