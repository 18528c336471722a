"""Taps on cards, and on the buttons that fetch cards or turn a page."""

from dataclasses import replace

from gatebot.core.amending import Edits
from gatebot.core.message import Message
from gatebot.core.packet import Event, Packet, State
from gatebot.core.rights import Act
from gatebot.service.cards import bring_back, mark_posted
from gatebot.service.outbox import post
from gatebot.store.cards import Card
from gatebot.store.conversation import Link, Role
from gatebot.telegram.buttons import (
    BRING_BACK,
    CARD_VERBS,
    DIALOG_VERBS,
    STEP_VERBS,
    ButtonData,
    Verb,
)
from gatebot.telegram.inbound.amending.draft_taps import WAYS, on_way_tap
from gatebot.telegram.inbound.amending.drafts import own_edits
from gatebot.telegram.inbound.answering.answers import (
    approve,
    decide,
    is_own_undo,
    object_to_first,
    second_the_edits,
    undo_too_late,
)
from gatebot.telegram.inbound.answering.dialog_taps import on_dialog_tap
from gatebot.telegram.inbound.answering.for_a_while import offer_spans
from gatebot.telegram.inbound.answering.prompts import ask_for_change
from gatebot.telegram.inbound.answering.questions import on_answer_tap
from gatebot.telegram.inbound.commands import pausing, rules, telling
from gatebot.telegram.inbound.commands.lists import PAGED_LISTS
from gatebot.telegram.inbound.commands.scope import scope_of_button
from gatebot.telegram.inbound.exchange import Exchange
from gatebot.telegram.inbound.reading.updates import Tap

# As many cards as can be cleared in a minute or two, and the seconds that they take to arrive.
_HANDFUL = 10
_HANDFUL_ARRIVES_IN = 15
_ON_A_CARD = (*CARD_VERBS, *WAYS, Verb.CANCEL)
# Who may use these turns on the packet, so that is checked once it is found.
_ABOUT_A_PACKET = (*CARD_VERBS, *DIALOG_VERBS, *STEP_VERBS)
_COMMAND_BUTTONS = {
    Verb.TELL: telling.on_tell_tap,
    Verb.KEEP_RULE: rules.on_keep_tap,
    Verb.END_RULE: rules.on_end_tap,
    Verb.END_STANDING: rules.on_end_standing_tap,
    Verb.RESUME: pausing.on_resume_tap,
}


async def on_tap(exchange: Exchange, tap: Tap) -> None:
    data, cards = tap.data, exchange.tx.cards
    if data is None:
        await exchange.refuse("unknown_button")
    elif data.verb not in _ABOUT_A_PACKET and not await exchange.require(_act_of(data.verb)):
        return
    elif data.verb in _COMMAND_BUTTONS:
        await _COMMAND_BUTTONS[data.verb](exchange, data)
    elif data.verb in _ON_A_CARD and (card := await cards.get(data.ref)):
        await _on_card(exchange, tap, data, card)
    elif data.verb in (*DIALOG_VERBS, *STEP_VERBS):
        await on_dialog_tap(exchange, data)
    elif data.verb in CARD_VERBS:
        await _on_lost_card(exchange, tap)
    elif data.verb in PAGED_LISTS:
        await _turn_page(exchange, data)
    elif data.verb is Verb.NEXT:
        await _bring(exchange, await cards.held(_HANDFUL))
    elif data.verb is Verb.BRING_BACK:
        await _bring_open_cards(exchange)
    elif data.verb is Verb.SHOW and (card := await cards.get(data.ref)):
        await _bring(exchange, [card])
    else:
        await exchange.refuse("unknown_button")


def _act_of(verb: Verb) -> Act:
    return Act.SEE_PENDING if verb in (Verb.PENDING, Verb.SHOW) else Act.MANAGE


