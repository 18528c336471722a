"""Tells the owner of a fault. It needs no database, as that may be the fault."""

from gatebot.core.times import HOUR
from gatebot.daemon.gate import Gate
from gatebot.daemon.loop import Loop

# A folder that is away for a moment is not worth a message.
PATIENCE = 5


class FaultNotifier(Loop):
    job = "tell the owner of a fault"
    lag = 1.0

    def __init__(self, gate: Gate) -> None:
        super().__init__(gate)
        self._told_at: dict[str, float] = {}
        self._owes_all_clear = False

    async def step(self) -> float:
        gate, now = self.gate, self.gate.clock()
        if not gate.destination or now < gate.paused_until:
            return PATIENCE
        causes = gate.faults.causes(now, lasting=PATIENCE)
        # A fault that stays is told once; one that comes and goes, once an hour.
        news = [cause for cause in causes if now - self._told_at.get(cause, 0) >= HOUR]
        if news and not self._owes_all_clear:
            message = gate.message("notices.fault", cause=news[0])
            await gate.telegram.send(gate.destination, message, silent=gate.is_quiet)
            self._told_at |= dict.fromkeys(causes, now)
            self._owes_all_clear = True
        elif self._owes_all_clear and not gate.faults.causes(now):
            await gate.telegram.send(gate.destination, gate.message("notices.recovered"), silent=True)
            self._owes_all_clear = False
        return PATIENCE
