"""Whatever an owner types or sends."""

import json
from dataclasses import replace

from gatebot.core.packet import Event, Expects, Packet, State, Words
from gatebot.service.hold import hold_for_dialog
from gatebot.service.lookup import packets_named
from gatebot.store.conversation import Dialog, Topic
from gatebot.telegram.inbound.amending import typed_edits
from gatebot.telegram.inbound.answering import dialogs, free_text, loose_words, questions, typed_verbs
from gatebot.telegram.inbound.answering.answers import object_to_first
from gatebot.telegram.inbound.answering.context import Context, context_of, earlier_link
from gatebot.telegram.inbound.answering.dialog_taps import answer_by_verb, just_asked
from gatebot.telegram.inbound.answering.objections import ask_about_approvals, hold_on_stray_stop, objected_to
from gatebot.telegram.inbound.answering.prompts import own_prompt, prompt_about
from gatebot.telegram.inbound.commands import dispatch
from gatebot.telegram.inbound.exchange import NO_WORDS, Exchange
from gatebot.telegram.inbound.reading.grammar import is_cancel, nearest_verb, parse_command, parse_verb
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
    return bool(verb or await own_prompt(exchange, incoming.date) or await objected_to(exchange, incoming))


async def _on_nothing_to_take(exchange: Exchange, context: Context) -> None:
    incoming, packet = context.incoming, context.packet
    if not incoming.loss:
        await exchange.refuse("no_content")
    if not packet:
        await ask_about_approvals(exchange, incoming, NO_WORDS)
    elif await dialogs.can_be_stopped(exchange, packet) and not is_assent(incoming.sticker):
        await dialogs.offer_to_take_back(exchange, packet)


async def _interpret(exchange: Exchange, words: Words, context: Context) -> None:
    incoming, packet = context.incoming, context.packet
    if packet and not context.dialog:
        await hold_on_stray_stop(exchange, incoming, packet)
    if packet and await _names_a_choice(exchange, context):
        await free_text.take_typed_words(exchange, packet, words, context)
        return
    if await answer_by_verb(exchange, context) or await typed_edits.take_text(exchange, words, context):
        return
    if await typed_verbs.has_several_orders(exchange, incoming.typed):
        await exchange.refuse("one_at_a_time")
        await _hold_unexplained(exchange, context)
        return
    order = await typed_verbs.read_order(exchange, context)
    if not packet and not order and await _takes_as_objection(exchange, words, context):
        return
    if is_cancel(incoming.typed) and not words.files:
        await _cancel(exchange, words, context)
    elif await typed_edits.take_message(exchange, words, context):
        return
    elif order and not (context.dialog and order.verb.is_bare):
        await typed_verbs.obey(exchange, order, words, context)
    elif dialog := await _dialog_replied_to(exchange, words, context):
        await _point_to(exchange, dialog)
    elif packet:
        await _on_reply(exchange, packet, words, context)
    else:
        await loose_words.on_loose_words(exchange, words, context)


async def _hold_unexplained(exchange: Exchange, context: Context) -> None:
    """One of the orders that were not recorded may have been to stop something."""
    if not context.packet:
        await ask_about_approvals(exchange, context.incoming, NO_WORDS)
    elif await dialogs.can_be_stopped(exchange, context.packet):
        await dialogs.offer_to_take_back(exchange, context.packet)


async def _takes_as_objection(exchange: Exchange, words: Words, context: Context) -> bool:
    verb = parse_verb(context.incoming.typed)
    if verb and verb.is_about_all:
        return False
    asked = await just_asked(exchange)
    held = {packet.key for packet in await objected_to(exchange, context.incoming) if packet.hold}
    if asked and asked.holds and held == {asked.targets[0].key} and is_yes_or_no(words.text):
        return False
    # Words that may be for an open prompt get its question as well.
    return await ask_about_approvals(exchange, context.incoming, words) and not await own_prompt(exchange)


async def _dialog_replied_to(exchange: Exchange, words: Words, context: Context) -> Dialog | None:
    """A dialog that only its buttons can answer."""
    typed = context.incoming.typed
    if context.dialog:
        return None if context.dialog.topic is Topic.TELL and context.packet else context.dialog
    if context.packet or words.files or parse_verb(typed) or not is_yes_or_no(typed):
        return None
    dialog = await just_asked(exchange)
    return dialog if dialog and dialog.awaits_a_tap else None


async def _on_reply(exchange: Exchange, packet: Packet, words: Words, context: Context) -> None:
    verb = nearest_verb(context.incoming.typed)
    if packet.first and not context.prompt and not is_assent(words.text):
        packet = await object_to_first(exchange, packet) or packet
    meant = await loose_words.cards_meant(exchange, verb) if verb and verb.has_target else []
    if verb and verb.is_about_all and verb.event is Event.SHELVE:
        await dialogs.ask_to_shelve_all(exchange, typed_verbs.kept_words(verb, words))
    elif meant and packet.key not in (other.key for other in meant):
        event = verb.event if verb and verb.words and verb.event in dialogs.VERBS else None
        kept = typed_verbs.kept_words(verb, words) if verb and event else words
        await dialogs.ask_which_card(exchange, kept, [*meant, packet], event)
    elif context.edits_words_in_doubt:
        await free_text.ask_about(exchange, packet, words, context)
    else:
        await free_text.take_typed_words(exchange, packet, words, context)


async def _names_a_choice(exchange: Exchange, context: Context) -> bool:
    """A question's own choice may be "Approve" or "Cancel"."""
    packet = context.packet
    if not packet or packet.expects is not Expects.CHOICE:
        return False
    return bool(await questions.values_in(exchange, packet, context.incoming.typed))


async def _point_to(exchange: Exchange, dialog: Dialog) -> None:
    if dialog.topic is Topic.UNDO:
        packet = await exchange.packet(dialog.targets[0].key)
        # Even a "yes" now casts doubt on the approval.
        if (await hold_for_dialog(exchange.unit, packet, exchange.intent.by)).hold:
            await exchange.tx.dialogs.put(replace(dialog, holds=True))
    await exchange.point_to(dialog)


async def _cancel(exchange: Exchange, words: Words, context: Context) -> None:
    packet = context.packet
    dialog = context.dialog or (None if packet else await just_asked(exchange))
    if dialog and not dialog.awaits_a_tap:
        dialog = None
    if dialog and dialog.topic is Topic.UNDO:
        # That may mean the dialog, or the approval.
        await _point_to(exchange, dialog)
    elif dialog:
        await exchange.close_dialog(dialog)
        await exchange.refuse("cancelled")
    elif (not packet or await prompt_about(exchange, packet)) and await exchange.close_prompt():
        await exchange.refuse("cancelled")
    elif not packet:
        await loose_words.offer_last_answer(exchange)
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
