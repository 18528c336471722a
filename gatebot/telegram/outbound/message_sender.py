"""Sends letters: every message that is not a card."""

import base64
import logging
from dataclasses import replace
from functools import partial

from gatebot.core.message import Place
from gatebot.daemon.loop import IDLE
from gatebot.store.database import Transaction
from gatebot.store.records import Link, OutboxMessage, Role
from gatebot.telegram.failures import ChatError, Failure
from gatebot.telegram.outbound.parts import Kind, Upload
from gatebot.telegram.outbound.sender import Sender

log = logging.getLogger(__name__)

# About an hour of tries, for a reply to a chat that has shut the bot out.
_GIVE_UP_AFTER = 120


class MessageSender(Sender):
    job = "send a message"

    async def send_next(self) -> float:
        gate, now = self.gate, self.gate.clock()
        if not gate.destination:
            return IDLE
        async with gate.store.transaction() as tx:
            if not (letter := await tx.letters.next_due(now, tx.meta.published)):
                return self.wait_until(await tx.letters.next_retry_at(now))
        place = letter.place or gate.destination
        try:
            message_id = await self._send(place, letter)
        except ChatError as error:
            await self._put_off(letter, place, error)
            return 0
        if earlier := gate.store.meta.slots.get(letter.slot):
            await gate.telegram.delete(*earlier)
        await self.note_sent(partial(_letter_sent, letter, place, message_id))
        return 0

    async def _send(self, place: Place, letter: OutboxMessage) -> int | None:
        telegram = self.gate.telegram
        if letter.picture_base64:
            await telegram.upload(
                place, [Upload(Kind.PHOTO, "chart.png", base64.b64decode(letter.picture_base64))]
            )
        elif letter.edits:
            await telegram.edit(place.chat_id, letter.edits, letter.message)
            return letter.edits
        elif letter.message.html:
            silent = letter.silent or (self.gate.is_quiet and not letter.urgent)
            return (
                await telegram.send(place, letter.message, silent=silent, reply_to=letter.reply_to)
            ).message_id
        return None

    async def _put_off(self, letter: OutboxMessage, place: Place, error: ChatError) -> None:
        next_try = await self.next_try(error, place.chat_id, letter.attempts)
        later: OutboxMessage | None = replace(letter, due_at=next_try, attempts=letter.attempts + 1)
        if error.failure is Failure.MOVED:
            later = replace(letter, place=None, edits=None, reply_to=None, due_at=next_try)
        elif error.failure is Failure.REFUSED and letter.edits:
            later = replace(letter, edits=None)
        elif error.failure is Failure.REFUSED or (
            error.failure is Failure.NO_CHAT and letter.place and letter.attempts >= _GIVE_UP_AFTER
        ):
            log.warning("Gave up on a message: %s.", error.detail)
            later = None
        async with self.gate.store.transaction() as tx:
            # A newer letter may have taken its slot meanwhile.
            if later and await tx.letters.get(letter.ref):
                await tx.letters.put(later)
            else:
                await tx.letters.delete(letter.ref)


async def _letter_sent(letter: OutboxMessage, place: Place, message_id: int | None, tx: Transaction) -> None:
    await tx.letters.delete(letter.ref)
    if message_id and (letter.card or letter.question):
        await tx.links.put(Link(place.chat_id, message_id, Role.NOTE, letter.card, letter.question))
    if letter.slot:
        others = {slot: where for slot, where in tx.meta.slots.items() if slot != letter.slot}
        await tx.remember(slots=others | ({letter.slot: (place.chat_id, message_id)} if message_id else {}))
