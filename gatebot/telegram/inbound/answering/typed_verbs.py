"""Typed orders that name one card, such as "approve spring-ad" and "shelve: too dear" in a reply."""

from dataclasses import replace
from typing import NamedTuple

from gatebot.core.packet import Event, Packet, State, Words
from gatebot.service.cards import bring_back
from gatebot.service.lookup import packets_named
from gatebot.telegram.inbound.amending.drafts import own_draft
from gatebot.telegram.inbound.answering import dialogs, free_text
from gatebot.telegram.inbound.answering.answers import decide, object_to_first, take_back
from gatebot.telegram.inbound.answering.context import Context, had_card
from gatebot.telegram.inbound.exchange import Exchange
from gatebot.telegram.inbound.reading.grammar import TypedVerb, later_verbs, parse_verb, without_colon

TAKING_BACK = (Event.UNDO, Event.REOPEN)


class Order(NamedTuple):
    verb: TypedVerb
    packet: Packet


async def read_order(exchange: Exchange, context: Context) -> Order | None:
    """None unless the message is a verb, and leaves no doubt about its card."""
    typed, replied_to = context.incoming.typed, context.packet
    if not (verb := parse_verb(typed)):
        return None
    if not verb.has_target:
        return Order(verb, replied_to) if replied_to else None
    named = await packets_named(exchange.unit, verb.target)
    if not named and not context.prompt and (split := without_colon(typed)):
        # "shelve ad 2" may mean ad-2.
        if await packets_named(exchange.unit, f"{split.target}-{split.words.split()[0].rstrip(':,.')}"):
            return None
        verb, named = split, await packets_named(exchange.unit, split.target)
        if replied_to and replied_to.key not in (packet.key for packet in named):
            return None
    # The card that it replies to tells apart two workspaces that have this id.
    if replied_to and replied_to.key in (packet.key for packet in named):
        return Order(verb, replied_to)
    return Order(verb, await exchange.packet(named[0].key)) if len(named) == 1 else None


async def has_several_orders(exchange: Exchange, typed: str) -> bool:
    """As in "approve ad, post" or "shelve ad; approve post". Obeying the first would drop the other."""
    if not (verb := parse_verb(typed)):
        return False
    if verb.is_about_all and verb.event is Event.APPROVE:
        return True
    for other in later_verbs(typed):
        if other.is_about_all or await packets_named(exchange.unit, other.first_word):
            return True
    if len(verb.ids) < 2 or await packets_named(exchange.unit, verb.target):
        return False
    return all([await packets_named(exchange.unit, one) for one in verb.ids[:2]])


async def obey(exchange: Exchange, order: Order, words: Words, context: Context) -> None:
    event, packet, kept = order.verb.event, order.packet, kept_words(order.verb, words)
    if context.is_amendment and context.packet and context.packet.key != packet.key:
        # They have corrected the id, and the answer to the wrong packet still stands.
        await dialogs.offer_to_take_back(exchange, context.packet)
    if context.is_outdated_for(packet):
        await free_text.refuse_as_outdated(exchange, packet, kept)
    elif packet.expects and packet.state is State.WAITING and event in (Event.APPROVE, Event.MODIFY):
        await exchange.refuse("only_asks", packet, packet=packet)
    elif event is Event.APPROVE and (kept or context.incoming.attachment):
        await free_text.take_typed_words(exchange, packet, words, context)
    elif event is Event.APPROVE:
        await _approve(exchange, packet, context)
    elif event in TAKING_BACK and context.is_amendment:
        await dialogs.offer_to_take_back(exchange, packet)
    elif event in TAKING_BACK:
        if (reopened := await take_back(exchange, packet, kept)) and not context.is_on_card:
            await bring_back(exchange.tx, reopened)
    elif not (context.is_amendment and packet.state is State.WAITING):
        await free_text.answer_with(exchange, packet, event, kept)
    elif packet.first:
        await object_to_first(exchange, packet)
    elif kept:
        await dialogs.ask_meaning(exchange, packet, kept, may_approve=False)
    else:
        await _ask_for_a_tap(exchange, packet)


def kept_words(verb: TypedVerb, words: Words) -> Words:
    """A hedged approval is kept whole, since its verb gives no answer. So is a verb about a passage."""
    if verb.event is Event.APPROVE and (verb.words or words.files):
        return words
    if words.quote and not verb.words:
        return words
    return replace(words, text=verb.words)


async def _approve(exchange: Exchange, packet: Packet, context: Context) -> None:
    if packet.state in (State.SHELVED, State.MODIFY):
        await dialogs.offer_to_take_back(exchange, packet)
    elif packet.state is not State.WAITING:
        await exchange.refuse_as_it_stands(packet)
    elif draft := await own_draft(exchange, packet):
        # Obeyed, it would approve the agent's version under the owner's.
        await exchange.point_to(draft)
    elif (packet.first and packet.first.amendment) or not await had_card(exchange, packet, context):
        await _ask_for_a_tap(exchange, packet)
    elif context.incoming.is_edit or await exchange.option_labels(packet):
        await dialogs.ask_to_approve(exchange, packet)
    else:
        await decide(exchange, packet, Event.APPROVE)


async def _ask_for_a_tap(exchange: Exchange, packet: Packet) -> None:
    await exchange.refuse("tap_instead", packet, packet=packet)
    await bring_back(exchange.tx, packet)
