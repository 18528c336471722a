"""The hourly cap on cards, and the one summary that stands in for those it holds back."""

from dataclasses import replace

from gatebot.core.message import Message
from gatebot.core.times import HOUR, MINUTE
from gatebot.runtime.worker import IDLE
from gatebot.service.outbox import post
from gatebot.service.unit import Unit
from gatebot.store.cards import Card
from gatebot.telegram.buttons import ButtonData, Verb

_SUMMARY = "held"
_URGENT_SUMMARY = "held urgent"
_SUMMARY_EVERY = 5
_MISSED = "missed"
# Urgency and deadlines are the agent's word, so only this many an hour get past the cap.
_JUMPS_PER_HOUR = 5
# A card that would come with less than this left before its deadline cannot wait for its turn.
_TIME_TO_ANSWER = HOUR
_DEADLINES_LOOKED_AT = 50


async def next_card(unit: Unit) -> tuple[Card | None, float]:
    """The card that is next, and the seconds for which the cap holds it."""
    card, cap = await unit.tx.cards.next_queued(unit.now), unit.settings.cards_per_hour
    if not card or card.wanted or not cap:
        return card, 0
    turns = await _turns(unit, cap, jumped=False)
    pressing = card if card.urgent else await _short_of_time(unit, turns)
    hold = turns[0] - unit.now
    if not pressing or not hold:
        return pressing or card, hold
    jumps = await _turns(unit, _JUMPS_PER_HOUR, jumped=True)
    return replace(pressing, jumped=True), min(hold, jumps[0] - unit.now)


async def _turns(unit: Unit, cap: int, *, jumped: bool) -> list[float]:
    """When each of the next `cap` cards may go."""
    times = (await unit.tx.cards.capped_times(unit.now - HOUR, jumped=jumped))[-cap:]
    return [unit.now] * (cap - len(times)) + [posted_at + HOUR for posted_at in times]


async def _short_of_time(unit: Unit, turns: list[float]) -> Card | None:
    for card, deadline, ahead in await unit.tx.cards.queued_by_deadline(unit.now, _DEADLINES_LOOKED_AT):
        hours, place = divmod(ahead, len(turns))
        turn = turns[place] + hours * HOUR
        if turn > unit.now and deadline < turn + _TIME_TO_ANSWER:
            return card
    return None


async def tell_of_missed(unit: Unit) -> float:
    """Names the cards that expired unsent, and returns the seconds until it needs another look."""
    tx = unit.tx
    if not (cards := await tx.cards.missed()):
        return IDLE
    if (wait := tx.meta.told_at.get(_MISSED, 0) + MINUTE - unit.now) > 0:
        return wait
    packets = [card.closed_as or await tx.packets.require(*card.packet_key) for card in cards]
    await post(tx, unit.message("delivery.missed", packets=packets))
    await tx.note_told(_MISSED, unit.now)
    for card in cards:
        await tx.cards.put(replace(card, missed=False))
    return IDLE


async def sum_up(unit: Unit, first_held: Card | None) -> float:
    """Keeps the summary at the foot of the chat, and returns the seconds until it needs another look."""
    tx, now, told_at = unit.tx, unit.now, unit.tx.meta.told_at
    count = await tx.cards.queue_length() if first_held else 0
    is_urgent = first_held is not None and first_held.urgent
    # An urgent card that even the smaller cap holds gets one sound an hour.
    rings = is_urgent and now - told_at.get(_URGENT_SUMMARY, 0) >= HOUR
    if count == tx.meta.held_cards and not rings:
        return IDLE
    if count and (wait := told_at.get(_SUMMARY, 0) + _SUMMARY_EVERY - now) > 0:
        return wait
    buttons = ((ButtonData(Verb.NEXT).button("📥 Send the next ones"),),)
    summary = replace(unit.message("delivery.queued", count=count, has_urgent=is_urgent), buttons=buttons)
    await post(tx, summary if count else Message(""), slot=_SUMMARY, silent=not rings, urgent=rings)
    await tx.remember(held_cards=count)
    await tx.note_told(_SUMMARY, now)
    if rings:
        await tx.note_told(_URGENT_SUMMARY, now)
    return IDLE
