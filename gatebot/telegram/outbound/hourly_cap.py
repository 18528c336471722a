"""The hourly cap on cards, and the one summary that stands in for those it holds back."""

from dataclasses import replace

from gatebot.core.message import Message
from gatebot.core.times import HOUR
from gatebot.runtime.worker import IDLE
from gatebot.service.outbox import post
from gatebot.service.unit import Unit
from gatebot.store.cards import Card
from gatebot.telegram.buttons import Press, Verb

_SUMMARY = "held"
_URGENT_SUMMARY = "held urgent"
_SUMMARY_EVERY = 5


async def time_to_room(unit: Unit) -> float:
    cap = unit.settings.cards_per_hour
    if not cap:
        return 0
    times = await unit.tx.cards.capped_times(unit.now - HOUR)
    return times[-cap] + HOUR - unit.now if len(times) >= cap else 0


async def sum_up(unit: Unit, first_held: Card | None) -> float:
    """Keeps the summary at the foot of the chat, and returns the seconds until it needs another look."""
    tx, now, told_at = unit.tx, unit.now, unit.tx.meta.told_at
    count = await tx.cards.queue_length() if first_held else 0
    is_urgent = first_held is not None and first_held.urgent
    # Urgency is the agent's word, so it gets past the cap with one sound an hour and no more.
    rings = is_urgent and now - told_at.get(_URGENT_SUMMARY, 0) >= HOUR
    if count == tx.meta.held_cards and not rings:
        return IDLE
    if count and (wait := told_at.get(_SUMMARY, 0) + _SUMMARY_EVERY - now) > 0:
        return wait
    buttons = ((Press(Verb.NEXT).button("📥 Send the next ones"),),)
    summary = replace(unit.message("delivery.queued", count=count, has_urgent=is_urgent), buttons=buttons)
    await post(tx, summary if count else Message(""), slot=_SUMMARY, silent=not rings, urgent=rings)
    await tx.remember(held_cards=count)
    await tx.note_told(_SUMMARY, now)
    if rings:
        await tx.note_told(_URGENT_SUMMARY, now)
    return IDLE
