"""Typed verbs, such as "approve spring-ad" and "shelve: too dear"."""

from dataclasses import replace
from difflib import get_close_matches

from gatebot.chat.buttons import Press, Verb
from gatebot.chat.intents import Said
from gatebot.chat.typed import Order
from gatebot.core.packet import Event, Packet, State, Words
from gatebot.daemon.answers import questions
from gatebot.daemon.answers.context import Context
from gatebot.daemon.answers.exchange import Exchange
from gatebot.daemon.answers.verdicts import decide, options_of
from gatebot.daemon.outbox import bring_back

_MORE_WORDS = {(Event.SHELVE, State.SHELVED), (Event.MODIFY, State.MODIFY)}


async def obey(exchange: Exchange, said: Said, order: Order, context: Context, words: Words) -> bool:
    """Returns False, having done nothing, if the message is mere words after all."""
    if not order.target:
        if not context.packet:
            await _without_a_card(exchange, order, words)
        elif context.is_outdated:
            await exchange.refuse("old_card", packet=context.packet)
        else:
            await _carry_out(exchange, said, order, context.packet, context, words)
        return True
    if len(named := await exchange.tx.packets.spelled_like(order.target)) == 1:
        await _carry_out(exchange, said, order, await exchange.packet(named[0].id), context, words)
        return True
    return not context.packet and await _near_miss(exchange, said, order, named, words)


async def _carry_out(
    exchange: Exchange, said: Said, order: Order, packet: Packet, context: Context, words: Words
) -> None:
    rest = replace(words, text=order.words)
    if order.event is Event.APPROVE:
        await _approve(exchange, said, order, packet, context, words)
    elif order.event in (Event.UNDO, Event.REOPEN):
        await decide(exchange, packet, Event.UNDO if packet.state is State.APPROVED else Event.REOPEN, rest)
    elif packet.state is State.APPROVED:
        await questions.take_words(exchange, packet, rest or words, had_card=False)
    elif order.event is Event.MODIFY and not rest:
        await questions.ask_for_change(exchange, packet)
    else:
        is_more = rest and (order.event, packet.state) in _MORE_WORDS
        await decide(exchange, packet, Event.ADD_WORDS if is_more else order.event, rest)


async def _approve(
    exchange: Exchange, said: Said, order: Order, packet: Packet, context: Context, words: Words
) -> None:
    had_card = await had_card_before(exchange, said, packet, context)
    is_hedged = bool(order.words or words.files)
    if is_hedged and packet.state in (State.WAITING, State.APPROVED):
        await questions.take_words(exchange, packet, words, had_card=had_card)
    elif packet.state is not State.WAITING:
        await exchange.refuse_as_it_stands(packet)
    elif had_card and not said.is_edit and not await options_of(exchange, packet):
        await decide(exchange, packet, Event.APPROVE)
    else:
        await exchange.refuse("tap_instead", packet, packet=packet)
        await bring_back(exchange.tx, packet)


async def had_card_before(exchange: Exchange, said: Said, packet: Packet, context: Context) -> bool:
    if context.packet and (context.packet.id != packet.id or context.is_outdated):
        return False
    if context.had_card or questions.had_revision(packet, said.date):
        return True
    # Dates are whole seconds, but messages in one chat are numbered in order.
    copies = (
        await exchange.tx.links.copies_of(await exchange.card_ref(packet)) if packet.revision == 1 else []
    )
    return any(copy.chat_id == said.place.chat_id and copy.message_id < said.message_id for copy in copies)


async def _without_a_card(exchange: Exchange, order: Order, words: Words) -> None:
    if order.words or words.files:
        prompts = await questions.open_prompts(exchange) if order.event is Event.MODIFY else []
        kept = words if order.event is Event.APPROVE else replace(words, text=order.words)
        if len(prompts) == 1:
            await questions.answer_prompt(exchange, *prompts[0], kept)
        else:
            await questions.ask_which_card(exchange, kept)
    elif order.event in (Event.UNDO, Event.REOPEN):
        await exchange.refuse("name_it")
    elif packets := await questions.recent_cards(exchange, State.WAITING):
        await _show_one_of(exchange, packets, "replies.which_card", more=len(packets) > questions.MAX_CHOICES)
    else:
        await exchange.refuse("nothing_open")


async def _near_miss(exchange: Exchange, said: Said, order: Order, named: list[Packet], words: Words) -> bool:
    tx, typed = exchange.tx, order.target.casefold()
    # "approve spring-ad but in blue" names its packet, and then hedges.
    if len(first := await tx.packets.spelled_like(typed.split()[0].rstrip(",;.!?"))) == 1 and not named:
        packet = await exchange.packet(first[0].id)
        if order.event is Event.APPROVE and packet.state in (State.SHELVED, State.MODIFY):
            await exchange.refuse_as_it_stands(packet)
        else:
            had_card = await had_card_before(exchange, said, packet, Context())
            await questions.take_words(exchange, packet, words, had_card=had_card)
        return True
    ids = {name.casefold(): name for name in await tx.packets.ids_in_state(State.WAITING)}
    begun = [name for name in ids if len(typed) > 2 and name.startswith(typed)]
    close = dict.fromkeys([*begun[:3], *get_close_matches(typed[:200], ids, cutoff=0.7)])
    if not (packets := named or [await tx.packets.require(ids[name]) for name in close]):
        return False
    if order.words or words.files:
        kept = words if order.event is Event.APPROVE else replace(words, text=order.words)
        await questions.ask_which_card(exchange, kept, packets)
    else:
        await _show_one_of(exchange, packets, "replies.near_miss", typed=order.target)
    return True


async def _show_one_of(exchange: Exchange, packets: list[Packet], template: str, **values: object) -> None:
    buttons = [
        (Press(Verb.SHOW, await exchange.card_ref(packet)).button(questions.label(packet)),)
        for packet in packets[: questions.MAX_CHOICES]
    ]
    await exchange.offer(template, tuple(buttons), **values)
