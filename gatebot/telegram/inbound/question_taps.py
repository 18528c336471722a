"""Taps on the bot's questions."""

from gatebot.core.packet import Event, Packet
from gatebot.service.cards import bring_back
from gatebot.service.hold import release_after_question
from gatebot.service.shelve_all import shelve_batch
from gatebot.store.conversation import Question, Shelving, Topic
from gatebot.telegram.buttons import STEP_VERBS, ButtonData, Verb
from gatebot.telegram.inbound import amending, answering, free_text, questions
from gatebot.telegram.inbound.answers import approve, take_back, undo_too_late
from gatebot.telegram.inbound.context import had_revision
from gatebot.telegram.inbound.draft_taps import on_draft_tap
from gatebot.telegram.inbound.exchange import Exchange
from gatebot.telegram.inbound.for_a_while import on_span_tap
from gatebot.telegram.inbound.prompts import prompted

_ANSWERS = {verb: event for event, verb in questions.VERBS.items()}
_STEPS = {
    Topic.WAYS: on_draft_tap,
    Topic.DRAFT: on_draft_tap,
    Topic.READING: on_draft_tap,
    Topic.NUMBER: answering.on_number_tap,
    Topic.SPAN: on_span_tap,
}


async def on_question_tap(exchange: Exchange, data: ButtonData) -> None:
    question = await exchange.tx.questions.get(data.ref)
    is_step = data.verb in STEP_VERBS
    if not question or (
        not is_step and data.verb is not Verb.CANCEL and data.number >= len(question.targets)
    ):
        await exchange.refuse("unknown_button")
    elif obstacle := exchange.obstacle_to(question):
        await exchange.refuse(obstacle)
    elif is_step:
        await _step(exchange, question, data)
    else:
        exchange.in_place = True
        await exchange.close_question(question)
        await _choose(exchange, question, data)


async def _step(exchange: Exchange, question: Question, data: ButtonData) -> None:
    if question.topic not in _STEPS:
        await exchange.refuse("unknown_button")
        return
    (target,) = question.targets
    packet = await exchange.packet(target.key)
    if packet.turn == target.turn:
        await _STEPS[question.topic](exchange, question, data, packet)
    else:
        await exchange.refuse_as_it_stands(packet)


async def _choose(exchange: Exchange, question: Question, data: ButtonData) -> None:
    if data.verb is Verb.CANCEL and question.topic is not Topic.UNDO:
        await exchange.refuse("cancelled")
        return
    target = question.targets[0 if data.verb is Verb.CANCEL else data.number]
    packet, turn = await exchange.packet(target.key), target.turn
    if data.verb is Verb.CANCEL:
        packet = await release_after_question(exchange.unit, packet, target, exchange.intent.by)
        standing = await exchange.unit.standing_for(packet)
        await exchange.refuse("left_as_it_is", packet, packet=packet, standing=standing)
    elif question.topic is Topic.SHELVE_ALL:
        tap = exchange.intent
        await shelve_batch(exchange.unit, question, Shelving(tap.by, tap.place, tap.message_id))
    elif packet.turn != turn and not _follows_own_answer(question, packet, turn):
        if question.topic is Topic.UNDO:
            await undo_too_late(exchange, packet)
        else:
            await exchange.refuse_as_it_stands(packet)
    elif question.topic is Topic.UNDO:
        await _change_of_mind(exchange, question, data, packet)
    elif data.verb in _ANSWERS:
        await free_text.answer_with(exchange, packet, _ANSWERS[data.verb], question.words)
    elif (question.topic, data.verb) == (Topic.MEANING, Verb.AS_NOTE):
        await approve(exchange, packet, data.option, question.words)
    else:
        is_prompted, may_approve = packet in await prompted(exchange), had_revision(packet, question.at)
        await free_text.take_words(
            exchange, packet, question.words, is_prompted=is_prompted, may_approve=may_approve
        )


def _follows_own_answer(question: Question, packet: Packet, turn: int) -> bool:
    """A thought typed as two messages raises two questions. The second adds to the answer of the first.

    Likewise, words held for an Undo are still wanted once their author has tapped Undo on the card.
    """
    is_own = packet.answer is not None and packet.answer.by.id == question.owner_id
    events = (Event.UNDO,) if question.topic is Topic.UNDO else tuple(questions.VERBS)
    return is_own and packet.turn == turn + 1 and packet.event in events


async def _change_of_mind(exchange: Exchange, question: Question, data: ButtonData, packet: Packet) -> None:
    words = question.words
    if data.verb is Verb.PICK:
        await free_text.add_words(exchange, packet, words)
    elif not (reopened := await take_back(exchange, packet)):
        return
    elif data.verb in _ANSWERS:
        await free_text.answer_with(exchange, reopened, _ANSWERS[data.verb], words)
    elif words:
        exchange.in_place = False
        was_sent = reopened.sent_at is not None
        if reopened.expects:
            await answering.take_answer(exchange, reopened, words)
        elif not (was_sent and await amending.take_words(exchange, reopened, words)):
            await questions.ask_meaning(exchange, reopened, words, may_approve=was_sent)
    else:
        await bring_back(exchange.tx, reopened)
