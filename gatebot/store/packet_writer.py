"""The one way to write a packet. It is a module of its own so that import-linter can keep it to service/."""

from gatebot.core.packet import Packet, PacketKey
from gatebot.store.database import Transaction


async def save_packet(tx: Transaction, packet: Packet) -> Packet:
    tx.changed[packet.key] = packet
    tx.changed_workspaces.add(packet.workspace)
    return await tx.packets._put(packet)


async def delete_packet(tx: Transaction, key: PacketKey) -> None:
    """Only for one that nothing names."""
    await tx.packets._sql("DELETE FROM packets WHERE workspace = ? AND id = ?", *key)
