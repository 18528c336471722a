"""Typed verbs, such as "approve spring-ad" and "shelve: too dear"."""

from collections.abc import Sequence
from dataclasses import replace
from difflib import get_close_matches

from gatebot.core.packet import Event, Packet, PacketKey, State, Words
from gatebot.core.times import DAY
from gatebot.service.cards import bring_back
from gatebot.service.decide import options_of
from gatebot.service.lookup import packets_named
from gatebot.telegram.inbound.answering import dialogs, free_text
from gatebot.telegram.inbound.answering.answers import decide, take_back
from gatebot.telegram.inbound.answering.context import Context, had_card
from gatebot.telegram.inbound.answering.prompts import prompted
from gatebot.telegram.inbound.exchange import Exchange
from gatebot.telegram.inbound.reading.grammar import TypedVerb, later_verbs, misspelt_verb, without_colon

_TAKING_BACK = (Event.UNDO, Event.REOPEN)


async def obey(exchange: Exchange, verb: TypedVerb, words: Words, context: Context) -> bool:
    """Returns False, having done nothing, if the message is mere words after all."""
    verb = await _with_reason(exchange, verb, words, context)
    kept = _kept(verb, words, context)
    named = await packets_named(exchange.unit, verb.target) if verb.target else []
    if context.packet and context.packet.key in (packet.key for packet in named):
        # The card that it replies to tells apart two workspaces that have this id.
        named = [context.packet]
    if await _names_several(exchange, verb, words):
        await exchange.refuse("one_at_a_time")
    elif len(named) == 1:
        if context.is_amendment and context.packet and context.packet.key != named[0].key:
            # They have corrected the id, and the answer to the wrong packet still stands.
            await dialogs.offer_to_take_back(exchange, context.packet)
        await _carry_out(exchange, verb.event, await exchange.packet(named[0].key), kept, context)
    elif verb.is_about_all and verb.event is Event.SHELVE:
        await dialogs.ask_to_shelve_all(exchange, kept)
    elif verb.is_about_all and verb.event is Event.APPROVE:
        await exchange.refuse("one_at_a_time")
    elif verb.has_target:
        return await _on_unknown_id(exchange, verb, named, kept, words, context)
    elif context.is_on_closed_prompt:
        return False
    elif context.packet:
        await _carry_out(exchange, verb.event, context.packet, kept, context)
    elif verb.event in _TAKING_BACK:
        await offer_last_answer(exchange)
    else:
        await _ask_which(exchange, verb.event, kept, await _candidates(exchange, kept))
    return True


async def offer_last_answer(exchange: Exchange) -> None:
    """A bare "undo" most likely means the answer just given."""
    last = await exchange.tx.entries.latest_answer()
    if last and last.packet_id and exchange.now - (last.at or 0) < DAY:
        await dialogs.offer_to_take_back(
            exchange, await exchange.packet(PacketKey(last.workspace, last.packet_id))
        )
    else:
        await exchange.refuse("name_it")


async def offer_near_miss(exchange: Exchange, words: Words, context: Context) -> bool:
    """Returns False, having done nothing, unless it is a misspelt verb before something like an id."""
    slip = misspelt_verb(context.incoming.typed)
    if not slip or not slip.has_target:
        return False
    near = await packets_named(exchange.unit, slip.first_word) or await _near_misses(exchange, slip)
    if near:
        await _offer(exchange, slip, near, words, context)
    return bool(near)


def _kept(verb: TypedVerb, words: Words, context: Context) -> Words:
    """A hedged approval is kept whole, since its verb gives no answer. So is a verb about a passage."""
    if verb.event is Event.APPROVE and (verb.words or context.incoming.attachment):
        return words
    if words.quote and not verb.words:
        return words
    return replace(words, text=verb.words)


async def _with_reason(exchange: Exchange, verb: TypedVerb, words: Words, context: Context) -> TypedVerb:
    """The verb with its colon supplied, if that leaves no doubt about which packet is meant."""
    split = without_colon(words.text)
    if not split or context.prompt or await packets_named(exchange.unit, verb.target):
        return verb
    named = await packets_named(exchange.unit, split.target)
    if len(named) != 1 or (context.packet and context.packet.key != named[0].key):
        return verb
    # "shelve ad post" may be a list, and "shelve ad 2" may mean ad-2.
    following = split.words.split()[0].rstrip(",;.!:")
    for other in (following, f"{split.target}-{following}", f"{split.target}_{following}"):
        if await packets_named(exchange.unit, other):
            return verb
    return split


async def _offer(
    exchange: Exchange, verb: TypedVerb, near: list[Packet], words: Words, context: Context
) -> None:
    """Offers the packets that a slip may have meant, and then the one that it replies to."""
    if context.packet and context.packet.key not in (packet.key for packet in near):
        near = [*near, context.packet]
    typed = "" if await packets_named(exchange.unit, verb.first_word) else verb.target
    is_sentence = len(verb.ids) > 1 or verb.event is Event.MODIFY
    if is_sentence and not verb.words:
        await dialogs.ask_which_card(exchange, words, near, typed=typed)
    else:
        await _ask_which(exchange, verb.event, _kept(verb, words, context), near, typed)


