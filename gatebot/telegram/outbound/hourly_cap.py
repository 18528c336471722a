"""The hourly cap on cards, and the one summary that stands in for those it holds back."""

from dataclasses import replace

from gatebot.core.message import Message
from gatebot.core.times import HOUR
from gatebot.daemon.gate import Gate
from gatebot.daemon.loop import IDLE
from gatebot.service.outbox import post
from gatebot.store.database import Transaction
from gatebot.store.records import Card
from gatebot.telegram.buttons import Press, Verb

_SUMMARY = "held"
_URGENT_SUMMARY = "held urgent"
_SUMMARY_EVERY = 5


async def time_to_room(gate: Gate, tx: Transaction) -> float:
    cap, now = gate.settings.cards_per_hour, gate.clock()
    times = await tx.cards.capped_times(now - HOUR) if cap else []
    return times[-cap] + HOUR - now if cap and len(times) >= cap else 0


async def sum_up(gate: Gate, tx: Transaction, first_held: Card | None) -> float:
    """Keeps the summary at the foot of the chat, and returns the seconds until it needs another look."""
    now, told_at = gate.clock(), tx.meta.told_at
    count = await tx.cards.queue_length() if first_held else 0
    is_urgent = first_held is not None and first_held.urgent
    # Urgency is the agent's word, so it gets past the cap with one sound an hour and no more.
    rings = is_urgent and now - told_at.get(_URGENT_SUMMARY, 0) >= HOUR
    if count == tx.meta.held_cards and not rings:
        return IDLE
    if count and (wait := told_at.get(_SUMMARY, 0) + _SUMMARY_EVERY - now) > 0:
        return wait
    buttons = ((Press(Verb.NEXT).button("📥 Send the next ones"),),)
    summary = replace(gate.message("notices.queued", count=count, has_urgent=is_urgent), buttons=buttons)
    await post(tx, summary if count else Message(""), slot=_SUMMARY, silent=not rings, urgent=rings)
    await tx.remember(held_cards=count)
    await tx.note_told(_SUMMARY, now)
    if rings:
        await tx.note_told(_URGENT_SUMMARY, now)
    return IDLE
