"""Answers taps. Telegram waits only seconds for this, so it has a loop of its own and is not stored."""

import asyncio
import time
from dataclasses import dataclass, field, replace

from gatebot.core.message import Message
from gatebot.runtime.worker import IDLE, Worker
from gatebot.service.outbox import post
from gatebot.service.unit import Service
from gatebot.telegram.chat import Chat
from gatebot.telegram.failures import ChatError
from gatebot.telegram.inbound.reading.updates import Tap
from gatebot.telegram.wording import plain

_NOTHING = Message("")
_BATCH = 20
_WAIT_FOR_ENTRY = 5


@dataclass(frozen=True)
class TapReply:
    """An alert must reach the owner, as a message if need be.

    A confirmation has `after`, a workspace and a position, and waits until that entry is published.
    """

    tap: Tap
    message: Message = _NOTHING
    is_alert: bool = False
    after: tuple[str, int] | None = None
    made_at: float = field(default_factory=time.monotonic)


class TapReplySender(Worker):
    job = "answer a tap"

    def __init__(self, service: Service, chat: Chat) -> None:
        super().__init__()
        self._service = service
        self._chat = chat
        self._waiting: list[TapReply] = []

    @property
    def is_busy(self) -> bool:
        return bool(self._waiting)

    def add(self, reply: TapReply) -> None:
        self._waiting.append(reply)
        self.wake()

    async def step(self) -> float:
        ready: list[TapReply] = []
        for reply in list(self._waiting):
            if len(ready) < _BATCH and (found := await self._if_ready(reply)):
                self._waiting.remove(reply)
                ready.append(found)
        shown = await asyncio.gather(*map(self._show, ready))
        missed = [
            reply for reply, was_shown in zip(ready, shown, strict=True) if reply.is_alert and not was_shown
        ]
        if missed:
            async with self._service.store.transaction() as tx:
                for reply in missed:
                    await post(tx, reply.message, place=reply.tap.place, reply_to=reply.tap.message_id)
        if not self._waiting:
            return IDLE
        return 0 if ready else 1

    async def _if_ready(self, reply: TapReply) -> TapReply | None:
        if not reply.after:
            return reply
        workspace, position = reply.after
        async with self._service.store.transaction() as tx:
            if (await tx.progress.of(workspace)).published >= position:
                return reply
        has_failed = self._service.workspaces[workspace].publish_failure is not None
        if has_failed or time.monotonic() - reply.made_at > _WAIT_FOR_ENTRY:
            return replace(reply, message=self._chat.wording.message("replies.unpublished"), is_alert=True)
        return None

    async def _show(self, reply: TapReply) -> bool:
        try:
            async with asyncio.timeout(5):
                await self._chat.api.answer_tap(
                    reply.tap.query_id, plain(reply.message.html), alert=reply.is_alert
                )
        except (ChatError, TimeoutError):
            return False
        return True
