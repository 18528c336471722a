"""A card as the record has it."""

from gatebot.core.packet import State
from gatebot.daemon.gate import Gate
from gatebot.service.caps import check_caps
from gatebot.store.database import Transaction
from gatebot.store.records import Card
from gatebot.telegram.outbound.card import CardView
from gatebot.telegram.outbound.parts import can_deliver


async def view_of(gate: Gate, tx: Transaction, card: Card) -> CardView:
    packet = card.closed_as or await tx.packets.require(card.packet_id)
    revision = await tx.revisions.require(card.packet_id, card.revision)
    is_open = card.is_current and packet.state is State.WAITING
    too_large_or_empty = (file.path for file in revision.files if not can_deliver(file))
    return CardView(
        ref=card.ref,
        packet=packet,
        content=revision.content(gate.zone),
        command=revision.command,
        asked=revision.asked,
        after_shelving=revision.after_shelving,
        changes=revision.changes,
        changes_from_plan=revision.changes_from_plan,
        resembles=await tx.packets.get(revision.resembles) if is_open and revision.resembles else None,
        earlier_decision=revision.earlier_decision,
        caps=await check_caps(gate, tx, packet) if is_open else None,
        undelivered=(*too_large_or_empty, *card.undelivered),
        undo_window=gate.settings.undo_window,
        is_closed=not card.is_current,
        is_moved=card.moved,
    )
