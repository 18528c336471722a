"""Finding the packet that an owner names."""

from gatebot.core.packet import Packet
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
