"""Brings cards in the chat up to date."""

from dataclasses import replace

from gatebot.service.cards import note_shown
from gatebot.telegram.failures import ChatError, Failure
from gatebot.telegram.outbound.card import render_card
from gatebot.telegram.outbound.card_views import view_of
from gatebot.telegram.outbound.sender import Sender

# The owner deleted the message, or it was left behind in a group that moved.
_BEYOND_REACH = (Failure.REFUSED, Failure.MOVED)


class CardEditor(Sender):
    job = "update a card"

    async def send_next(self) -> float:
        now = self.clock()
        async with self.service.begin() as unit:
            tx = unit.tx
            if not (card := await tx.cards.next_stale(now)):
                return self.wait_until(await tx.cards.next_retry_at(now))
            message = render_card(self.chat.wording, await view_of(unit, card))
            copies = await tx.links.copies_of(card.ref)
        next_try = None
        for copy in copies:
            try:
                await self.chat.api.edit(copy.chat_id, copy.message_id, message)
            except ChatError as error:
                is_elsewhere = not self.chat.destination or copy.chat_id != self.chat.destination.chat_id
                is_left_behind = error.failure is Failure.NO_CHAT and is_elsewhere
                if error.failure not in _BEYOND_REACH and not is_left_behind:
                    next_try = await self.next_try(error, copy.chat_id, card.attempts)
                    break
        async with self.service.begin() as unit:
            tx = unit.tx
            latest = await tx.cards.require(card.ref)
            if next_try is not None:
                await tx.cards.put(replace(latest, due_at=next_try, attempts=card.attempts + 1))
            elif await tx.links.copies_of(card.ref) == copies:
                await note_shown(unit, card)
        return 0
