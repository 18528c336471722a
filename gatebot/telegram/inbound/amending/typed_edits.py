"""Words that amend a packet: an amount, a list of files, or the owner's own text. None records anything."""

import re
from difflib import SequenceMatcher

from gatebot.core.amending import Edits
from gatebot.core.packet import Event, Packet, State, Words
from gatebot.core.text import width
from gatebot.service.amend import MAX_TEXT, amendable
from gatebot.service.lookup import packets_named
from gatebot.store.conversation import Dialog, Target, Topic, Want
from gatebot.telegram.inbound.amending import drafts
from gatebot.telegram.inbound.answering import dialogs
from gatebot.telegram.inbound.answering.context import Context, had_card
from gatebot.telegram.inbound.answering.prompts import (
    ask_for_amount,
    open_prompt,
    prompt_about,
)
from gatebot.telegram.inbound.exchange import Exchange
from gatebot.telegram.inbound.reading.amounts import read_amount, read_positions
from gatebot.telegram.inbound.reading.grammar import leaning, parse_verb
from gatebot.telegram.inbound.reading.updates import OwnerMessage

# The apps cut a message near 4,096 characters, so a longer reply may be only the first part of a text.
_LONGEST_REPLY = MAX_TEXT + 300
# How much a reply has to share with a file to be offered as its new text.
_ALIKE = 0.8
_BY_LETTER_UP_TO = 300
_EDITING = (Topic.CHANGE, Topic.DRAFT, Topic.READING)


async def take_text(exchange: Exchange, words: Words, context: Context) -> bool:
    """Returns False, having done nothing, unless the message answers a prompt for the owner's own text."""
    if not (context.packet and context.prompt and context.prompt.wants is Want.TEXT):
        return False
    await _take_text(exchange, context.packet, context.prompt, words)
    return True


async def take_message(exchange: Exchange, words: Words, context: Context) -> bool:
    """Returns False, having done nothing, unless the message amends a packet that the owner has seen."""
    packet, asked = context.packet, context.dialog or context.prompt
    if packet and asked and asked.topic in _EDITING and Target.of(packet) in asked.targets:
        if await _offer(exchange, packet, words, words.text, asked):
            return True
        if context.dialog and leaning(words.text) is Event.APPROVE:
            await exchange.point_to(asked)
            return True
    if context.dialog and not parse_verb(context.incoming.typed):
        return False
    text = context.incoming.typed
    if (verb := parse_verb(text)) and verb.event is Event.APPROVE and verb.target:
        if not packet and await packets_named(exchange.unit, verb.target):
            return False
        named = await packets_named(exchange.unit, verb.first_word)
        if found := named and re.fullmatch(r"\S+\s+\S+\s+(.+)", text.strip()):
            if len(named) > 1 or (packet and packet.key != named[0].key):
                return False
            packet, text = await exchange.packet(named[0].key), f"approve {found[1]}"
        elif not packet:
            return await _offer_to_waiting_cards(exchange, words, context)
    if not packet or not await had_card(exchange, packet, context):
        return False
    return await _offer(exchange, packet, words, text, await prompt_about(exchange, packet))


async def take_words(exchange: Exchange, packet: Packet, words: Words) -> bool:
    """Likewise, for words that the owner has since tied to this packet."""
    prompt = await prompt_about(exchange, packet)
    if prompt and prompt.wants is Want.TEXT and not words.files:
        await _take_text(exchange, packet, prompt, words)
        return True
    return await _offer(exchange, packet, words, words.text, prompt)


async def ask_for_text(exchange: Exchange, packet: Packet, path: str, text: str) -> None:
    message = exchange.message("amending.text_to_edit", owner=exchange.intent.by, path=path, text=text)
    await open_prompt(exchange, packet, message, "Your version", wants=Want.TEXT, path=path)


