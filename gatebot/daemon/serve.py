"""The bot: its loops, wired together."""

import asyncio
import time
from collections.abc import Awaitable, Callable

from gatebot.daemon.alarm import Alarm
from gatebot.daemon.briefer import Briefer
from gatebot.daemon.clock import Clock
from gatebot.daemon.courier import Courier
from gatebot.daemon.digester import Digester
from gatebot.daemon.editor import Editor
from gatebot.daemon.fetcher import Fetcher
from gatebot.daemon.gate import Gate
from gatebot.daemon.housekeeper import Housekeeper
from gatebot.daemon.intake import Intake
from gatebot.daemon.loop import Loop
from gatebot.daemon.poller import Poller
from gatebot.daemon.poster import Poster
from gatebot.daemon.publisher import Publisher
from gatebot.daemon.reception import Reception
from gatebot.daemon.reminder import Reminder
from gatebot.daemon.runner import Runner
from gatebot.daemon.startup import Record, open_gate
from gatebot.daemon.toaster import Toaster
from gatebot.daemon.tracker import Tracker
from gatebot.daemon.waker import Waker
from gatebot.settings import Settings

# How long a send or an action may take to finish once the bot is asked to stop.
_STOP_GRACE = 5


class Bot:
    def __init__(
        self, gate: Gate, show_link: Callable[[str], None], timer: Callable[[], float] = time.monotonic
    ) -> None:
        self.gate = gate
        self.publisher = Publisher(gate)
        self.intake = Intake(gate, timer)
        self.runner = Runner(gate)
        self.briefer = Briefer(gate, self.publisher)
        toaster = Toaster(gate, self.publisher)
        reception = Reception(gate, toaster)
        self.poller = Poller(gate, reception, show_link)
        self.loops: list[Loop] = [
            self.poller,
            Fetcher(gate, reception),
            Tracker(gate, self.publisher),
            self.intake,
            self.publisher,
            toaster,
            Editor(gate),
            Courier(gate),
            Poster(gate),
            self.briefer,
            self.runner,
            Waker(gate, self.briefer),
            Digester(gate),
            Reminder(gate),
            Housekeeper(gate),
            Alarm(gate),
        ]

    async def load(self) -> None:
        """Takes up where the last run left off."""
        await self.publisher.load()
        await self.runner.load()
        await self.intake.load()
        self.gate.wording.prepare()

    async def run(self, stop: asyncio.Event) -> None:
        stopping = asyncio.create_task(stop.wait())
        # Telegram's clock comes first, if it can be had at once.
        greeting = asyncio.create_task(self.poller.attempt())
        tasks: list[asyncio.Task[object]] = [stopping, greeting]
        try:
            await asyncio.wait(tasks, timeout=_STOP_GRACE, return_when=asyncio.FIRST_COMPLETED)
            if greeting.done():
                greeting.result()
            polling = asyncio.create_task(self._poll_after(greeting, stop))
            loops = [
                polling,
                *(asyncio.create_task(loop.run(stop)) for loop in self.loops if loop is not self.poller),
            ]
            tasks += loops
            ended, _ = await asyncio.wait([stopping, *loops], return_when=asyncio.FIRST_COMPLETED)
            for loop in ended:
                loop.result()
            self.poller.hang_up()
            self.gate.stir()
            await asyncio.wait(loops, timeout=_STOP_GRACE)
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
        await self.briefer.attempt()

    async def _poll_after(self, greeting: Awaitable[object], stop: asyncio.Event) -> None:
        await greeting
        await self.poller.run(stop)


async def serve(
    settings: Settings,
    stop: asyncio.Event,
    record: Record = Record.KEEP,
    show_link: Callable[[str], None] = print,
) -> None:
    async with open_gate(settings, Clock(), record) as gate:
        bot = Bot(gate, show_link)
        await bot.load()
        await bot.run(stop)
