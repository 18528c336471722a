"""The bot: its loops, wired together."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager
from typing import TYPE_CHECKING

from gatebot.core.errors import GateError
from gatebot.daemon.loop import Loop
from gatebot.daemon.startup import Record, open_home
from gatebot.daemon.workspace_manager import WorkspaceManager
from gatebot.jobs.actions import ActionRunner
from gatebot.jobs.deadlines import DeadlineKeeper
from gatebot.jobs.digest import DigestSender
from gatebot.jobs.pruning import Pruner
from gatebot.jobs.reminders import ReminderSender
from gatebot.jobs.shelving import ShelveAllRunner
from gatebot.jobs.wake import AgentWaker
from gatebot.runtime.clock import Clock
from gatebot.runtime.hearing import Hearing
from gatebot.runtime.worker import Worker
from gatebot.service.attachments import Attachments
from gatebot.service.unit import Service
from gatebot.service.workspaces import Workspaces
from gatebot.settings import Settings
from gatebot.store.database import Transaction
from gatebot.store.home import Home
from gatebot.store.snapshots import Snapshots
from gatebot.sync.file_events import FileEvents
from gatebot.telegram.api import Telegram
from gatebot.telegram.chat import Chat
from gatebot.telegram.inbound.downloads import AttachmentDownloader
from gatebot.telegram.inbound.poller import Poller
from gatebot.telegram.inbound.router import Router
from gatebot.telegram.outbound.card_editor import CardEditor
from gatebot.telegram.outbound.card_sender import CardSender
from gatebot.telegram.outbound.fault_alerts import FaultAlerter
from gatebot.telegram.outbound.message_sender import MessageSender
from gatebot.telegram.outbound.tap_replies import TapReplySender
from gatebot.telegram.wording import Wording
from gatebot.workspace.gate_md import gate_md_template

if TYPE_CHECKING:
    from gatebot.http.site import Site

# How long a send or an action may take to finish once the bot is asked to stop.
_STOP_GRACE = 5
_CLOCK_LOOKS, _CLOCK_LOOK = 20, 0.25
_HEAD_START = 0.02


class Bot:
    def __init__(
        self,
        service: Service,
        chat: Chat,
        home: Home,
        show_link: Callable[[str], None],
        timer: Callable[[], float],
    ) -> None:
        self.service = service
        self.chat = chat
        self.faults = faults = chat.faults
        self.events = FileEvents()
        self.workspaces = WorkspaceManager(service, faults, self.events, timer, self._wake_shared)
        self.events.watch(home.signals, self.workspaces.wake)
        tap_replies = TapReplySender(service, chat)
        router = Router(service, chat, faults, tap_replies)
        self.poller = Poller(service, chat, router, faults, home, show_link)
        # Any commit may give one of these something to do.
        self._shared: list[Worker] = [
            tap_replies,
            MessageSender(service, chat),
            CardSender(service, chat),
            CardEditor(service, chat),
            AttachmentDownloader(service, chat, router),
            DeadlineKeeper(service),
            ActionRunner(service, home),
            AgentWaker(service, home.wake_trace),
            DigestSender(service, home.cache),
            ReminderSender(service),
            ShelveAllRunner(service, lambda: self.poller.is_taking or tap_replies.is_busy),
            Pruner(service),
            FaultAlerter(chat, service.clock),
        ]
        self.polling = self._loop(self.poller)
        self._others = [self._loop(worker) for worker in (self.events, self.workspaces, *self._shared)]
        self.site: Site | None = None
        self._has_heard = False
        service.store.on_commit.append(self._on_commit)
        service.clock.on_set.append(self._wake_all)
        service.hearing.on_heard.append(self._on_heard)

    @property
    def loops(self) -> list[Loop]:
        of_workspaces = [loop for loops in self.workspaces.loops.values() for loop in loops]
        return [self.polling, *of_workspaces, *self._others]

    async def run(self, stop: asyncio.Event) -> None:
        stopping = asyncio.create_task(stop.wait())
        # Telegram's clock comes first, if it can be had at once.
        greeting = asyncio.create_task(self.polling.attempt())
        tasks: list[asyncio.Task[object]] = [stopping, greeting]
        try:
            await self._wait_for_clock(tasks)
            if greeting.done():
                greeting.result()
            loops = [asyncio.create_task(self._poll_after(greeting, stop))]
            loops += (asyncio.create_task(loop.run(stop)) for loop in self._others)
            tasks += loops
            self.workspaces.start(stop)
            ended, _ = await asyncio.wait([stopping, *loops], return_when=asyncio.FIRST_COMPLETED)
            for loop in ended:
                loop.result()
            self.poller.hang_up()
            for stopped in self.loops:
                stopped.worker.woken.set()
            await asyncio.wait([*loops, *self.workspaces.tasks], timeout=_STOP_GRACE)
        finally:
            tasks += self.workspaces.tasks
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
        await self._write_files()

    async def _wait_for_clock(self, tasks: list[asyncio.Task[object]]) -> None:
        """Telegram holds the first poll for 3 s after a quick restart, and the time comes before that."""
        for _ in range(_CLOCK_LOOKS):
            had_time = self.service.clock.is_trusted
            await asyncio.wait(tasks, timeout=_CLOCK_LOOK, return_when=asyncio.FIRST_COMPLETED)
            if had_time or any(task.done() for task in tasks):
                return

    async def _write_files(self) -> None:
        """The agent goes by them until the bot is back."""
        for workspace, loops in self.workspaces.loops.items():
            workers = self.workspaces.workers[workspace]
            for loop in loops:
                if loop.worker in (workers.publisher, workers.gate_md):
                    await loop.attempt()

    async def _poll_after(self, greeting: Awaitable[object], stop: asyncio.Event) -> None:
        await greeting
        await self.polling.run(stop)

    def _loop(self, worker: Worker) -> Loop:
        return Loop(worker, self.service.clock, self.faults, self.service.secrets)

    def _on_commit(self, tx: Transaction) -> None:
        if tx.appended_to:
            # What follows from an entry waits for decisions.json, so writing that gets a head start.
            asyncio.get_running_loop().call_later(_HEAD_START, self._wake_shared)
        else:
            self._wake_shared()

    def _on_heard(self) -> None:
        for worker in self._shared:
            # At first, the senders have been waiting for Telegram too.
            if worker.follows_polls or not self._has_heard:
                worker.wake()
        self._has_heard = True

    def _wake_shared(self) -> None:
        for worker in self._shared:
            worker.wake()

    def _wake_all(self) -> None:
        for loop in self.loops:
            loop.worker.wake()


@asynccontextmanager
async def open_bot(
    settings: Settings,
    clock: Clock,
    record: Record = Record.KEEP,
    show_link: Callable[[str], None] = print,
    timer: Callable[[], float] = time.monotonic,
) -> AsyncIterator[Bot]:
    """The bot, wired and ready to run. `timer` times how long a packet has been quiet."""
    home = Home(settings.home)
    async with AsyncExitStack() as stack:
        store, key, policy = await stack.enter_async_context(open_home(settings, clock, record))
        clock.last_known = home.last_poll()
        workspaces = Workspaces()
        wording = Wording(settings.timezone, clock, workspaces.shown_name)
        wording.prepare()
        gate_md_template()
        service = Service(
            store=store,
            clock=clock,
            hearing=Hearing(),
            settings=settings,
            policy=policy,
            key=key,
            snapshots=Snapshots(home.snapshots),
            attachments=Attachments(home.replies),
            workspaces=workspaces,
            messages=wording,
        )
        chat = Chat(Telegram(settings, clock.hear), wording, settings, store)
        stack.push_async_callback(chat.api.close)
        bot = Bot(service, chat, home, show_link, timer)
        stack.callback(bot.events.close)
        stack.push_async_callback(bot.workspaces.close)
        await bot.workspaces.load()
        if settings.listen:
            bot.site = await stack.enter_async_context(_listening(bot))
        yield bot


def _listening(bot: Bot) -> "AbstractAsyncContextManager[Site]":
    try:
        from gatebot.http.server import listening
    except ModuleNotFoundError as error:
        raise GateError(
            f"GATEBOT_LISTEN needs the extra gatebot[http], and {error.name} is not installed."
        ) from None
    return listening(bot.service, bot.workspaces.workers)


async def serve(
    settings: Settings,
    stop: asyncio.Event,
    record: Record = Record.KEEP,
    show_link: Callable[[str], None] = print,
) -> None:
    async with open_bot(settings, Clock(), record, show_link) as bot:
        await bot.run(stop)
