"""Typed verbs, such as "approve spring-ad" and "shelve: too dear"."""

from collections.abc import Sequence
from dataclasses import replace
from difflib import get_close_matches

from gatebot.core.packet import Event, Packet, State, Words
from gatebot.core.times import DAY
from gatebot.service.outbox import bring_back
from gatebot.telegram.inbound import free_text, questions
from gatebot.telegram.inbound.answers import decide, options_of, take_back
from gatebot.telegram.inbound.context import Context, had_card
from gatebot.telegram.inbound.exchange import Exchange
from gatebot.telegram.inbound.grammar import TypedVerb, later_verbs
from gatebot.telegram.inbound.prompts import prompted

_TAKING_BACK = (Event.UNDO, Event.REOPEN)


async def obey(exchange: Exchange, order: TypedVerb, words: Words, context: Context) -> bool:
    """Returns False, having done nothing, if the message is mere words after all."""
    # The whole of a hedged approval is kept, since its verb gives no answer.
    is_hedged = order.event is Event.APPROVE and bool(order.words or context.said.attachment)
    kept = words if is_hedged else replace(words, text=order.words)
    named = await exchange.tx.packets.spelled_like(order.target) if order.target else []
    if await _names_several(exchange, order, words):
        await exchange.refuse("one_at_a_time")
    elif len(named) == 1:
        if context.is_amendment and context.packet and context.packet.id != named[0].id:
            # They have corrected the id, and the answer to the wrong packet still stands.
            await questions.offer_to_take_back(exchange, context.packet)
        await _carry_out(exchange, order.event, await exchange.packet(named[0].id), kept, context)
    elif order.is_about_all and order.event is Event.SHELVE:
        await questions.ask_to_shelve_all(exchange, kept)
    elif order.is_about_all and order.event is Event.APPROVE:
        await exchange.refuse("one_at_a_time")
    elif order.has_target:
        return await _on_unknown_id(exchange, order, named, kept, words, context)
    elif context.packet:
        await _carry_out(exchange, order.event, context.packet, kept, context)
    elif order.event in _TAKING_BACK:
        await offer_last_answer(exchange)
    elif order.event is Event.MODIFY and (packet := await sole_prompt(exchange, context)):
        await free_text.answer_with(exchange, packet, Event.MODIFY, kept)
    else:
        await _ask_which(exchange, order.event, kept, await _candidates(exchange, kept))
    return True


async def offer_last_answer(exchange: Exchange) -> None:
    """A bare "undo" most likely means the answer just given."""
    last = await exchange.tx.entries.latest_answer(0)
    if last and last.packet_id and exchange.now - (last.at or 0) < DAY:
        await questions.offer_to_take_back(exchange, await exchange.packet(last.packet_id))
    else:
        await exchange.refuse("name_it")


async def sole_prompt(exchange: Exchange, context: Context) -> Packet | None:
    """The packet that freshly typed words with no reply are for, if there is just the one."""
    said = context.said
    packets = [] if said.quoted or said.is_edit or said.is_forward else await prompted(exchange, said.date)
    return packets[0] if len(packets) == 1 else None


async def _carry_out(exchange: Exchange, event: Event, packet: Packet, kept: Words, context: Context) -> None:
    if context.is_outdated_for(packet):
        await free_text.refuse_as_outdated(exchange, packet, kept)
    elif event is Event.APPROVE and kept:
        await free_text.take_typed_words(exchange, packet, kept, context)
    elif event is Event.APPROVE:
        await _approve(exchange, packet, context)
    elif event in _TAKING_BACK and context.is_amendment:
        await questions.offer_to_take_back(exchange, packet)
    elif event in _TAKING_BACK:
        if (reopened := await take_back(exchange, packet, kept)) and not context.is_on_card:
            await bring_back(exchange.tx, reopened)
    elif not (context.is_amendment and packet.state is State.WAITING):
        await free_text.answer_with(exchange, packet, event, kept)
    elif kept:
        await questions.ask_meaning(exchange, packet, kept, may_approve=False)
    else:
        await _ask_for_a_tap(exchange, packet)


async def _approve(exchange: Exchange, packet: Packet, context: Context) -> None:
    if packet.state is not State.WAITING:
        await exchange.refuse_as_it_stands(packet)
    elif await options_of(exchange, packet):
        await _ask_for_a_tap(exchange, packet, has_options=True)
    elif await had_card(exchange, packet, context) and not context.said.is_edit:
        await decide(exchange, packet, Event.APPROVE)
    else:
        await _ask_for_a_tap(exchange, packet)


async def _ask_for_a_tap(exchange: Exchange, packet: Packet, has_options: bool = False) -> None:
    await exchange.refuse("tap_instead", packet, packet=packet, has_options=has_options)
    await bring_back(exchange.tx, packet)


async def _names_several(exchange: Exchange, order: TypedVerb, words: Words) -> bool:
    """As in "approve ad, post", or one order a line. Obeying the first would drop the others."""
    named, later = exchange.tx.packets.named, later_verbs(words.text)
    if any(other.is_about_all for other in later) or await named([other.target for other in later]):
        return True
    return len(order.ids) > 1 and len(await named(order.ids)) == len(order.ids)


async def _on_unknown_id(
    exchange: Exchange, order: TypedVerb, alike: list[Packet], kept: Words, words: Words, context: Context
) -> bool:
    """`alike` are the packets whose ids differ from the typed one only in letter case."""
    # "approve spring-ad but in blue" names its packet, and then goes on.
    first = await exchange.tx.packets.spelled_like(order.first_word)
    packet = await exchange.packet(first[0].id) if len(first) == 1 else None
    if context.packet and packet and packet.id != context.packet.id:
        await questions.ask_which_card(exchange, words, [packet, context.packet])
    elif context.packet:
        return False
    elif packet:
        await free_text.take_typed_words(exchange, packet, words, context)
    elif close := alike or await _near_misses(exchange, order):
        await _ask_which(exchange, order.event, kept, close, order.target)
    elif len(order.ids) > 1 or (free_text.may_be_a_change(words) and await sole_prompt(exchange, context)):
        return False
    elif order.event in _TAKING_BACK:
        await exchange.refuse("name_it", typed=order.target)
    else:
        await _ask_which(exchange, order.event, kept, await _candidates(exchange, kept), order.target)
    return True


async def _near_misses(exchange: Exchange, order: TypedVerb) -> list[Packet]:
    packets, typed = exchange.tx.packets, order.target.casefold()[:200]
    states = (*questions.ANSWERED, State.EXPIRED) if order.event in _TAKING_BACK else (State.WAITING,)
    ids = {name.casefold(): name for name in await packets.ids_in_state(*states)}
    begun = [name for name in ids if len(typed) > 2 and name.startswith(typed)]
    close = dict.fromkeys([*begun[:3], *get_close_matches(typed, ids, cutoff=0.7)])
    return [await packets.require(ids[name]) for name in close]


async def _candidates(exchange: Exchange, kept: Words) -> list[Packet]:
    return await (questions.likely_cards(exchange) if kept else questions.waiting_cards(exchange))


async def _ask_which(
    exchange: Exchange, event: Event, kept: Words, packets: Sequence[Packet], typed: str = ""
) -> None:
    if event is Event.SHELVE or (event is Event.MODIFY and kept):
        await questions.ask_which_card(exchange, kept, packets, event, typed)
    elif event is Event.APPROVE and kept:
        await questions.ask_which_card(exchange, kept, packets, typed=typed)
    else:
        await questions.offer_cards(exchange, packets, typed)
