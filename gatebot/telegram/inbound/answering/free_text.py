"""What becomes of an owner's words about one packet. They are recorded only where their meaning is plain."""

from dataclasses import replace

from gatebot.core.packet import Event, Packet, State, Words
from gatebot.telegram.inbound.amending import typed_edits
from gatebot.telegram.inbound.answering.answers import decide
from gatebot.telegram.inbound.answering.context import Context, had_card
from gatebot.telegram.inbound.answering.dialogs import ask_meaning, can_be_stopped, offer_to_take_back
from gatebot.telegram.inbound.answering.prompts import ask_for_change, prompt_about
from gatebot.telegram.inbound.answering.questions import take_answer
from gatebot.telegram.inbound.exchange import Exchange
from gatebot.telegram.inbound.reading.grammar import leaning
from gatebot.telegram.inbound.reading.tone import is_assent

# The answers that take further words.
_ANSWER_IN = {State.SHELVED: Event.SHELVE, State.MODIFY: Event.MODIFY}


async def answer_with(exchange: Exchange, packet: Packet, event: Event, words: Words) -> None:
    """Words, if any, that plainly go with Shelve or Modify."""
    is_same_answer = _ANSWER_IN.get(packet.state) is event
    if packet.expects and event is Event.MODIFY and packet.state is State.WAITING:
        await exchange.refuse("only_asks", packet, packet=packet)
    elif packet.state is not State.WAITING and not is_same_answer:
        await offer_to_take_back(exchange, packet, words, instead=event)
    elif event is Event.MODIFY and not words:
        await ask_for_change(exchange, packet)
    elif is_same_answer and words:
        await add_words(exchange, packet, words)
    else:
        await decide(exchange, packet, event, words)


async def take_words(
    exchange: Exchange, packet: Packet, words: Words, *, is_prompted: bool, may_approve: bool
) -> None:
    """Words that name no answer, or only begin like one."""
    if packet.expects and not (packet.state is State.SHELVED and _edited(packet, words)):
        await take_answer(exchange, packet, words)
    elif may_approve and await typed_edits.take_words(exchange, packet, words):
        return
    elif is_prompted and leaning(words.text) in (None, Event.MODIFY):
        await answer_with(exchange, packet, Event.MODIFY, words)
    elif packet.state is State.WAITING:
        await ask_meaning(exchange, packet, words, may_approve=may_approve)
    elif (answer := _ANSWER_IN.get(packet.state)) and (_goes_with(answer, words) or _edited(packet, words)):
        await add_words(exchange, packet, words)
    else:
        await offer_to_take_back(exchange, packet, words)


async def take_typed_words(exchange: Exchange, packet: Packet, words: Words, context: Context) -> None:
    if context.is_outdated_for(packet):
        await refuse_as_outdated(exchange, packet, words)
        return
    is_prompted = await _answers_a_prompt(exchange, packet, context)
    may_approve = await had_card(exchange, packet, context)
    await take_words(exchange, packet, words, is_prompted=is_prompted, may_approve=may_approve)


async def ask_about(exchange: Exchange, packet: Packet, words: Words, context: Context) -> None:
    """For words that may not be meant for this packet at all."""
    is_loose = context.packet is None
    if context.is_outdated_for(packet):
        await refuse_as_outdated(exchange, packet, words)
    elif packet.state is State.WAITING:
        may_approve = await had_card(exchange, packet, context)
        await ask_meaning(exchange, packet, words, may_approve=may_approve, is_loose=is_loose)
    else:
        await offer_to_take_back(exchange, packet, words, is_loose=is_loose)


async def refuse_as_outdated(exchange: Exchange, packet: Packet, words: Words) -> None:
    """The agent may revise while the owner is still typing, so their words are offered to the new card."""
    if words and packet.state is State.WAITING:
        await ask_meaning(exchange, packet, words, may_approve=False, is_newer=True)
    elif await can_be_stopped(exchange, packet):
        await offer_to_take_back(exchange, packet, words)
    else:
        await exchange.refuse("old_card", packet=packet)


async def add_words(exchange: Exchange, packet: Packet, words: Words) -> None:
    await decide(exchange, packet, Event.ADD_WORDS, with_files_of(_edited(packet, words), words))


def _goes_with(answer: Event, words: Words) -> bool:
    return leaning(words.text) in (None, answer) and (bool(words.files) or not is_assent(words.text))


def with_files_of(earlier: Words | None, words: Words) -> Words:
    """An edit to an album's caption brings only one of its files."""
    if earlier:
        return replace(words, files=tuple(dict.fromkeys((*earlier.files, *words.files))))
    return words


def _edited(packet: Packet, words: Words) -> Words | None:
    """The recorded words that these are an edit of."""
    recorded = (*packet.reasons, *(asked.words for asked in packet.change_requests))
    return next(filter(words.replaces, recorded), None)


async def _answers_a_prompt(exchange: Exchange, packet: Packet, context: Context) -> bool:
    if not context.packet or context.packet.key != packet.key:
        return False
    if context.prompt:
        return True
    # They tapped Modify, and then replied to the card rather than to the prompt.
    return not context.incoming.is_edit and bool(await prompt_about(exchange, packet, context.incoming.date))
