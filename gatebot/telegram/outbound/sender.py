"""What the loops that send to Telegram share: a 429 holds them all, and each failure has its next try."""

from abc import abstractmethod
from collections.abc import Awaitable, Callable

from gatebot.runtime.worker import IDLE, Worker
from gatebot.service.unit import Service, Unit
from gatebot.telegram.chat import Chat
from gatebot.telegram.destination import follow_move
from gatebot.telegram.failures import ChatError, Failure

Note = Callable[[Unit], Awaitable[None]]


class Sender(Worker):
    def __init__(self, service: Service, chat: Chat) -> None:
        super().__init__()
        self.service = service
        self.chat = chat
        self.clock = service.clock
        self._unsaved: Note | None = None

    @abstractmethod
    async def send_next(self) -> float:
        """Sends what is first in line, and returns the seconds until there is more."""

    async def step(self) -> float:
        if self._unsaved:
            await self.note_sent(self._unsaved)
        if not self.chat.bot:
            return IDLE
        if (pause := self.chat.paused_until - self.clock()) > 0:
            return pause
        return await self.send_next()

    async def note_sent(self, note: Note) -> None:
        """Until this commits, nothing more is sent, or a full disk would repeat one message for ever."""
        self._unsaved = note
        async with self.service.begin() as unit:
            await note(unit)
        self._unsaved = None

    async def next_try(self, error: ChatError, chat_id: int, attempts: int) -> float:
        """When to try again. Call it outside a transaction."""
        now = self.clock()
        if error.failure is Failure.THROTTLED:
            self.chat.paused_until = max(self.chat.paused_until, now + error.retry_after)
            return now
        if error.failure is Failure.MOVED:
            async with self.service.begin() as unit:
                await follow_move(unit, chat_id, error.new_chat_id)
        return now + min(0.25 * 2.0 ** min(attempts, 10), IDLE)

    def wait_until(self, moment: float | None) -> float:
        return IDLE if moment is None else moment - self.clock()
