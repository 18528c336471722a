"""A real `gatebot run` process against the local Bot API server, in real time."""

import asyncio
import os
import signal
import sys
import time

from gatebot.daemon.serve import serve
from gatebot.settings import PREFIX, Settings
from tests.support.world import OWNER, TOKEN, Scene

GATEBOT = (sys.executable, "-m", "gatebot")


async def until(condition, seconds=60):
    """Waits for a true value, and returns it. The limit only ends a test that would hang."""
    async with asyncio.timeout(seconds):
        while not (value := condition()):
            await asyncio.sleep(0.01)
    return value


class Running(Scene):
    def __init__(self, root):
        super().__init__(root, time.time)
        self.process = self._task = None
        self.log = root / "bot.log"
        self.env = {
            "PATH": os.environ["PATH"],
            "GATEBOT_TOKEN": TOKEN,
            "GATEBOT_OWNER_IDS": str(OWNER.id),
            "GATEBOT_HOME": str(self.home),
            "GATEBOT_WORKSPACE": str(self.workspace),
            "GATEBOT_TIMEZONE": "UTC",
        }

    @property
    def output(self):
        return self.log.read_text()

    @property
    def environment(self):
        return {"GATEBOT_API_URL": self.server.url, **self.env}

    async def spawn(self, *arguments, program=GATEBOT, command="run", **options):
        with self.log.open("ab") as log:
            streams = {"stdin": asyncio.subprocess.DEVNULL, "stdout": log, "stderr": log}
            return await asyncio.create_subprocess_exec(
                *program,
                command,
                *arguments,
                **{"env": self.environment, "cwd": self.log.parent, **streams, **options},
            )

    async def start(self, *arguments, **options):
        """Returns once the bot is polling."""
        polls = self.tg.calls["getUpdates"]
        self.process = await self.spawn(*arguments, **options)
        await until(lambda: self.tg.calls["getUpdates"] > polls or self.process.returncode is not None)
        assert self.process.returncode is None, self.output

    async def start_here(self):
        """The same loops in the test's own process, which saves a second where the bot is not the subject."""
        ours = {name: value for name, value in self.environment.items() if name.startswith(PREFIX)}
        settings = Settings(**{name.removeprefix(PREFIX).lower(): value for name, value in ours.items()})
        polls, self._stopping = self.tg.calls["getUpdates"], asyncio.Event()
        self._task = asyncio.create_task(serve(settings, self._stopping))
        await until(lambda: self.tg.calls["getUpdates"] > polls or self._task.done())
        assert not self._task.done(), self._task.exception()

    async def stop(self, how=signal.SIGTERM):
        task, self._task = self._task, None
        if task:
            self._stopping.set()
            await task
        process, self.process = self.process, None
        if process and process.returncode is None:
            process.send_signal(how)
        return process and await process.wait()

    async def card_of(self, packet_id, saying=""):
        """Waits for the packet's latest card to hold these words."""
        await until(lambda: self.cards(packet_id) and saying in self.card(packet_id).text)
        return self.card(packet_id)
