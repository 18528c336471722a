"""The bot: its loops, wired together."""

import asyncio
import time
from collections.abc import Awaitable, Callable

from gatebot.daemon.gate import Gate
from gatebot.daemon.loop import Loop
from gatebot.daemon.startup import Record, open_gate
from gatebot.jobs.actions import ActionRunner
from gatebot.jobs.deadlines import Tracker
from gatebot.jobs.digest import DigestSender
from gatebot.jobs.pruning import Housekeeper
from gatebot.jobs.reminders import Reminder
from gatebot.jobs.wake import AgentWaker
from gatebot.runtime.clock import Clock
from gatebot.settings import Settings
from gatebot.sync.gate_md_writer import GateMdWriter
from gatebot.sync.intake import Intake
from gatebot.sync.publisher import Publisher
from gatebot.telegram.inbound.downloads import AttachmentDownloader
from gatebot.telegram.inbound.poller import Poller
from gatebot.telegram.inbound.router import Router
from gatebot.telegram.outbound.card_editor import CardEditor
from gatebot.telegram.outbound.card_sender import CardSender
from gatebot.telegram.outbound.fault_notices import FaultNotifier
from gatebot.telegram.outbound.message_sender import MessageSender
from gatebot.telegram.outbound.tap_replies import TapReplySender

# How long a send or an action may take to finish once the bot is asked to stop.
_STOP_GRACE = 5


class Bot:
    def __init__(
        self, gate: Gate, show_link: Callable[[str], None], timer: Callable[[], float] = time.monotonic
    ) -> None:
        self.gate = gate
        self.publisher = Publisher(gate)
        self.intake = Intake(gate, timer)
        self.runner = ActionRunner(gate)
        self.briefer = GateMdWriter(gate, self.publisher)
        tap_replies = TapReplySender(gate, self.publisher)
        router = Router(gate, tap_replies)
        self.poller = Poller(gate, router, show_link)
        self.loops: list[Loop] = [
            self.poller,
            AttachmentDownloader(gate, router),
            Tracker(gate, self.publisher),
            self.intake,
            self.publisher,
            tap_replies,
            CardEditor(gate),
            MessageSender(gate),
            CardSender(gate),
            self.briefer,
            self.runner,
            AgentWaker(gate, self.briefer),
            DigestSender(gate),
            Reminder(gate),
            Housekeeper(gate),
            FaultNotifier(gate),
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
