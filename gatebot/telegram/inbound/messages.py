"""Whatever an owner types or sends."""

import json
from dataclasses import replace

from gatebot.core.packet import Event, State, Words
from gatebot.service.lookup import packets_named
from gatebot.store.conversation import Question
from gatebot.telegram.inbound import commands, free_text, questions, typed_verbs
from gatebot.telegram.inbound.context import Context, context_of, earlier_link
from gatebot.telegram.inbound.exchange import Exchange
from gatebot.telegram.inbound.grammar import TypedVerb, is_cancel, misspelt_verb, parse_command, parse_verb
from gatebot.telegram.inbound.prompts import close_prompts, prompted
from gatebot.telegram.inbound.updates import Said, read_update


async def on_message(exchange: Exchange, said: Said, files: tuple[str, ...] = ()) -> None:
    earlier = await earlier_link(exchange, said)
    if earlier and said.is_edit and said.text == earlier.text:
        # Telegram also reports edits that leave the text as it was.
        return
    if await commands.run(exchange, said):
        return
    context = await context_of(exchange, said, earlier)
    words = Words(said.text, files, said.source)
    exchange.is_rest_of_album = bool(earlier) and not said.is_edit and not said.text
    if not words:
        await exchange.refuse("no_content")
    elif not context.pending:
        await _interpret(exchange, words, context)
    elif said.is_edit:
        await exchange.close_question(context.pending)
        await _interpret(exchange, free_text.with_files_of(context.pending.words, words), context)
    else:
        await _gather(exchange, context.pending, words, context)


async def is_for_the_bot(exchange: Exchange, said: Said) -> bool:
    """In a group, owners also talk to one another."""
    if said.is_private or parse_command(said.text) or (said.quoted and said.quoted.is_ours):
        return True
    if await earlier_link(exchange, said) or await _album_is_being_fetched(exchange, said):
        return True
    verb = parse_verb(said.text)
    if said.quoted or said.place != exchange.chat.destination:
        return bool(verb and verb.target and await packets_named(exchange.unit, verb.target))
    return bool(verb or await prompted(exchange, said.date))


async def _interpret(exchange: Exchange, words: Words, context: Context) -> None:
    # Forwarded words are someone else's, so they are never a verb.
    own_text = "" if context.said.is_forward else words.text
    verb = parse_verb(own_text)
    if is_cancel(own_text) and not words.files:
        await _cancel(exchange, words, context)
    elif context.question and not _stands_alone(verb):
        await exchange.refuse("tap_to_answer")
    elif verb and await typed_verbs.obey(exchange, verb, words, context):
        return
    elif context.packet:
        await free_text.take_typed_words(exchange, context.packet, words, context)
    elif (slip := misspelt_verb(own_text)) and (named := await packets_named(exchange.unit, slip.target)):
        await questions.ask_which_card(exchange, words, named)
    elif free_text.may_be_a_change(words) and (packet := await typed_verbs.sole_prompt(exchange, context)):
        await free_text.answer_with(exchange, packet, Event.MODIFY, words)
    else:
        await questions.ask_which_card(exchange, words, await questions.likely_cards(exchange))


def _stands_alone(verb: TypedVerb | None) -> bool:
    """A bare verb in reply to a question would leave behind the words that the question is about."""
    return verb is not None and (verb.has_target or bool(verb.words))


async def _cancel(exchange: Exchange, words: Words, context: Context) -> None:
    packet = context.packet
    if context.question:
        await exchange.close_question(context.question)
        await exchange.refuse("cancelled")
    elif await close_prompts(exchange, packet):
        await exchange.refuse("cancelled")
    elif not packet:
        await typed_verbs.offer_last_answer(exchange)
    elif packet.state is State.WAITING and context.is_on_card:
        await free_text.take_typed_words(exchange, packet, words, context)
    else:
        await questions.offer_to_take_back(exchange, packet)


async def _gather(exchange: Exchange, question: Question, words: Words, context: Context) -> None:
    """An album arrives a file at a time, and one question covers them all."""
    text = "\n".join(filter(None, (question.words.text, words.text)))
    gathered = replace(question.words, text=text, files=(*question.words.files, *words.files))
    await exchange.tx.questions.put(replace(question, words=gathered))
    await exchange.link_message(context.packet, question.ref)


async def _album_is_being_fetched(exchange: Exchange, said: Said) -> bool:
    """Only one file of an album has the caption that shows it is for the bot."""
    if not said.album or not (seen := await exchange.tx.updates.next_deferred()):
        return False
    assert seen.deferred
    assert exchange.chat.bot
    first = read_update(json.loads(seen.deferred), exchange.chat.bot.id)
    return isinstance(first, Said) and first.album == said.album
