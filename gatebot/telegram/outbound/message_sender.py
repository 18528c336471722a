"""Sends the outbox: every message that is not a card."""

import asyncio
import base64
import logging
from dataclasses import replace
from functools import partial

from gatebot.core.errors import GateError
from gatebot.core.message import Place
from gatebot.runtime.worker import IDLE
from gatebot.service.export import build_export
from gatebot.service.unit import Unit
from gatebot.store.conversation import Link, Role
from gatebot.store.home import Home
from gatebot.store.outbox import ExportRequest, OutboxMessage
from gatebot.telegram.buttons import in_topic
from gatebot.telegram.dialog_buttons import close_dialog
from gatebot.telegram.failures import ChatError, Failure
from gatebot.telegram.outbound.sender import Sender
from gatebot.telegram.outbound.uploads import Kind, Upload

log = logging.getLogger(__name__)

# About an hour of tries, for a reply to a chat that has shut the bot out.
_GIVE_UP_AFTER = 120


class MessageSender(Sender):
    job = "send a message"

    async def send_next(self) -> float:
        now = self.clock()
        if not self.chat.destination:
            return IDLE
        async with self.service.store.transaction() as tx:
            if not (queued := await tx.outbox.next_due(now)):
                return self.wait_until(await tx.outbox.next_retry_at(now))
        place = queued.place or self.chat.destination
        if not (queued.to_any_chat or self.chat.is_ours(place.chat_id)):
            await self._drop(queued, place)
            return 0
        try:
            message_id = await self._send(place, queued)
        except ChatError as error:
            await self._put_off(queued, place, error)
            return 0
        if earlier := self.service.store.meta.slots.get(queued.slot):
            await self.chat.api.delete(*earlier)
        await self.note_sent(partial(_note_message, queued, place, message_id))
        return 0

    async def _send(self, place: Place, queued: OutboxMessage) -> int | None:
        api, message = self.chat.api, queued.message
        if place != self.chat.destination:
            message = replace(message, buttons=in_topic(message.buttons, place.thread_id))
        if queued.deletes:
            await api.delete(place.chat_id, queued.deletes)
        elif queued.trims:
            await api.set_buttons(place.chat_id, queued.trims, message.buttons)
        elif queued.export:
            await self._send_export(place, queued.export)
        elif queued.picture_base64:
            await api.upload(
                place, [Upload(Kind.PHOTO, "chart.png", base64.b64decode(queued.picture_base64))]
            )
        elif queued.edits:
            await api.edit(place.chat_id, queued.edits, message)
            return queued.edits
        elif message.html:
            silent = queued.silent or (self.chat.is_quiet and not queued.urgent)
            return (await api.send(place, message, silent=silent, reply_to=queued.reply_to)).message_id
        return None

    async def _send_export(self, place: Place, request: ExportRequest) -> None:
        """If there can be no file, the owner is told why."""
        api, wording, settings = self.chat.api, self.chat.wording, self.service.settings
        month, name = request.month, ""
        if request.workspace is not None:
            name = self.service.workspaces[request.workspace].name
        try:
            export = await asyncio.to_thread(
                build_export,
                Home(settings.home).database,
                month,
                settings.timezone,
                request.workspace,
            )
        except GateError as error:
            await api.send(place, wording.message("export.failed", cause=str(error)))
            return
        if not export.count:
            await api.send(place, wording.message("export.nothing", month=month, name=name))
            return
        caption = wording.html("export.caption", count=export.count, month=month, name=name)
        try:
            await api.upload(place, [Upload(Kind.DOCUMENT, export.name, export.data, caption)])
        except ChatError as error:
            if error.failure is not Failure.REFUSED and not error.bars_only_files:
                raise
            await api.send(place, wording.message("export.failed", cause=error.detail))

    async def _drop(self, queued: OutboxMessage, place: Place) -> None:
        """It is for a chat that is no longer ours. If that is a group that has moved, it follows."""
        async with self.service.store.transaction() as tx:
            is_queued = await tx.outbox.get(queued.ref) is not None
            if is_queued and place.chat_id in tx.meta.moved_chats and not (queued.deletes or queued.trims):
                await tx.outbox.put(replace(queued, place=None, edits=None, reply_to=None))
            else:
                await tx.outbox.delete(queued.ref)

    async def _put_off(self, queued: OutboxMessage, place: Place, error: ChatError) -> None:
        next_try = await self.next_try(error, place.chat_id, queued.attempts)
        later: OutboxMessage | None = replace(queued, due_at=next_try, attempts=queued.attempts + 1)
        if queued.trims and error.failure in (Failure.MOVED, Failure.REFUSED):
            later = None
        elif error.failure is Failure.MOVED:
            later = replace(queued, place=None, edits=None, reply_to=None, due_at=next_try)
        elif error.failure is Failure.REFUSED and queued.edits:
            later = replace(queued, edits=None)
        elif error.failure is Failure.REFUSED or (
            error.failure is Failure.NO_CHAT and queued.place and queued.attempts >= _GIVE_UP_AFTER
        ):
            log.warning("Gave up on a message: %s.", error.detail)
            later = None
        async with self.service.store.transaction() as tx:
            # A newer message may have taken its slot meanwhile.
            if later and await tx.outbox.get(queued.ref):
                await tx.outbox.put(later)
            else:
                await tx.outbox.delete(queued.ref)


async def _note_message(queued: OutboxMessage, place: Place, message_id: int | None, unit: Unit) -> None:
    tx = unit.tx
    await tx.outbox.delete(queued.ref)
    if message_id and (queued.card or queued.dialog):
        await tx.links.put(Link(place.chat_id, message_id, Role.NOTE, queued.card, queued.dialog))
        dialog = await tx.dialogs.get(queued.dialog)
        if dialog and not dialog.is_open and not queued.edits:
            # It was closed while it waited to be sent.
            await close_dialog(tx, dialog)
    if queued.slot:
        slots = {slot: where for slot, where in tx.meta.slots.items() if slot != queued.slot}
        if message_id:
            slots[queued.slot] = (place.chat_id, message_id)
        await tx.remember(slots=slots)
