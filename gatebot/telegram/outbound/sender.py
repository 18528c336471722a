"""What the loops that send to Telegram share: a 429 holds them all, and each failure has its next try."""

from abc import abstractmethod
from collections.abc import Awaitable, Callable

from gatebot.core.times import HOUR, MINUTE
from gatebot.runtime.faults import Fault, cause_of
from gatebot.runtime.worker import IDLE, LOOK_AGAIN, Worker
from gatebot.service.unit import Service, Unit
from gatebot.telegram.chat import Chat
from gatebot.telegram.destination import follow_move
from gatebot.telegram.failures import ChatError, Failure

Note = Callable[[Unit], Awaitable[None]]


def wait_after_lost_reply(failing_for: float) -> float:
    """Each try may add a copy to the chat, so the waits double."""
    return min(max(failing_for, MINUTE), HOUR)


def fault_of(error: ChatError, now: float) -> Fault:
    """It is announced only if plain text can still get through."""
    can_be_told = error.failure is Failure.REFUSED or error.bars_only_files
    patience = MINUTE if error.bars_only_files else 0
    return Fault(cause_of(error), now, can_be_told, error.failure is not Failure.OFFLINE, patience)


class Sender(Worker):
    def __init__(self, service: Service, chat: Chat) -> None:
        super().__init__()
        self.service = service
        self.chat = chat
        self.clock = service.clock
        self._unsaved: Note | None = None
        self._losing_since: float | None = None

    @abstractmethod
    async def send_next(self) -> float:
        """Sends what is first in line, and returns the seconds until there is more."""

    async def step(self) -> float:
        if self._unsaved:
            await self.note_sent(self._unsaved)
        if not self.chat.bot:
            return LOOK_AGAIN
        if (pause := self.chat.paused_until - self.clock()) > 0:
            return pause
        return await self.send_next()

    async def note_sent(self, note: Note) -> None:
        """Until this commits, nothing more is sent, or a full disk would repeat one message for ever."""
        self.note_success()
        self._unsaved = note
        async with self.service.begin() as unit:
            await note(unit)
        self._unsaved = None

    def note_success(self) -> None:
        self._losing_since = None
        self.chat.faults.clear(self)

    def note_failure(self, error: ChatError) -> None:
        # A refused message is dropped, and stands in the way of no other.
        if error.failure is not Failure.REFUSED:
            self.chat.faults.note(self, fault_of(error, self.clock()))

    async def next_try(self, error: ChatError, chat_id: int, attempts: int) -> float:
        """When to try again. Call it outside a transaction."""
        now = self.clock()
        if error.failure is Failure.THROTTLED:
            self.chat.paused_until = max(self.chat.paused_until, now + error.retry_after)
            return now
        if error.failure is Failure.MOVED:
            async with self.service.begin() as unit:
                await follow_move(unit, chat_id, error.new_chat_id)
        else:
            self.note_failure(error)
        if error.may_have_posted:
            self._losing_since = self._losing_since or now
            if attempts:
                return now + wait_after_lost_reply(now - self._losing_since)
        return now + min(0.25 * 2.0 ** min(attempts, 10), LOOK_AGAIN)

    def wait_until(self, moment: float | None) -> float:
        """With no moment, nothing is left to try again, so nothing is failing."""
        if moment is None:
            self.note_success()
            return IDLE
        return moment - self.clock()
