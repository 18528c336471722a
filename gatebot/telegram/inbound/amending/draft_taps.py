"""Taps that change the owner's version of a packet, or approve it."""

from dataclasses import replace

from gatebot.core.amending import Edits
from gatebot.core.packet import Event, Packet
from gatebot.core.rights import Act
from gatebot.service.amend import amendable
from gatebot.service.decide import decide
from gatebot.store.conversation import Dialog, Topic
from gatebot.telegram.buttons import ButtonData, Verb, cancel_row, column
from gatebot.telegram.inbound.amending import drafts
from gatebot.telegram.inbound.amending.typed_edits import ask_for_text
from gatebot.telegram.inbound.answering.answers import conclude, tapped_answer
from gatebot.telegram.inbound.answering.prompts import ask_for_amount
from gatebot.telegram.inbound.exchange import NO_WORDS, Exchange

# A message takes 100 buttons.
_MAX_TEXTS = 90
WAYS = (Verb.SET_AMOUNT, Verb.EDIT_TEXT, Verb.PICK_SOME)


async def on_way_tap(exchange: Exchange, packet: Packet, verb: Verb, file_number: int = 0) -> None:
    """On the card or on a draft. `file_number` counts from 1, and is 0 until a file has been chosen."""
    if not await exchange.require(Act.ANSWER, packet):
        return
    offered, edits = await amendable(exchange.unit, packet), await drafts.own_edits(exchange, packet)
    if verb is Verb.SET_AMOUNT and offered.amount:
        await ask_for_amount(exchange, packet)
    elif verb is Verb.EDIT_TEXT and offered.texts and file_number <= len(offered.texts):
        await _edit_text(exchange, packet, offered.texts | edits.texts, file_number)
    elif verb is Verb.PICK_SOME and offered.files:
        await drafts.offer_draft(exchange, packet, Edits(picked=edits.picked or ()), has_ticks=True)
    else:
        await exchange.refuse("unknown_button")


async def on_draft_tap(exchange: Exchange, dialog: Dialog, data: ButtonData, packet: Packet) -> None:
    offered, edits = await amendable(exchange.unit, packet), dialog.edits
    if data.verb is Verb.PICK_SOME and dialog.topic is Topic.DRAFT and offered.files:
        await exchange.close_prompt()
        await _show_ticks(exchange, dialog, packet, edits.picked or ())
    elif data.verb in WAYS:
        if dialog.topic is Topic.WAYS:
            exchange.quotes = False
            await exchange.close_dialog(dialog)
        await on_way_tap(exchange, packet, data.verb, data.number)
    elif data.verb is Verb.TICK and data.number < len(offered.files):
        ticked = set(edits.picked or ()) ^ {offered.files[data.number]}
        await _show_ticks(exchange, dialog, packet, tuple(path for path in offered.files if path in ticked))
    elif data.verb is Verb.READING and data.number < len(dialog.readings):
        exchange.in_place = True
        await exchange.close_dialog(dialog)
        await drafts.offer_draft(exchange, packet, dialog.readings[data.number], dialog.words)
    elif data.verb is not Verb.AMEND or dialog.topic is not Topic.DRAFT:
        await exchange.refuse("unknown_button")
    elif data.number != drafts.ticks(offered, edits):
        await exchange.refuse("ticks_changed")
    elif answer := await tapped_answer(exchange, packet, data.option):
        result = await decide(exchange.unit, packet.key, packet.turn, Event.APPROVE, answer, edits)
        if approved := await conclude(exchange, dialog, result):
            await exchange.confirm(approved, Event.AMEND if approved.amendment else Event.APPROVE)


async def _show_ticks(exchange: Exchange, dialog: Dialog, packet: Packet, picked: tuple[str, ...]) -> None:
    """It stays the same dialog, so that quick taps on a list that has yet to be redrawn all count."""
    edits = dialog.edits.then(Edits(picked=picked))
    draft = replace(dialog, topic=Topic.DRAFT, edits=edits, has_ticks=True, words=NO_WORDS)
    exchange.in_place = True
    await drafts.show_draft(exchange, packet, await exchange.tx.dialogs.put(draft))


async def _edit_text(exchange: Exchange, packet: Packet, texts: dict[str, str], number: int) -> None:
    paths = list(texts)
    if number or len(paths) == 1:
        path = paths[number - 1]
        await ask_for_text(exchange, packet, path, texts[path])
        return
    ref = await exchange.open_dialog(Topic.WAYS, [packet])
    buttons = [
        ButtonData(Verb.EDIT_TEXT, ref, index).button(f"📝 {exchange.label(path)}")
        for index, path in enumerate(paths[:_MAX_TEXTS], 1)
    ]
    message = exchange.message("amending.which_text", packet=packet)
    await exchange.say(
        replace(message, buttons=(*column(buttons), cancel_row(ref))), about=packet, dialog=ref
    )
