"""Saves what an owner attached, and then takes the message that it came with."""

import asyncio
import json

from gatebot.core.times import utc_text
from gatebot.runtime.worker import IDLE
from gatebot.service.unit import Service
from gatebot.telegram.chat import Chat
from gatebot.telegram.failures import TOO_BIG, ChatError, Failure
from gatebot.telegram.inbound.exchange import Exchange
from gatebot.telegram.inbound.messages import on_message
from gatebot.telegram.inbound.reading.updates import OwnerMessage, read_update
from gatebot.telegram.inbound.router import Router
from gatebot.telegram.outbound.sender import Sender


class AttachmentDownloader(Sender):
    job = "save an attachment"
    lag = 0.05

    def __init__(self, service: Service, chat: Chat, router: Router) -> None:
        super().__init__(service, chat)
        self._router = router

    async def send_next(self) -> float:
        async with self.service.store.transaction() as tx:
            seen = await tx.updates.next_deferred()
        if not seen or not seen.deferred or not self.chat.bot:
            return IDLE
        incoming = read_update(json.loads(seen.deferred), self.chat.bot.id)
        assert isinstance(incoming, OwnerMessage)
        try:
            files: tuple[str, ...] = (await self._save(incoming),)
            refusal = ""
        except ChatError as error:
            # A 404 looks like a wrong token.
            if error.failure not in (Failure.REFUSED, Failure.TOKEN):
                await self.next_try(error, incoming.place.chat_id, 0)
                raise
            files, refusal = (), error.detail or "it is gone"

        async def take(exchange: Exchange) -> None:
            if TOO_BIG in refusal:
                await exchange.refuse("not_fetched", cause=refusal)
            elif refusal:
                await exchange.say(exchange.message("delivery.not_fetched", cause=refusal))
            if files or incoming.text:
                await on_message(exchange, incoming, files)

        self.note_success()
        await self._router.handle(incoming, take, is_deferred=True)
        return 0

    async def _save(self, incoming: OwnerMessage) -> str:
        assert incoming.attachment
        data = await self.chat.api.download(incoming.attachment.file_id)
        message = f"{utc_text(incoming.date)[:10]}-{abs(incoming.place.chat_id)}-{incoming.message_id}"
        return await asyncio.to_thread(
            self.service.attachments.keep, f"{message}/{incoming.attachment.name}", data
        )
