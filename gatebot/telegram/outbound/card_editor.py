"""Brings cards in the chat up to date."""

import asyncio
from dataclasses import replace
from functools import partial

from gatebot.core.message import Place
from gatebot.service.cards import bring_back, note_shown
from gatebot.service.unit import Unit
from gatebot.store.cards import Card
from gatebot.store.conversation import Link, Role
from gatebot.telegram.dialog_buttons import drop_dead_buttons
from gatebot.telegram.failures import ChatError, Failure
from gatebot.telegram.outbound.card import CardView, render_card
from gatebot.telegram.outbound.card_views import view_of
from gatebot.telegram.outbound.file_previews import with_previews
from gatebot.telegram.outbound.overflow import fitted
from gatebot.telegram.outbound.sender import Sender


def cap_fit(view: CardView) -> str:
    """Each cap, and whether the amount fits it. A change in this is worth an edit."""
    if not (caps := view.caps):
        return ""
    if caps.uncapped:
        return "uncapped"
    return ", ".join(f"{cap.period} {cap.limit} {cap.allows(caps.amount)}" for cap in caps.budgets)


class CardEditor(Sender):
    job = "update a card"
    # A claim that follows at once goes first, and one edit then shows both.
    lag = 0.03

    async def send_next(self) -> float:
        now = self.clock()
        async with self.service.begin() as unit:
            tx = unit.tx
            if not (card := await tx.cards.next_stale(now)):
                return self.wait_until(await tx.cards.next_retry_at(now))
            view = await view_of(unit, card)
            if card.shown >= card.needed and card.cap_fit == cap_fit(view):
                await note_shown(unit, card)
                return 0
            card = replace(card, cap_fit=cap_fit(view))
            copies = await tx.links.copies_of(card.ref)
        if view.content.files and not view.is_moved:
            view = await asyncio.to_thread(with_previews, self.chat.wording, view, self.service.snapshots)
        next_try, is_refused = await self._edit(card, copies, view)
        async with self.service.begin() as unit:
            tx = unit.tx
            latest = await tx.cards.require(card.ref)
            if next_try is not None:
                await tx.cards.put(replace(latest, due_at=next_try, attempts=card.attempts + 1))
            elif is_refused and latest.is_current:
                # The owner has not been shown this, so it comes as a new card.
                await bring_back(tx, await tx.packets.require(*card.packet_key))
            elif len(await tx.links.copies_of(card.ref)) == len(copies):
                await note_shown(unit, card)
            await drop_dead_buttons(unit, card.packet_key)
        return 0

    async def _edit(self, card: Card, copies: list[Link], view: CardView) -> tuple[float | None, bool]:
        """When to try again, if that is needed, and whether Telegram refused the edit even in plain form."""
        is_refused = False
        for copy in copies:
            if not self.chat.is_ours(copy.chat_id):
                continue
            try:
                await self._edit_copy(copy, view)
            except ChatError as error:
                if self._is_beyond_reach(copy, error):
                    continue
                if error.failure is not Failure.REFUSED:
                    return await self.next_try(error, copy.chat_id, card.attempts), False
                is_refused = True
        self.note_success()
        return None, is_refused

    async def _edit_copy(self, copy: Link, view: CardView) -> None:
        api = self.chat.api
        whole = render_card(self.chat.wording, replace(view, is_caption=copy.is_caption))
        message, overflow = fitted(whole, copy.is_caption)
        await api.edit(copy.chat_id, copy.message_id, message, is_caption=copy.is_caption)
        if overflow and copy.overflow:
            await api.edit(copy.chat_id, copy.overflow, overflow)
        elif overflow:
            sent = await api.send(self._place_of(copy), overflow, silent=True, reply_to=copy.message_id)
            await self.note_sent(partial(_note_overflow, copy, sent.message_id))
        elif copy.overflow:
            await api.delete(copy.chat_id, copy.overflow)
            await self.note_sent(partial(_note_overflow, copy, None))

    def _place_of(self, copy: Link) -> Place:
        destination = self.chat.destination
        if destination and destination.chat_id == copy.chat_id:
            return destination
        return Place(copy.chat_id)

    def _is_beyond_reach(self, copy: Link, error: ChatError) -> bool:
        """The owner deleted the message, or it was left behind in another chat."""
        if error.is_gone or error.failure is Failure.MOVED:
            return True
        is_elsewhere = not self.chat.destination or copy.chat_id != self.chat.destination.chat_id
        return error.failure is Failure.NO_CHAT and is_elsewhere


async def _note_overflow(copy: Link, message_id: int | None, unit: Unit) -> None:
    await unit.tx.links.put(replace(copy, overflow=message_id))
    if message_id:
        await unit.tx.links.put(Link(copy.chat_id, message_id, Role.NOTE, copy.card))
