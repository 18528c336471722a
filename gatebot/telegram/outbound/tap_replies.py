"""Answers taps. Telegram waits only seconds for this, so it has a loop of its own and is not stored."""

import asyncio
import sqlite3
from dataclasses import dataclass, replace

from gatebot.core.errors import GateError
from gatebot.core.message import Message
from gatebot.daemon.gate import Gate
from gatebot.daemon.loop import IDLE, Loop
from gatebot.service.outbox import post
from gatebot.sync.publisher import Publisher
from gatebot.telegram.failures import ChatError
from gatebot.telegram.inbound.updates import Tap
from gatebot.telegram.wording import plain

_NOTHING = Message("")


@dataclass(frozen=True)
class TapReply:
    """An alert must reach the owner, as a message if need be. A confirmation waits for decisions.json."""

    tap: Tap
    message: Message = _NOTHING
    is_alert: bool = False
    is_confirmation: bool = False


class TapReplySender(Loop):
    job = "answer a tap"

    def __init__(self, gate: Gate, publisher: Publisher) -> None:
        super().__init__(gate)
        self._publisher = publisher
        self._waiting: list[TapReply] = []

    def add(self, toast: TapReply) -> None:
        self._waiting.append(toast)
        self._stirred.set()

    async def step(self) -> float:
        toasts, self._waiting = self._waiting[:20], self._waiting[20:]
        if any(toast.is_confirmation for toast in toasts):
            try:
                await self._publisher.publish()
            except (OSError, sqlite3.Error, GateError):
                unpublished = self.gate.message("replies.unpublished")
                toasts = [
                    replace(t, message=unpublished, is_alert=True) if t.is_confirmation else t for t in toasts
                ]
        shown = await asyncio.gather(*map(self._show, toasts))
        if missed := [
            toast for toast, was_shown in zip(toasts, shown, strict=True) if toast.is_alert and not was_shown
        ]:
            async with self.gate.store.transaction() as tx:
                for toast in missed:
                    await post(tx, toast.message, place=toast.tap.place, reply_to=toast.tap.message_id)
        return 0 if self._waiting else IDLE

    async def _show(self, toast: TapReply) -> bool:
        try:
            async with asyncio.timeout(5):
                await self.gate.telegram.toast(
                    toast.tap.query_id, plain(toast.message.html), alert=toast.is_alert
                )
        except (ChatError, TimeoutError):
            return False
        return True
