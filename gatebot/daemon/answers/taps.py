"""Taps on cards, on the bot's questions, and on lists."""

from dataclasses import replace

from gatebot.chat.buttons import CARD_VERBS, QUESTION_VERBS, Press, Verb
from gatebot.chat.intents import Tap
from gatebot.core.packet import Answer, Event, Packet
from gatebot.daemon.answers import commands, questions
from gatebot.daemon.answers.exchange import Exchange
from gatebot.daemon.answers.verdicts import NO_WORDS, approve, decide
from gatebot.daemon.outbox import bring_back, mark_posted
from gatebot.store.records import Link, Question, Role, Topic

# As many cards as can be cleared in a minute or two.
HANDFUL = 10


async def on_tap(exchange: Exchange, tap: Tap) -> None:
    press = tap.press
    if press is None:
        await exchange.refuse("unknown_button")
    elif press.verb in CARD_VERBS:
        await _on_card(exchange, tap, press)
    elif press.verb in QUESTION_VERBS:
        await _on_question(exchange, press)
    elif press.verb in (Verb.PENDING, Verb.HISTORY):
        exchange.in_place = True
        await (commands.pending if press.verb is Verb.PENDING else commands.history)(exchange, press.number)
    else:
        await _fetch_cards(exchange, press)


async def _on_card(exchange: Exchange, tap: Tap, press: Press) -> None:
    tx = exchange.tx
    if not (card := await tx.cards.get(press.ref)):
        await exchange.refuse("unknown_button")
        return
    if not await tx.links.get(tap.place.chat_id, tap.message_id):
        # This copy arrived, though the reply to its send did not.
        await mark_posted(tx, Link(tap.place.chat_id, tap.message_id, Role.CARD, card.ref), exchange.now)
    packet = await exchange.packet(card.packet_id)
    if (card.revision, press.number) != (packet.revision, packet.turn):
        await exchange.refuse_as_it_stands(packet, card.revision)
    elif press.verb is Verb.MODIFY:
        await questions.ask_for_change(exchange, packet)
    elif press.verb is Verb.APPROVE:
        await approve(exchange, packet, press.option)
    else:
        # Another try is of the same thing, so the choice and the note carry over.
        earlier = packet.answer if packet.approval and press.verb is not Verb.UNDO else None
        words, choice = (earlier.words, earlier.choice) if earlier else (NO_WORDS, None)
        await decide(exchange, packet, Event(press.verb), words, choice)


async def _on_question(exchange: Exchange, press: Press) -> None:
    question = await exchange.tx.questions.get(press.ref)
    if not question or not question.is_open or press.number >= len(question.targets):
        await exchange.refuse("unknown_button")
        return
    if question.owner_id != exchange.intent.by.id:
        await exchange.refuse("not_yours")
        return
    exchange.in_place = True
    await questions.close(exchange, question)
    packet_id, turn = question.targets[press.number]
    if press.verb is Verb.CANCEL:
        await exchange.refuse("cancelled")
    elif question.topic is Topic.SHELVE_ALL:
        await _shelve_all(exchange, question)
    elif (packet := await exchange.packet(packet_id)).turn != turn:
        await exchange.refuse_as_it_stands(packet)
    else:
        await _use_words(exchange, question, press, packet)


async def _use_words(exchange: Exchange, question: Question, press: Press, packet: Packet) -> None:
    words = question.words
    match question.topic, press.verb:
        case Topic.MEANING, Verb.AS_CHANGE:
            await decide(exchange, packet, Event.MODIFY, words)
        case Topic.MEANING, Verb.AS_REASON:
            await decide(exchange, packet, Event.SHELVE, words)
        case Topic.MEANING, Verb.AS_NOTE:
            await approve(exchange, packet, press.option, words)
        case Topic.UNDO, Verb.YES:
            if undone := await decide(exchange, packet, Event.UNDO):
                exchange.in_place = False
                await questions.ask_meaning(
                    exchange, undone, words, may_approve=True, after=exchange.tx.meta.position
                )
        case Topic.WHICH_CARD, Verb.PICK:
            prompts = [
                prompt for prompt, about in await questions.open_prompts(exchange) if about.id == packet.id
            ]
            if prompts:
                await questions.answer_prompt(exchange, prompts[0], packet, words)
            else:
                await questions.take_words(
                    exchange, packet, words, had_card=questions.had_revision(packet, question.at)
                )
        case _:
            await exchange.refuse("unknown_button")


async def _shelve_all(exchange: Exchange, question: Question) -> None:
    count = 0
    for packet_id, turn in question.targets:
        if (packet := await exchange.packet(packet_id)).turn == turn:
            await exchange.ledger.answer(packet, Event.SHELVE, Answer(exchange.intent.by, exchange.now))
            count += 1
    message = exchange.gate.message("replies.shelved_all", count=count, skipped=len(question.targets) - count)
    await exchange.say(message, after=exchange.tx.meta.position)


async def _fetch_cards(exchange: Exchange, press: Press) -> None:
    tx = exchange.tx
    if press.verb is Verb.NEXT:
        cards = await tx.cards.held(HANDFUL)
        for card in cards:
            await tx.cards.put(replace(card, wanted=True, may_ring=False))
        exchange.mention("replies.coming", count=len(cards))
        return
    cards = (
        await tx.cards.open()
        if press.verb is Verb.BRING_BACK
        else [*filter(None, [await tx.cards.get(press.ref)])]
    )
    for card in cards[:HANDFUL]:
        await bring_back(tx, await exchange.packet(card.packet_id))
    exchange.mention("replies.coming", count=len(cards[:HANDFUL]), more=len(cards) > HANDFUL)
