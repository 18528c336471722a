"""Whatever an owner types or sends."""

import json
from dataclasses import replace

from gatebot.core.packet import Expects, State, Words
from gatebot.core.times import HOUR
from gatebot.service.hold import hold_for_dialog
from gatebot.service.lookup import packets_named
from gatebot.store.conversation import Dialog, Topic
from gatebot.telegram.inbound.amending import typed_edits
from gatebot.telegram.inbound.answering import dialogs, free_text, questions, typed_verbs
from gatebot.telegram.inbound.answering.context import Context, context_of, earlier_link
from gatebot.telegram.inbound.answering.objections import objected_to
from gatebot.telegram.inbound.answering.prompts import close_prompts, prompted
from gatebot.telegram.inbound.commands import dispatch
from gatebot.telegram.inbound.exchange import Exchange
from gatebot.telegram.inbound.reading.grammar import TypedVerb, is_cancel, parse_command, parse_verb
from gatebot.telegram.inbound.reading.tone import is_assent, is_yes_or_no
from gatebot.telegram.inbound.reading.updates import OwnerMessage, read_update


async def on_message(exchange: Exchange, incoming: OwnerMessage, files: tuple[str, ...] = ()) -> None:
    earlier = await earlier_link(exchange, incoming)
    if earlier and incoming.is_edit and earlier.file not in ("", incoming.file):
        await exchange.refuse("file_replaced")
        return
    gained_a_file = bool(earlier and incoming.file and not earlier.file)
    if (
        earlier
        and incoming.is_edit
        and incoming.text == earlier.text
        and not (gained_a_file or incoming.loss)
    ):
        # Telegram also reports edits that leave the text as it was.
        return
    if await dispatch.run(exchange, incoming, files):
        return
    context = await context_of(exchange, incoming, earlier)
    words = Words(incoming.text, files, incoming.source, incoming.quote)
    exchange.is_rest_of_album = bool(earlier) and not incoming.is_edit and not incoming.text
    if incoming.loss:
        await exchange.refuse(incoming.loss, context.packet)
    if not words:
        await _on_nothing_to_take(exchange, context)
    elif not context.pending:
        await _interpret(exchange, words, context)
    elif incoming.is_edit:
        await exchange.close_dialog(context.pending)
        await _interpret(exchange, free_text.with_files_of(context.pending.words, words), context)
    else:
        await _gather(exchange, context.pending, words, context)


async def is_for_the_bot(exchange: Exchange, incoming: OwnerMessage) -> bool:
    """In a group, owners also talk to one another."""
    if incoming.is_private or parse_command(incoming.typed) or (incoming.quoted and incoming.quoted.is_ours):
        return True
    assert exchange.chat.bot
    if f"@{exchange.chat.bot.username}".lower() in incoming.text.lower():
        return True
    if await earlier_link(exchange, incoming) or await _album_is_being_fetched(exchange, incoming):
        return True
    verb = parse_verb(incoming.typed)
    if incoming.quoted or incoming.place != exchange.chat.destination:
        return bool(verb and verb.target and await packets_named(exchange.unit, verb.target))
    return bool(verb or await prompted(exchange, incoming.date) or await objected_to(exchange, incoming))


async def _on_nothing_to_take(exchange: Exchange, context: Context) -> None:
    incoming, packet = context.incoming, context.packet
    if not incoming.loss:
        await exchange.refuse("no_content")
    if packet and await dialogs.can_be_stopped(exchange, packet) and not is_assent(incoming.sticker):
        await dialogs.offer_to_take_back(exchange, packet)


async def _interpret(exchange: Exchange, words: Words, context: Context) -> None:
    typed = context.incoming.typed
    verb = parse_verb(typed)
    if context.packet and await _names_a_choice(exchange, context):
        await free_text.take_typed_words(exchange, context.packet, words, context)
    elif is_cancel(typed) and not words.files:
        await _cancel(exchange, words, context)
    elif await typed_edits.take_message(exchange, words, context):
        return
    elif context.dialog and not _stands_alone(verb):
        await _point_to(exchange, context.dialog)
    elif await _taken_as_a_verb(exchange, verb, words, context):
        return
    elif context.packet and (context.is_on_closed_prompt or context.edits_words_in_doubt):
        await free_text.ask_about(exchange, context.packet, words, context)
    elif context.packet:
        await free_text.take_typed_words(exchange, context.packet, words, context)
    else:
        await _on_loose_words(exchange, words, context.incoming)


