"""Finding a packet: as it stands at this moment, or by the id that an owner typed."""

from gatebot.core.packet import Packet, PacketKey
from gatebot.service import ledger
from gatebot.service.unit import Unit


async def packets_named(unit: Unit, typed: str) -> list[Packet]:
    """`trader/budget` names one. A bare id names each packet that has it, in whatever workspace."""
    name, slash, packet_id = typed.rpartition("/")
    workspaces = unit.workspaces.served
    if slash:
        named = unit.workspaces.named(name.strip())
        workspaces = [named] if named else []
    packets = []
    for workspace in workspaces:
        packets += await unit.tx.packets.spelled_like(workspace.id, packet_id.strip())
    return packets


async def current(unit: Unit, key: PacketKey) -> Packet:
    """The packet as it stands now, with any deadline that has passed applied."""
    packet = await unit.tx.packets.require(*key)
    if unit.workspace_of(packet).is_open:
        return await ledger.settle(unit, packet)
    return packet