async def _turn_page(exchange: Exchange, data: ButtonData) -> None:
    if scope := scope_of_button(exchange.unit.workspaces, data.ref):
        exchange.in_place = True
        await PAGED_LISTS[data.verb](exchange, scope, data.number)
    else:
        await exchange.refuse("unknown_button")


async def _on_lost_card(exchange: Exchange, tap: Tap) -> None:
    """One that was sent after a backup that has since been restored. It must not go on looking live."""
    await exchange.refuse("lost_card")
    await post(exchange.tx, Message("", ()), place=tap.place, trims=tap.message_id)


async def _on_card(exchange: Exchange, tap: Tap, data: ButtonData, card: Card) -> None:
    tx = exchange.tx
    if not await tx.links.get(tap.place.chat_id, tap.message_id):
        # This copy arrived, though the reply to its send did not.
        copy = Link(tap.place.chat_id, tap.message_id, Role.CARD, card.ref, is_caption=tap.is_on_caption)
        await mark_posted(tx, copy, exchange.now)
    packet = await exchange.packet(card.packet_key)
    await exchange.close_prompt(unless_about=packet.key)
    if data.verb is Verb.UNDO and packet.first:
        await object_to_first(exchange, packet)
    elif (data.verb, data.number + 1) == (Verb.UNDO, packet.turn) and is_own_undo(exchange, packet):
        await exchange.confirm(packet, Event.UNDO)
    elif data.verb is Verb.UNDO and (data.number, packet.state) != (packet.turn, State.APPROVED):
        await undo_too_late(exchange, packet)
    elif card.revision != packet.revision:
        await exchange.refuse("old_card", packet, packet=packet)
    elif data.number != packet.turn:
        await exchange.refuse_as_it_stands(packet)
    elif data.verb is Verb.MODIFY:
        await ask_for_change(exchange, packet)
    elif data.verb in WAYS:
        await on_way_tap(exchange, packet, data.verb)
    elif data.verb is Verb.CANCEL:
        exchange.mention("replies.cancelled" if await exchange.close_prompt() else "replies.not_yours")
    elif data.verb is Verb.SECOND:
        await second_the_edits(exchange, packet)
    elif data.verb is Verb.FOR_A_WHILE:
        await offer_spans(exchange, packet)
    elif data.verb is Verb.ANSWER:
        await on_answer_tap(exchange, packet, data.option)
    elif data.verb is Verb.APPROVE:
        await _approve_as_asked(exchange, packet, data.option)
    elif data.verb in (Verb.CONFIRM, Verb.DROP, Verb.RETRY) and packet.answer:
        # These are about the same approval, so its choice and note carry over.
        await decide(exchange, packet, Event(data.verb), packet.answer.words, packet.answer.choice)
    else:
        await decide(exchange, packet, Event(data.verb))


async def _approve_as_asked(exchange: Exchange, packet: Packet, option: int | None) -> None:
    has_edits = await own_edits(exchange, packet) != Edits()
    await approve(exchange, packet, option)
    if has_edits and exchange.tap_reply and not exchange.tap_reply.is_alert:
        warning = exchange.message("replies.approved_unedited", packet=packet)
        exchange.tap_reply = replace(exchange.tap_reply, message=warning, is_alert=True)


async def _bring_open_cards(exchange: Exchange) -> None:
    cards = await exchange.tx.cards.open(_HANDFUL + 1)
    await _bring(exchange, cards[:_HANDFUL])
    if len(cards) > _HANDFUL:
        # The button that was tapped is about to scroll out of reach.
        more = replace(exchange.message("announcements.more_open"), buttons=BRING_BACK)
        await post(exchange.tx, more, slot="more", silent=True, due_at=exchange.now + _HANDFUL_ARRIVES_IN)


async def _bring(exchange: Exchange, cards: list[Card]) -> None:
    for card in cards:
        await bring_back(exchange.tx, await exchange.packet(card.packet_key))
    is_elsewhere = exchange.intent.place != exchange.chat.destination
    exchange.mention("replies.coming", count=len(cards), is_elsewhere=is_elsewhere)
