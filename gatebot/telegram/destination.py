"""Following the chat when it moves."""

from gatebot.core.packet import OPEN
from gatebot.daemon.gate import Gate
from gatebot.service.outbox import bring_back
from gatebot.store.database import Transaction


async def meet_bot(gate: Gate, tx: Transaction, bot_id: int) -> None:
    if tx.meta.bot_id not in (None, bot_id):
        # Another bot numbers its messages afresh, and cannot edit the last one's.
        await tx.links.clear()
        await tx.updates.clear()
        await tx.remember(slots={}, destination=None)
    await tx.remember(bot_id=bot_id)
    await follow_destination(gate, tx)


async def follow_move(gate: Gate, tx: Transaction, old_chat_id: int, new_chat_id: int) -> None:
    destination = tx.meta.card_place(gate.settings)
    if destination and destination.chat_id == old_chat_id:
        await tx.remember(moved_chats=tx.meta.moved_chats | {old_chat_id: new_chat_id})
        await follow_destination(gate, tx)


async def follow_destination(gate: Gate, tx: Transaction) -> None:
    """Open cards go again to a new chat, where the old ones cannot be seen."""
    if (destination := tx.meta.card_place(gate.settings)) != tx.meta.destination:
        await tx.remember(destination=destination)
        for packet in await tx.packets.in_state(*OPEN):
            if packet.sent_at is not None:
                await bring_back(tx, packet, wanted=False)
