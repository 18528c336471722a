"""Words that point at no card for certain. They get one question, and only its answer records them."""

from difflib import get_close_matches

from gatebot.core.packet import Event, Packet, PacketKey, State, Words
from gatebot.core.times import DAY, MINUTE
from gatebot.service.lookup import packets_named
from gatebot.telegram.inbound.amending import typed_edits
from gatebot.telegram.inbound.answering import dialogs, free_text
from gatebot.telegram.inbound.answering.context import Context, had_card
from gatebot.telegram.inbound.answering.prompts import own_prompt
from gatebot.telegram.inbound.answering.typed_verbs import TAKING_BACK, kept_words
from gatebot.telegram.inbound.exchange import NO_WORDS, Exchange
from gatebot.telegram.inbound.reading.grammar import TypedVerb, nearest_verb
from gatebot.telegram.inbound.reading.tone import is_assent, is_thanks


async def on_loose_words(exchange: Exchange, words: Words, context: Context) -> None:
    typed = context.incoming.typed
    verb, agrees = nearest_verb(typed), is_assent(typed) and not words.files
    meant = await cards_meant(exchange, verb) if verb and verb.has_target and not agrees else []
    prompt = await own_prompt(exchange)
    if agrees and not verb and (is_thanks(typed) or await _has_just_answered(exchange)):
        await exchange.refuse("welcome")
    elif verb and verb.is_about_all and verb.event is Event.SHELVE:
        await dialogs.ask_to_shelve_all(exchange, kept_words(verb, words))
    elif agrees:
        await _which_to_approve(exchange, await dialogs.waiting_cards(exchange), context)
    elif verb and (not verb.has_target or (len(verb.ids) == 1 and (meant or not prompt))):
        await _on_verb(exchange, verb, meant, words, context)
    elif meant:
        await _ask(exchange, meant, words, context, is_named=True)
    elif not prompt:
        await _ask(exchange, await dialogs.likely_cards(exchange), words, context, is_named=False)
    elif not await typed_edits.take_words(exchange, prompt[1], words):
        await free_text.ask_about(exchange, prompt[1], words, context)


async def offer_last_answer(exchange: Exchange) -> None:
    """A bare "undo" most likely means the answer just given."""
    last = await exchange.tx.entries.latest_answer()
    if last and last.packet_id and exchange.now - (last.at or 0) < DAY:
        packet = await exchange.packet(PacketKey(last.workspace, last.packet_id))
        await dialogs.offer_to_take_back(exchange, packet)
    else:
        await exchange.refuse("name_it")


async def cards_meant(exchange: Exchange, verb: TypedVerb) -> list[Packet]:
    """Those that the words after a verb name, or nearly name."""
    for name in (verb.target, verb.first_word):
        if named := await packets_named(exchange.unit, name):
            return [await exchange.packet(packet.key) for packet in named]
    packets, typed = exchange.tx.packets, verb.target.casefold()[:200]
    states = (*dialogs.ANSWERED, State.EXPIRED) if verb.event in TAKING_BACK else (State.WAITING,)
    ids: dict[str, list[PacketKey]] = {}
    for key in await packets.keys_in_state(*states):
        name = exchange.chat.wording.qualified(*key) if "/" in typed else key.id
        ids.setdefault(name.casefold(), []).append(key)
    begun = [name for name in ids if len(typed) > 2 and name.startswith(typed)]
    close = dict.fromkeys([*begun[:3], *get_close_matches(typed, ids, cutoff=0.7)])
    return [await exchange.packet(key) for name in close for key in ids[name]]


async def _ask(
    exchange: Exchange, cards: list[Packet], words: Words, context: Context, *, is_named: bool
) -> None:
    if len(cards) == 1 and (is_named or cards[0].state is State.WAITING):
        await free_text.ask_about(exchange, await exchange.packet(cards[0].key), words, context)
    else:
        await dialogs.ask_which_card(exchange, words, cards, is_loose=True)


async def _on_verb(
    exchange: Exchange, verb: TypedVerb, meant: list[Packet], words: Words, context: Context
) -> None:
    """A verb with no id, or with one that is mistyped or that several workspaces have."""
    kept, unknown = kept_words(verb, words), ""
    if verb.has_target and not await packets_named(exchange.unit, verb.target):
        unknown = verb.target
    if verb.event in TAKING_BACK and not meant:
        await (exchange.refuse("name_it", typed=unknown) if unknown else offer_last_answer(exchange))
        return
    cards = meant or await (dialogs.likely_cards(exchange) if kept else dialogs.waiting_cards(exchange))
    if verb.event is Event.SHELVE or (verb.event is Event.MODIFY and kept):
        takers = [card for card in cards if verb.event is Event.SHELVE or not card.expects]
        await dialogs.ask_which_card(exchange, kept, takers, verb.event, unknown)
    elif verb.event is Event.APPROVE and kept:
        await _ask(exchange, cards, kept, context, is_named=bool(meant))
    elif verb.event is Event.APPROVE and (meant or not unknown):
        await _which_to_approve(exchange, cards, context, unknown)
    elif verb.event in TAKING_BACK and len(cards) == 1:
        await dialogs.offer_to_take_back(exchange, cards[0], NO_WORDS)
    else:
        await dialogs.offer_cards(exchange, cards, unknown)


async def _which_to_approve(
    exchange: Exchange, cards: list[Packet], context: Context, unknown: str = ""
) -> None:
    only = await exchange.packet(cards[0].key) if len(cards) == 1 else None
    if only and only.state is State.WAITING and not only.expects and await had_card(exchange, only, context):
        await dialogs.ask_to_approve(exchange, only)
    else:
        await dialogs.offer_cards(exchange, cards, unknown)


async def _has_just_answered(exchange: Exchange) -> bool:
    last = await exchange.tx.entries.latest_answer()
    return last is not None and exchange.now - (last.at or 0) < MINUTE