async def _carry_out(exchange: Exchange, event: Event, packet: Packet, kept: Words, context: Context) -> None:
    if context.is_outdated_for(packet):
        await free_text.refuse_as_outdated(exchange, packet, kept)
    elif packet.expects and packet.state is State.WAITING and event in (Event.APPROVE, Event.MODIFY):
        await exchange.refuse("only_asks", packet, packet=packet)
    elif event is Event.APPROVE and kept:
        await free_text.take_typed_words(exchange, packet, kept, context)
    elif event is Event.APPROVE:
        await _approve(exchange, packet, context)
    elif event in _TAKING_BACK and context.is_amendment:
        await dialogs.offer_to_take_back(exchange, packet)
    elif event in _TAKING_BACK:
        if (reopened := await take_back(exchange, packet, kept)) and not context.is_on_card:
            await bring_back(exchange.tx, reopened)
    elif not (context.is_amendment and packet.state is State.WAITING):
        await free_text.answer_with(exchange, packet, event, kept)
    elif kept:
        await dialogs.ask_meaning(exchange, packet, kept, may_approve=False)
    else:
        await _ask_for_a_tap(exchange, packet)


async def _approve(exchange: Exchange, packet: Packet, context: Context) -> None:
    if packet.state in (State.SHELVED, State.MODIFY):
        await dialogs.offer_to_take_back(exchange, packet)
    elif packet.state is not State.WAITING:
        await exchange.refuse_as_it_stands(packet)
    elif await options_of(exchange.unit, packet):
        await _ask_for_a_tap(exchange, packet, has_options=True)
    elif await had_card(exchange, packet, context) and not context.incoming.is_edit:
        await decide(exchange, packet, Event.APPROVE)
    else:
        await _ask_for_a_tap(exchange, packet)


async def _ask_for_a_tap(exchange: Exchange, packet: Packet, has_options: bool = False) -> None:
    await exchange.refuse("tap_instead", packet, packet=packet, has_options=has_options)
    await bring_back(exchange.tx, packet)


async def _names_several(exchange: Exchange, verb: TypedVerb, words: Words) -> bool:
    """As in "approve ad, post", or one verb a line. Obeying the first would drop the others."""
    for other in later_verbs(words.text):
        if other.is_about_all or await packets_named(exchange.unit, other.target):
            return True
    if len(verb.ids) < 2:
        return False
    for typed in verb.ids:
        if not await packets_named(exchange.unit, typed):
            return False
    return True


async def _on_unknown_id(
    exchange: Exchange, verb: TypedVerb, alike: list[Packet], kept: Words, words: Words, context: Context
) -> bool:
    """`alike` are the packets that the id may name: in several workspaces, or in another letter case."""
    # "approve spring-ad but in blue" names its packet, and then goes on.
    first = await packets_named(exchange.unit, verb.first_word)
    packet = await exchange.packet(first[0].key) if len(first) == 1 else None
    if alike and context.packet:
        await dialogs.ask_which_card(exchange, words, [*alike, context.packet])
    elif context.packet and packet and packet.key != context.packet.key:
        await dialogs.ask_which_card(exchange, words, [packet, context.packet])
    elif context.packet:
        others = [near for near in await _near_misses(exchange, verb) if near.key != context.packet.key]
        if packet or not others:
            return False
        await _offer(exchange, verb, others, words, context)
    elif packet and packet.expects and not alike:
        await free_text.ask_about(exchange, packet, words, context)
    elif packet and not alike:
        await free_text.take_typed_words(exchange, packet, words, context)
    elif close := alike or first or await _near_misses(exchange, verb):
        await _ask_which(exchange, verb.event, kept, close, verb.target)
    elif len(verb.ids) > 1 or (free_text.may_be_a_change(words) and await prompted(exchange)):
        return False
    elif verb.event in _TAKING_BACK:
        await exchange.refuse("name_it", typed=verb.target)
    else:
        await _ask_which(exchange, verb.event, kept, await _candidates(exchange, kept), verb.target)
    return True


async def _near_misses(exchange: Exchange, verb: TypedVerb) -> list[Packet]:
    packets, typed = exchange.tx.packets, verb.target.casefold()[:200]
    states = (*dialogs.ANSWERED, State.EXPIRED) if verb.event in _TAKING_BACK else (State.WAITING,)
    ids: dict[str, list[PacketKey]] = {}
    for key in await packets.keys_in_state(*states):
        name = exchange.chat.wording.qualified(*key) if "/" in typed else key.id
        ids.setdefault(name.casefold(), []).append(key)
    begun = [name for name in ids if len(typed) > 2 and name.startswith(typed)]
    close = dict.fromkeys([*begun[:3], *get_close_matches(typed, ids, cutoff=0.7)])
    return [await packets.require(*key) for name in close for key in ids[name]]


async def _candidates(exchange: Exchange, kept: Words) -> list[Packet]:
    return await (dialogs.likely_cards(exchange) if kept else dialogs.waiting_cards(exchange))


async def _ask_which(
    exchange: Exchange, event: Event, kept: Words, packets: Sequence[Packet], typed: str = ""
) -> None:
    if event is Event.SHELVE or (event is Event.MODIFY and kept):
        await dialogs.ask_which_card(exchange, kept, packets, event, typed)
    elif event is Event.APPROVE and kept:
        await dialogs.ask_which_card(exchange, kept, packets, typed=typed)
    else:
        await dialogs.offer_cards(exchange, packets, typed)
