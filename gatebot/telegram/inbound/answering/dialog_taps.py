"""Answers to the bot's dialogs: a tap, or the typed verb of one of the buttons."""

from gatebot.core.message import Message
from gatebot.core.packet import Event, Packet
from gatebot.core.times import HOUR
from gatebot.service.cards import bring_back
from gatebot.service.hold import release_after_dialog
from gatebot.service.outbox import post
from gatebot.service.shelve_all import shelve_batch
from gatebot.store.conversation import Dialog, Shelving, Topic
from gatebot.telegram.buttons import STEP_VERBS, ButtonData, Verb
from gatebot.telegram.dialog_buttons import can_act
from gatebot.telegram.inbound.amending import typed_edits
from gatebot.telegram.inbound.amending.draft_taps import on_draft_tap
from gatebot.telegram.inbound.answering import dialogs, free_text, questions
from gatebot.telegram.inbound.answering.answers import approve, take_back, undo_too_late
from gatebot.telegram.inbound.answering.context import Context, had_revision
from gatebot.telegram.inbound.answering.for_a_while import on_span_tap
from gatebot.telegram.inbound.answering.prompts import prompt_about
from gatebot.telegram.inbound.answering.typed_verbs import TAKING_BACK
from gatebot.telegram.inbound.exchange import Exchange
from gatebot.telegram.inbound.reading.grammar import parse_verb

_ANSWERS = {verb: event for event, verb in dialogs.VERBS.items()}
# A card this many messages up is still in view.
_NEAR = 3
_STEPS = {
    Topic.WAYS: on_draft_tap,
    Topic.DRAFT: on_draft_tap,
    Topic.READING: on_draft_tap,
    Topic.NUMBER: questions.on_number_tap,
    Topic.SPAN: on_span_tap,
}


_TYPED = {
    Event.APPROVE: (Verb.AS_NOTE, Verb.AMEND),
    Event.SHELVE: (Verb.AS_REASON,),
    Event.MODIFY: (Verb.AS_CHANGE,),
    Event.UNDO: (Verb.YES,),
    Event.REOPEN: (Verb.YES,),
}


async def on_dialog_tap(exchange: Exchange, data: ButtonData) -> None:
    dialog = await exchange.tx.dialogs.get(data.ref)
    is_step = data.verb in STEP_VERBS
    if not dialog:
        # As after a restore.
        tap = exchange.intent
        await exchange.refuse("unknown_button")
        await post(exchange.tx, Message(""), place=tap.place, trims=tap.message_id)
    elif not is_step and data.verb is not Verb.CANCEL and data.number >= len(dialog.targets):
        await exchange.refuse("unknown_button")
    elif obstacle := exchange.obstacle_to(dialog):
        await exchange.refuse(obstacle)
    elif is_step:
        await _step(exchange, dialog, data)
    else:
        exchange.in_place = exchange.tap_reply is not None
        await exchange.close_dialog(dialog)
        await _choose(exchange, dialog, data)


async def just_asked(exchange: Exchange) -> Dialog | None:
    dialog = await exchange.tx.dialogs.latest_open(exchange.intent.by.id)
    return dialog if dialog and dialog.buttons and exchange.now - dialog.at < HOUR else None


async def answer_by_verb(exchange: Exchange, context: Context) -> bool:
    """Returns False, having done nothing, unless it is a bare verb that one open button offers."""
    incoming = context.incoming
    verb = parse_verb(incoming.typed)
    if not verb or not verb.is_bare or incoming.is_edit or incoming.attachment or incoming.quote:
        return False
    dialog = context.dialog or (None if context.packet else await just_asked(exchange))
    if not dialog or dialog.topic is Topic.SHELVE_ALL:
        return False
    if verb.event is Event.APPROVE and dialog.topic is Topic.MEANING and dialog.words:
        # The words may be a condition, which an approval would leave behind.
        return False
    # With any message in between, a loose verb may be about something else. Taking back is safe anyway.
    is_next = context.dialog or await exchange.message_id_of(dialog) == incoming.message_id - 1
    if not is_next and not (verb.event in TAKING_BACK and dialog.topic is Topic.UNDO):
        return False
    buttons = [ButtonData.parse(button.data) for row in dialog.buttons for button in row]
    offered = [data for data in buttons if data and data.verb in _TYPED[verb.event]]
    if len(offered) == 1:
        await on_dialog_tap(exchange, offered[0])
    return len(offered) == 1