async def _offer_to_waiting_cards(exchange: Exchange, words: Words, context: Context) -> bool:
    text, fitting = context.incoming.typed, []
    for packet in await dialogs.waiting_cards(exchange):
        offered = await amendable(exchange.unit, packet)
        if (offered.amount and read_amount(text, packet.currency)) or (
            offered.files and read_positions(text)
        ):
            fitting.append(await exchange.packet(packet.key))
    if len(fitting) == 1 and await had_card(exchange, fitting[0], context):
        return await take_words(exchange, fitting[0], words)
    if fitting:
        await dialogs.ask_which_card(exchange, words, fitting)
    return bool(fitting)


async def _offer(exchange: Exchange, packet: Packet, words: Words, text: str, asked: Dialog | None) -> bool:
    """`text` is the words less the packet's id."""
    if packet.state is not State.WAITING or not text or words.files or words.quote:
        return False
    offered = await amendable(exchange.unit, packet)
    wants_amount = asked is not None and asked.wants is Want.AMOUNT
    figure = read_amount(text, packet.currency) if offered.amount else None
    if figure and not figure.is_in(packet.currency):
        await ask_for_amount(exchange, packet, problem="currency")
        return True
    readings = [Edits(amount) for amount in figure.readings] if figure else []
    positions = read_positions(text) if offered.files and not wants_amount else ()
    if positions and positions[-1] <= len(offered.files):
        readings.append(Edits(picked=tuple(offered.files[position - 1] for position in positions)))
    if len(readings) > 1:
        await exchange.close_prompt()
        await drafts.ask_which_reading(exchange, packet, readings, words)
    elif readings:
        await drafts.offer_draft(exchange, packet, readings[0], words)
    elif wants_amount and leaning(text) in (None, Event.APPROVE):
        await ask_for_amount(exchange, packet, problem="unread")
    elif positions and leaning(text) is Event.APPROVE:
        await exchange.say(exchange.message("amending.no_such_file", files=offered.files), about=packet)
    elif path := _most_alike(offered.texts | (await drafts.own_edits(exchange, packet)).texts, text):
        edited = _laid_out_as(offered.texts[path], _as_typed(exchange, words))
        await drafts.offer_draft(exchange, packet, Edits(texts={path: edited}), words)
    else:
        return False
    return True


async def _take_text(exchange: Exchange, packet: Packet, prompt: Dialog, words: Words) -> None:
    original = (await amendable(exchange.unit, packet)).texts.get(prompt.path)
    if original is None:
        await exchange.refuse_as_it_stands(packet)
    elif words.files or not words.text.strip() or width(words.text) > _LONGEST_REPLY:
        message = exchange.message("amending.not_a_text", limit=_LONGEST_REPLY)
        await exchange.say(message, about=packet, dialog=prompt.ref)
    else:
        edited = _laid_out_as(original, _as_typed(exchange, words))
        await drafts.offer_draft(exchange, packet, Edits(texts={prompt.path: edited}))


def _as_typed(exchange: Exchange, words: Words) -> str:
    """A file keeps the marks that the app turned into formatting."""
    incoming = exchange.intent
    if isinstance(incoming, OwnerMessage) and incoming.source == words.source:
        return incoming.marked
    return words.text


def _most_alike(texts: dict[str, str], reply: str) -> str | None:
    """The file that the reply is a corrected copy of."""

    def likeness(path: str) -> float:
        if max(len(texts[path]), len(reply)) <= _BY_LETTER_UP_TO:
            return SequenceMatcher(None, texts[path].strip(), reply, autojunk=False).ratio()
        return SequenceMatcher(None, texts[path].split(), reply.split()).ratio()

    best = max(texts, key=likeness, default=None)
    if not best or parse_verb(reply) or width(reply) > _LONGEST_REPLY or texts[best].strip() == reply:
        return None
    return best if likeness(best) >= _ALIKE else None


def _laid_out_as(original: str, reply: str) -> str:
    """The chat drops the space around a text, and its carriage returns."""
    if "\r\n" in original:
        reply = re.sub("\r?\n", "\r\n", reply)
    before, _, after = original.partition(original.strip())
    return before + reply.strip() + after
