"""Keeping each packet's card in step with it. The chat's side sends and edits what is queued here."""

from dataclasses import replace
from typing import Any

from gatebot.core.packet import OWNERS_EVENTS, Packet, State
from gatebot.service.outbox import new_ref
from gatebot.service.unit import Unit
from gatebot.store.cards import Card
from gatebot.store.conversation import Link
from gatebot.store.database import Transaction
from gatebot.store.packet_writer import save_packet


async def touch(tx: Transaction, card: Card, **changes: Any) -> Card:
    """Marks a card as stale. It is edited once all that has been decided so far is published."""
    version, progress = card.version + 1, await tx.progress.of(card.workspace)
    return await tx.cards.put(
        replace(card, version=version, needed=version, after=progress.position, **changes)
    )


async def follow(tx: Transaction, packet: Packet) -> None:
    """Keeps the current card in step. One that was never sent goes out only if it asks or tells something."""
    if card := await tx.cards.current(packet.key):
        is_standing = packet.answer is not None and packet.answer.standing is not None
        is_due = packet.state in (State.WAITING, State.SENT) or is_standing or packet.sent_at is not None
        is_missed = card.queued and packet.state is State.EXPIRED and packet.sent_at is None
        if packet.event in OWNERS_EVENTS:
            card = replace(card, answered_at=packet.since)
        await touch(tx, card, queued=is_due and card.posted_at is None, missed=card.missed or is_missed)


async def replace_card(
    tx: Transaction, was: Packet, packet: Packet, *, moved: bool = False, **details: Any
) -> None:
    """Closes the current card, showing the packet as it `was`, and queues a new one."""
    if old := await tx.cards.current(packet.key):
        await touch(tx, old, closed_as=was, moved=moved, queued=False)
    progress = await tx.progress.of(packet.workspace)
    card = Card(new_ref(), *packet.key, packet.revision, **details)
    await tx.cards.put(replace(card, urgent=packet.urgent, after=progress.position))


async def bring_back(tx: Transaction, packet: Packet, *, may_ring: bool = False, wanted: bool = True) -> None:
    """Moves a packet's card to the foot of the chat."""
    card = await tx.cards.current(packet.key)
    if card and card.posted_at is None:
        await tx.cards.put(replace(card, queued=True, wanted=wanted or card.wanted, may_ring=may_ring))
    else:
        await replace_card(tx, packet, packet, moved=True, wanted=wanted, may_ring=may_ring)


async def show_standing_use(tx: Transaction, packet: Packet) -> None:
    """A use is a silent card. Those of a call are counted on the card that the last one had."""
    card, last = await tx.cards.current(packet.key), await tx.cards.last_posted(packet.key)
    if not card or card.posted_at is not None:
        return
    earlier = last.closed_as.answer if last and last.closed_as and not last.moved else None
    if last and earlier and packet.answer and packet.call_via and earlier.standing == packet.answer.standing:
        await tx.cards.delete(card.ref)
        await touch(tx, last, closed_as=None, revision=packet.revision)
    else:
        await bring_back(tx, packet, may_ring=False)


async def mark_posted(tx: Transaction, copy: Link, at: float) -> None:
    """Notes a copy of a card in the chat, which counts as stale until `note_shown`."""
    card = await tx.cards.require(copy.card)
    await tx.links.put(copy)
    await tx.cards.put(
        replace(card, queued=False, posted_at=card.posted_at or at, shown=-1, due_at=0, attempts=0)
    )
    packet = await tx.packets.require(*card.packet_key)
    if card.is_current and packet.sent_at is None:
        await save_packet(tx, replace(packet, sent_at=at))


async def note_shown(unit: Unit, card: Card) -> None:
    """The chat now has this version of the card. If that shows an approval, its undo window starts."""
    latest = await unit.tx.cards.require(card.ref)
    if latest.version == card.version:
        latest = replace(latest, answered_at=0)
    await unit.tx.cards.put(replace(latest, shown=card.version, cap_fit=card.cap_fit, due_at=0, attempts=0))
    packet = await unit.tx.packets.require(*card.packet_key)
    is_up_to_date = latest.is_current and latest.version == card.version
    if is_up_to_date and packet.state is State.APPROVED and packet.undo_shown_at is None:
        await save_packet(unit.tx, replace(packet, undo_shown_at=unit.now))
        # Asked for now, so that the poll which ends the window is timed for it.
        unit.service.hearing.has_heard(unit.now + unit.settings.undo_window)
