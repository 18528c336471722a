"""Taps on the bot's dialogs."""

from gatebot.core.packet import Event, Packet
from gatebot.service.cards import bring_back
from gatebot.service.hold import release_after_dialog
from gatebot.service.shelve_all import shelve_batch
from gatebot.store.conversation import Dialog, Shelving, Topic
from gatebot.telegram.buttons import STEP_VERBS, ButtonData, Verb
from gatebot.telegram.inbound.amending import typed_edits
from gatebot.telegram.inbound.amending.draft_taps import on_draft_tap
from gatebot.telegram.inbound.answering import dialogs, free_text, questions
from gatebot.telegram.inbound.answering.answers import approve, take_back, undo_too_late
from gatebot.telegram.inbound.answering.context import had_revision
from gatebot.telegram.inbound.answering.for_a_while import on_span_tap
from gatebot.telegram.inbound.answering.prompts import prompted
from gatebot.telegram.inbound.exchange import Exchange

_ANSWERS = {verb: event for event, verb in dialogs.VERBS.items()}
_STEPS = {
    Topic.WAYS: on_draft_tap,
    Topic.DRAFT: on_draft_tap,
    Topic.READING: on_draft_tap,
    Topic.NUMBER: questions.on_number_tap,
    Topic.SPAN: on_span_tap,
}


async def on_dialog_tap(exchange: Exchange, data: ButtonData) -> None:
    dialog = await exchange.tx.dialogs.get(data.ref)
    is_step = data.verb in STEP_VERBS
    if not dialog or (not is_step and data.verb is not Verb.CANCEL and data.number >= len(dialog.targets)):
        await exchange.refuse("unknown_button")
    elif obstacle := exchange.obstacle_to(dialog):
        await exchange.refuse(obstacle)
    elif is_step:
        await _step(exchange, dialog, data)
    else:
        exchange.in_place = True
        await exchange.close_dialog(dialog)
        await _choose(exchange, dialog, data)


async def _step(exchange: Exchange, dialog: Dialog, data: ButtonData) -> None:
    if dialog.topic not in _STEPS:
        await exchange.refuse("unknown_button")
        return
    (target,) = dialog.targets
    packet = await exchange.packet(target.key)
    if packet.turn == target.turn:
        await _STEPS[dialog.topic](exchange, dialog, data, packet)
    else:
        await exchange.refuse_as_it_stands(packet)


async def _choose(exchange: Exchange, dialog: Dialog, data: ButtonData) -> None:
    if data.verb is Verb.CANCEL and dialog.topic is not Topic.UNDO:
        await exchange.refuse("cancelled")
        return
    target = dialog.targets[0 if data.verb is Verb.CANCEL else data.number]
    packet, turn = await exchange.packet(target.key), target.turn
    if data.verb is Verb.CANCEL:
        packet = await release_after_dialog(exchange.unit, packet, target, exchange.intent.by)
        standing = await exchange.unit.standing_for(packet)
        await exchange.refuse("left_as_it_is", packet, packet=packet, standing=standing)
    elif dialog.topic is Topic.SHELVE_ALL:
        tap = exchange.intent
        await shelve_batch(exchange.unit, dialog, Shelving(tap.by, tap.place, tap.message_id))
    elif packet.turn != turn and not _follows_own_answer(dialog, packet, turn):
        if dialog.topic is Topic.UNDO:
            await undo_too_late(exchange, packet)
        else:
            await exchange.refuse_as_it_stands(packet)
    elif dialog.topic is Topic.UNDO:
        await _change_of_mind(exchange, dialog, data, packet)
    elif data.verb in _ANSWERS:
        await free_text.answer_with(exchange, packet, _ANSWERS[data.verb], dialog.words)
    elif (dialog.topic, data.verb) == (Topic.MEANING, Verb.AS_NOTE):
        await approve(exchange, packet, data.option, dialog.words)
    else:
        is_prompted, may_approve = packet in await prompted(exchange), had_revision(packet, dialog.at)
        await free_text.take_words(
            exchange, packet, dialog.words, is_prompted=is_prompted, may_approve=may_approve
        )


def _follows_own_answer(dialog: Dialog, packet: Packet, turn: int) -> bool:
    """A thought typed as two messages raises two questions. The second adds to the answer of the first.

    Likewise, words held for an Undo are still wanted once their author has tapped Undo on the card.
    """
    is_own = packet.answer is not None and packet.answer.by.id == dialog.owner_id
    events = (Event.UNDO,) if dialog.topic is Topic.UNDO else tuple(dialogs.VERBS)
    return is_own and packet.turn == turn + 1 and packet.event in events


async def _change_of_mind(exchange: Exchange, dialog: Dialog, data: ButtonData, packet: Packet) -> None:
    words = dialog.words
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
            await questions.take_answer(exchange, reopened, words)
        elif not (was_sent and await typed_edits.take_words(exchange, reopened, words)):
            await dialogs.ask_meaning(exchange, reopened, words, may_approve=was_sent)
    else:
        await bring_back(exchange.tx, reopened)
