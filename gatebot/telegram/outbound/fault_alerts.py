"""Tells the owner of a fault. It needs no database, as that may be the fault."""

from gatebot.core.message import Message
from gatebot.core.times import HOUR
from gatebot.runtime.clock import Clock
from gatebot.runtime.worker import IDLE, Worker
from gatebot.telegram.chat import Chat
from gatebot.telegram.failures import ChatError, Failure
from gatebot.telegram.outbound.sender import wait_after_lost_reply

# A folder that is away for a moment is not worth a message.
PATIENCE = 5
# A cause whose words keep changing must not flood the chat.
_ALERTS_PER_HOUR = 6


class FaultAlerter(Worker):
    job = "tell the owner of a fault"
    lag = 1.0

    def __init__(self, chat: Chat, clock: Clock) -> None:
        super().__init__()
        self._chat = chat
        self._clock = clock
        self._told_at: dict[str, float] = {}
        # Told, and not mended since.
        self._unmended: set[str] = set()
        self._owes_all_clear = False
        self._failing_since: float | None = None
        self._resume_at = 0.0
        chat.faults.on_noted = self.wake

    async def step(self) -> float:
        chat, now = self._chat, self._clock()
        current = chat.faults.causes(now)
        self._unmended &= set(map(_reason, current))
        self._told_at = {cause: at for cause, at in self._told_at.items() if now - at < HOUR}
        if now < max(chat.paused_until, self._resume_at):
            return PATIENCE
        # A fault that stays is told once; one that comes and goes, once an hour.
        told = self._unmended | self._told_at.keys()
        news = [cause for cause in chat.faults.causes(now, lasting=PATIENCE) if _reason(cause) not in told]
        if news and len(self._told_at) < _ALERTS_PER_HOUR:
            if await self._send(chat.wording.message("delivery.fault", cause=news[0]), chat.is_quiet):
                self._told_at[_reason(news[0])] = now
                self._unmended.add(_reason(news[0]))
                self._owes_all_clear = True
        elif self._owes_all_clear and not current:
            self._owes_all_clear = not await self._send(chat.wording.message("delivery.recovered"), True)
        if chat.faults.has_any or self._owes_all_clear:
            return PATIENCE
        return IDLE

    async def _send(self, message: Message, silent: bool) -> bool:
        chat = self._chat
        if not chat.destination:
            return False
        try:
            await chat.api.send(chat.destination, message, silent=silent)
        except ChatError as error:
            now = self._clock()
            if error.failure is Failure.THROTTLED:
                chat.paused_until = max(chat.paused_until, now + error.retry_after)
            elif error.may_have_posted:
                self._failing_since = self._failing_since or now
                self._resume_at = now + wait_after_lost_reply(now - self._failing_since)
            else:
                self._resume_at = now + PATIENCE
            return False
        self._failing_since = None
        return True


def _reason(cause: str) -> str:
    """Less the job that it stopped, since one missing folder stops several."""
    if cause.startswith("Cannot "):
        return cause.partition(": ")[2] or cause
    return cause
