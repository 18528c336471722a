"""Following the chat when it moves."""

from dataclasses import replace

from gatebot.core.packet import OPEN
from gatebot.service.cards import bring_back
from gatebot.service.unit import Unit


async def meet_bot(unit: Unit, bot_id: int) -> None:
    if unit.tx.meta.bot_id not in (None, bot_id):
        # Another bot numbers its messages afresh, and cannot edit the last one's.
        await unit.tx.links.clear()
        await unit.tx.updates.clear()
        await unit.tx.remember(slots={}, destination=None)
    await unit.tx.remember(bot_id=bot_id)
    await follow_destination(unit)


async def follow_move(unit: Unit, old_chat_id: int, new_chat_id: int) -> None:
    destination = unit.tx.meta.card_place(unit.settings)
    if destination and destination.chat_id == old_chat_id:
        await unit.tx.remember(moved_chats=unit.tx.meta.moved_chats | {old_chat_id: new_chat_id})
        await follow_destination(unit)


async def follow_destination(unit: Unit) -> None:
    """Open cards go again to a new chat, where the old ones cannot be seen."""
    if (destination := unit.tx.meta.card_place(unit.settings)) != unit.tx.meta.destination:
        await unit.tx.remember(destination=destination)
        for card in await unit.tx.cards.partly_sent():
            await unit.tx.cards.put(replace(card, parts_sent=0, undelivered=()))
        for packet in await unit.tx.packets.in_state(*OPEN):
            if packet.sent_at is not None:
                await bring_back(unit.tx, packet, wanted=False)
