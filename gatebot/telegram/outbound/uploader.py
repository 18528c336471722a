"""Sends a card's files, uploading the same bytes only once."""

from dataclasses import replace

from gatebot.core.message import Place
from gatebot.service.unit import Service, Unit
from gatebot.store.uploads import Uploaded
from gatebot.telegram.api import Sent
from gatebot.telegram.chat import Chat
from gatebot.telegram.failures import ChatError, Failure
from gatebot.telegram.outbound.uploads import Kind, Upload


class Uploader:
    def __init__(self, service: Service, chat: Chat) -> None:
        self._service = service
        self._chat = chat
        self._new_ids: dict[str, str] = {}

    async def send(self, place: Place, uploads: tuple[Upload, ...], *, silent: bool = True) -> list[Sent]:
        known = tuple([await self._with_file_id(upload) for upload in uploads])
        try:
            sent = await self._chat.api.upload(place, known, silent=silent)
        except ChatError as error:
            # Telegram may no longer know an id.
            if error.failure is not Failure.REFUSED or known == uploads:
                raise
            sent = await self._chat.api.upload(place, uploads, silent=silent)
        for upload, message in zip(uploads, sent, strict=False):
            self._new_ids[self._key(upload)] = message.file_id
        return sent

    async def save(self, unit: Unit) -> None:
        """For the transaction that notes what was sent."""
        while self._new_ids:
            await unit.tx.uploads.put(Uploaded(*self._new_ids.popitem(), unit.now))

    async def _with_file_id(self, upload: Upload) -> Upload:
        async with self._service.store.transaction() as tx:
            earlier = await tx.uploads.get(self._key(upload))
        return replace(upload, file_id=earlier.file_id) if earlier else upload

    def _key(self, upload: Upload) -> str:
        """An id is good for one bot and one kind of message, and a document keeps its name."""
        assert self._chat.bot
        name = upload.name if upload.kind is Kind.DOCUMENT else ""
        return f"{self._chat.bot.id} {upload.kind} {upload.sha256} {name}"