async def _step(exchange: Exchange, dialog: Dialog, data: ButtonData) -> None:
    if dialog.topic not in _STEPS:
        await exchange.refuse("unknown_button")
        return
    (target,) = dialog.targets
    packet = await exchange.packet(target.key)
    await exchange.close_prompt(unless_about=packet.key)
    if packet.turn == target.turn:
        await _STEPS[dialog.topic](exchange, dialog, data, packet)
    else:
        await exchange.refuse_as_it_stands(packet)


async def _choose(exchange: Exchange, dialog: Dialog, data: ButtonData) -> None:
    if data.verb is Verb.CANCEL and dialog.topic is not Topic.UNDO:
        await exchange.refuse("cancelled")
        return
    target = dialog.targets[0 if data.verb is Verb.CANCEL else data.number]
    packet = await exchange.packet(target.key)
    if data.verb is Verb.CANCEL:
        packet = await release_after_dialog(exchange.unit, packet, target, exchange.intent.by)
        standing = await exchange.unit.standing_for(packet)
        await exchange.refuse("left_as_it_is", packet, packet=packet, standing=standing)
    elif dialog.topic is Topic.SHELVE_ALL:
        tap = exchange.intent
        await shelve_batch(exchange.unit, dialog, Shelving(tap.by, tap.place, tap.message_id))
    elif not can_act(dialog, data.verb, target, packet):
        if dialog.topic is Topic.UNDO:
            await undo_too_late(exchange, packet)
        else:
            await exchange.refuse_as_it_stands(packet)
    elif dialog.topic is Topic.RECEIPT:
        await take_back(exchange, packet)
    elif dialog.topic is Topic.UNDO:
        await _change_of_mind(exchange, dialog, data, packet)
    elif data.verb in _ANSWERS:
        await free_text.answer_with(exchange, packet, _ANSWERS[data.verb], dialog.words)
    elif (dialog.topic, data.verb) == (Topic.MEANING, Verb.AS_NOTE):
        await approve(exchange, packet, data.option, dialog.words)
    else:
        is_prompted, may_approve = bool(await prompt_about(exchange, packet)), had_revision(packet, dialog.at)
        await free_text.take_words(
            exchange, packet, dialog.words, is_prompted=is_prompted, may_approve=may_approve
        )


async def _change_of_mind(exchange: Exchange, dialog: Dialog, data: ButtonData, packet: Packet) -> None:
    words = dialog.words
    if data.verb is Verb.PICK:
        await free_text.add_words(exchange, packet, words)
    elif not (reopened := await take_back(exchange, packet)):
        return
    elif data.verb in _ANSWERS:
        await free_text.answer_with(exchange, reopened, _ANSWERS[data.verb], words)
    elif words and reopened.expects:
        exchange.in_place = False
        await questions.take_answer(exchange, reopened, words)
    else:
        exchange.in_place = False
        if not (reopened.sent_at and await typed_edits.take_words(exchange, reopened, words)):
            await _bring_if_far(exchange, reopened)


async def _bring_if_far(exchange: Exchange, packet: Packet) -> None:
    copies = await exchange.tx.links.copies_of(await exchange.card_ref(packet))
    here = exchange.intent
    if not any(
        copy.chat_id == here.place.chat_id and here.message_id - copy.message_id <= _NEAR for copy in copies
    ):
        await bring_back(exchange.tx, packet)
