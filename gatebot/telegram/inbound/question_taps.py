"""Taps on the bot's questions."""

from gatebot.core.packet import Answer, Event, Packet
from gatebot.service.cards import bring_back
from gatebot.service.decide import decide
from gatebot.service.hold import release_after_question
from gatebot.store.conversation import Question, Topic
from gatebot.telegram.buttons import Press, Verb
from gatebot.telegram.inbound import free_text, questions
from gatebot.telegram.inbound.answers import approve, take_back
from gatebot.telegram.inbound.context import had_revision
from gatebot.telegram.inbound.exchange import Exchange
from gatebot.telegram.inbound.prompts import prompted

_ANSWERS = {verb: event for event, verb in questions.VERBS.items()}


async def on_question_tap(exchange: Exchange, press: Press) -> None:
    question = await exchange.tx.questions.get(press.ref)
    if not question or press.number >= len(question.targets):
        await exchange.refuse("unknown_button")
    elif not question.is_open:
        await exchange.refuse("question_closed")
    elif question.owner_id != exchange.intent.by.id:
        await exchange.refuse("not_yours")
    else:
        exchange.in_place = True
        await exchange.close_question(question)
        await _choose(exchange, question, press)


async def _choose(exchange: Exchange, question: Question, press: Press) -> None:
    target = question.targets[press.number]
    packet, turn = await exchange.packet(target.key), target.turn
    if press.verb is Verb.CANCEL and question.topic is Topic.UNDO:
        if packet.turn == turn:
            packet = await release_after_question(exchange.unit, packet, exchange.intent.by)
        await exchange.refuse("left_as_it_is", packet, packet=packet)
    elif press.verb is Verb.CANCEL:
        await exchange.refuse("cancelled")
    elif question.topic is Topic.SHELVE_ALL:
        await _shelve_all(exchange, question)
    elif packet.turn != turn and not _follows_own_answer(question, packet, turn):
        await exchange.refuse_as_it_stands(packet)
    elif question.topic is Topic.UNDO:
        await _change_of_mind(exchange, question, press, packet)
    elif press.verb in _ANSWERS:
        await free_text.answer_with(exchange, packet, _ANSWERS[press.verb], question.words)
    elif (question.topic, press.verb) == (Topic.MEANING, Verb.AS_NOTE):
        await approve(exchange, packet, press.option, question.words)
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


async def _change_of_mind(exchange: Exchange, question: Question, press: Press, packet: Packet) -> None:
    words = question.words
    if press.verb is Verb.PICK:
        await free_text.add_words(exchange, packet, words)
    elif not (reopened := await take_back(exchange, packet)):
        return
    elif press.verb in _ANSWERS:
        await free_text.answer_with(exchange, reopened, _ANSWERS[press.verb], words)
    elif words:
        exchange.in_place = False
        await questions.ask_meaning(exchange, reopened, words, may_approve=reopened.sent_at is not None)
    else:
        await bring_back(exchange.tx, reopened)


async def _shelve_all(exchange: Exchange, question: Question) -> None:
    answer, count = Answer(exchange.intent.by, exchange.now, question.words), 0
    for target in question.targets:
        if not exchange.unit.workspaces[target.workspace].is_open:
            continue
        if isinstance(await decide(exchange.unit, target.key, target.turn, Event.SHELVE, answer), Packet):
            await exchange.note_recorded(target.workspace)
            count += 1
    await exchange.offer("replies.shelved_all", (), count=count, skipped=len(question.targets) - count)
