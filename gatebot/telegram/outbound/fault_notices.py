"""Tells the owner of a fault. It needs no database, as that may be the fault."""

from gatebot.core.times import HOUR
from gatebot.runtime.clock import Clock
from gatebot.runtime.faults import Faults
from gatebot.runtime.worker import Worker
from gatebot.telegram.chat import Chat

# A folder that is away for a moment is not worth a message.
PATIENCE = 5


class FaultNotifier(Worker):
    job = "tell the owner of a fault"
    lag = 1.0

    def __init__(self, chat: Chat, faults: Faults, clock: Clock) -> None:
        super().__init__()
        self._chat = chat
        self._faults = faults
        self._clock = clock
        self._told_at: dict[str, float] = {}
        self._owes_all_clear = False

    async def step(self) -> float:
        chat, now = self._chat, self._clock()
        if not chat.destination or now < chat.paused_until:
            return PATIENCE
        causes = self._faults.causes(now, lasting=PATIENCE)
        # A fault that stays is told once; one that comes and goes, once an hour.
        news = [cause for cause in causes if now - self._told_at.get(cause, 0) >= HOUR]
        if news and not self._owes_all_clear:
            message = chat.wording.message("delivery.fault", cause=news[0])
            await chat.api.send(chat.destination, message, silent=chat.is_quiet)
            self._told_at |= dict.fromkeys(causes, now)
            self._owes_all_clear = True
        elif self._owes_all_clear and not self._faults.causes(now):
            await chat.api.send(chat.destination, chat.wording.message("delivery.recovered"), silent=True)
            self._owes_all_clear = False
        return PATIENCE