async def _names_a_choice(exchange: Exchange, context: Context) -> bool:
    """A question's own choice may be "Approve" or "Cancel"."""
    packet = context.packet
    if not packet or packet.expects is not Expects.CHOICE or context.is_on_closed_prompt:
        return False
    return bool(await questions.values_in(exchange, packet, context.incoming.typed))


async def _taken_as_a_verb(
    exchange: Exchange, verb: TypedVerb | None, words: Words, context: Context
) -> bool:
    if verb:
        return await typed_verbs.obey(exchange, verb, words, context)
    return await typed_verbs.offer_near_miss(exchange, words, context)


async def _on_loose_words(exchange: Exchange, words: Words, incoming: OwnerMessage) -> None:
    """They point at no packet, so only a tap can record them."""
    if is_yes_or_no(incoming.typed) and not words.files and (dialog := await _just_asked(exchange)):
        await _point_to(exchange, dialog)
        return
    approvals = await objected_to(exchange, incoming)
    for packet in approvals:
        await dialogs.offer_to_take_back(exchange, packet, words, is_loose=True)
    if not approvals or await prompted(exchange):
        await dialogs.ask_which_card(exchange, words, await dialogs.likely_cards(exchange), is_loose=True)


async def _just_asked(exchange: Exchange) -> Dialog | None:
    dialog = await exchange.tx.dialogs.latest(exchange.intent.by.id)
    if dialog and dialog.is_open and dialog.topic not in (Topic.CHANGE, Topic.WAYS):
        return dialog if exchange.now - dialog.at < HOUR else None
    return None


async def _point_to(exchange: Exchange, dialog: Dialog) -> None:
    if dialog.topic is Topic.UNDO:
        packet = await exchange.packet(dialog.targets[0].key)
        # Even a "yes" now casts doubt on the approval.
        if (await hold_for_dialog(exchange.unit, packet, exchange.intent.by)).hold:
            await exchange.tx.dialogs.put(replace(dialog, holds=True))
    await exchange.point_to(dialog)


def _stands_alone(verb: TypedVerb | None) -> bool:
    """A bare verb in reply to a dialog would leave behind the words that the dialog is about."""
    return verb is not None and (verb.has_target or bool(verb.words))


async def _cancel(exchange: Exchange, words: Words, context: Context) -> None:
    packet = context.packet
    dialog = context.dialog
    if not dialog and not packet and not await objected_to(exchange, context.incoming):
        dialog = await _just_asked(exchange)
    if dialog and dialog.topic is Topic.UNDO:
        # That may mean the dialog, or the approval.
        await _point_to(exchange, dialog)
    elif dialog:
        await exchange.close_dialog(dialog)
        await exchange.refuse("cancelled")
    elif await close_prompts(exchange, packet):
        await exchange.refuse("cancelled")
    elif not packet:
        await typed_verbs.offer_last_answer(exchange)
    elif packet.state is State.WAITING and context.is_on_card:
        await free_text.take_typed_words(exchange, packet, words, context)
    else:
        await dialogs.offer_to_take_back(exchange, packet)


async def _gather(exchange: Exchange, dialog: Dialog, words: Words, context: Context) -> None:
    """An album arrives a file at a time, and one dialog covers them all."""
    text = "\n".join(filter(None, (dialog.words.text, words.text)))
    gathered = replace(dialog.words, text=text, files=(*dialog.words.files, *words.files))
    await exchange.tx.dialogs.put(replace(dialog, words=gathered))
    await exchange.link_message(context.packet, dialog.ref)


async def _album_is_being_fetched(exchange: Exchange, incoming: OwnerMessage) -> bool:
    """Only one file of an album has the caption that shows it is for the bot."""
    if not incoming.album or not (seen := await exchange.tx.updates.next_deferred()):
        return False
    assert seen.deferred
    assert exchange.chat.bot
    first = read_update(json.loads(seen.deferred), exchange.chat.bot.id)
    return isinstance(first, OwnerMessage) and first.album == incoming.album
