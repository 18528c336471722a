"""Putting letters and cards in line to be sent, in the transaction that gives cause for them."""

import secrets
from dataclasses import replace
from typing import Any

from gatebot.core.message import Message
from gatebot.core.packet import Packet, State
from gatebot.store.database import Transaction
from gatebot.store.records import Card, Link, OutboxMessage


def new_ref() -> str:
    return secrets.token_urlsafe(9)


async def post(tx: Transaction, message: Message, **details: Any) -> None:
    """`details` are a OutboxMessage's other fields."""
    letter = OutboxMessage(new_ref(), message, **details)
    if letter.slot:
        await tx.letters.drop_slot(letter.slot)
    await tx.letters.put(letter)


async def touch(tx: Transaction, card: Card, **changes: Any) -> Card:
    """Marks a card as stale. It is edited once all that has been decided so far is published."""
    return await tx.cards.put(replace(card, version=card.version + 1, after=tx.meta.position, **changes))


async def follow(tx: Transaction, packet: Packet) -> None:
    """Keeps the current card in step. One that was never sent goes out only while it asks something."""
    if card := await tx.cards.current(packet.id):
        is_due = packet.state is State.WAITING or packet.sent_at is not None
        await touch(tx, card, queued=is_due and card.posted_at is None)


async def replace_card(
    tx: Transaction, was: Packet, packet: Packet, *, moved: bool = False, **details: Any
) -> None:
    """Closes the current card, showing the packet as it `was`, and queues a new one."""
    if old := await tx.cards.current(packet.id):
        await touch(tx, old, closed_as=was, moved=moved, queued=False)
    card = Card(
        new_ref(), packet.id, packet.revision, urgent=packet.urgent, after=tx.meta.position, **details
    )
    await tx.cards.put(card)


async def bring_back(tx: Transaction, packet: Packet, *, may_ring: bool = False, wanted: bool = True) -> None:
    """Moves a packet's card to the foot of the chat."""
    card = await tx.cards.current(packet.id)
    if card and card.posted_at is None:
        await tx.cards.put(replace(card, queued=True, wanted=wanted or card.wanted, may_ring=may_ring))
    else:
        await replace_card(tx, packet, packet, moved=True, wanted=wanted, may_ring=may_ring)


async def mark_posted(tx: Transaction, copy: Link, at: float, shown: int = -1) -> None:
    """Notes a copy of a card in the chat, which is stale unless `shown` is the latest version."""
    card = await tx.cards.require(copy.card)
    await tx.links.put(copy)
    await tx.cards.put(
        replace(card, queued=False, posted_at=card.posted_at or at, shown=shown, due_at=0, attempts=0)
    )
    packet = await tx.packets.require(card.packet_id)
    if card.is_current and packet.sent_at is None:
        await tx.packets.put(replace(packet, sent_at=at))


async def refresh_prices(tx: Transaction) -> None:
    """Open cards say how much of a cap is left."""
    for card in await tx.cards.priced():
        await touch(tx, card)
