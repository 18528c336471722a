"""Shows the agent's commands that the bot is there to be asked."""

from gatebot.folder import Folder
from gatebot.runtime.clock import Clock
from gatebot.runtime.worker import Worker
from gatebot.workspace.heartbeat import HEARTBEAT_EVERY, beat
from gatebot.workspace.layout import HEARTBEAT, require_packets


class Heartbeat(Worker):
    job = "write to the workspace"

    def __init__(self, clock: Clock, folder: Folder) -> None:
        super().__init__()
        self._clock = clock
        self._folder = folder
        self._beat_at = 0.0

    async def step(self) -> float:
        # The agent's commands compare it with the machine's clock.
        now = self._clock.system()
        if abs(now - self._beat_at) >= HEARTBEAT_EVERY or not self._folder.hint(HEARTBEAT):
            require_packets(self._folder)
            beat(self._folder, now)
            self._beat_at = now
        return self._beat_at + HEARTBEAT_EVERY - now
