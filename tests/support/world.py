"""The whole bot in process, stepped by hand on the test's own clock, against the local Bot API server."""

import asyncio
import json
import re
import sqlite3
from contextlib import AsyncExitStack, closing
from contextvars import Context
from datetime import datetime
from zoneinfo import ZoneInfo

from gatebot.client.client import Client
from gatebot.client.results import NotApproved
from gatebot.client.timer import Timer
from gatebot.daemon.serve import open_bot
from gatebot.daemon.startup import Record
from gatebot.demo.botapi import BotApiServer, Person
from gatebot.folder import Folder
from gatebot.runtime.clock import Clock
from gatebot.settings import Settings
from gatebot.store.agent_keys import AgentKeys
from gatebot.workspace.published_view import PublishedView
from tests.support.faults import Faults
from tests.support.oracle import check_html
from tests.support.telegram import StagedTelegram

TOKEN = "7000000001:AAtest-token_that-must-never-leak"
OWNER = Person(4242, "Owner")
PARTNER = Person(4343, "Partner")
STRANGER = Person(666, "Stranger")
# A Monday, an hour after the digest's time.
START = datetime.fromisoformat("2027-01-04T10:00:00Z").timestamp()


class Scene:
    """A workspace, a HOME and a chat: all that is around the bot, however it is run."""

    def __init__(self, root, clock):
        self.workspace, self.home = root / "workspace", root / "home"
        (self.workspace / "packets").mkdir(parents=True)
        self.home.mkdir()
        self.clock = clock
        self.tg = StagedTelegram(TOKEN, clock)
        self.tg.open_chat(OWNER)
        self.chat_id = OWNER.id
        self.faults = Faults()
        self.server = BotApiServer(self.tg, [self.faults.middleware])

    # The agent's side.

    def write(self, packet_id, manifest=None, files=None, **fields):
        """Writes the files and then the manifest, which is a dict, text, or given as keywords."""
        folder = self.workspace / "packets" / packet_id
        folder.mkdir(exist_ok=True)
        for name, content in (files or {}).items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        manifest = {"title": f"Title of {packet_id}", **fields} if manifest is None else manifest
        text = manifest if isinstance(manifest, str) else json.dumps(manifest)
        (folder / "manifest.json").write_bytes(text.encode())
        return folder

    @property
    def folder(self):
        return Folder(self.workspace)

    def look(self, packet_id):
        """The packet as a command finds it in the files that the bot has published."""
        return PublishedView(self.folder, self.clock()).look(packet_id)

    def state(self, packet_id):
        return self.look(packet_id).state

    def command_timer(self):
        return Timer()

    async def command(self, name, *arguments, workspace=None, **options):
        """Calls a method of the client, in a thread, so that the bot can answer it."""
        client = Client(workspace or self.workspace, timer=self.command_timer())
        return await asyncio.to_thread(getattr(client, name), *arguments, **options)

    async def claim(self, packet_id, **options):
        """The claim, or the status that refused it."""
        try:
            return await self.command("claim", packet_id, **options)
        except NotApproved as refusal:
            return refusal.status

    async def done(self, packet_id, failed=False, **options):
        return await self.command("done", packet_id, **{"outcome": "failed" if failed else "done", **options})

    def entries(self, packet_id=None):
        entries = json.loads((self.workspace / "decisions.json").read_bytes())
        return [entry for entry in entries if packet_id in (None, entry.get("packet_id"))]

    def decisions(self, packet_id=None):
        return [entry["decision"] for entry in self.entries(packet_id)]

    @property
    def gate_md(self):
        return (self.workspace / "GATE.md").read_text()

    # The owner's side.

    @property
    def messages(self):
        """What the bot has in the chat, oldest first."""
        return [message for message in self.tg.messages(self.chat_id) if message.sender is None]

    @property
    def last(self):
        return self.messages[-1]

    def cards(self, packet_id):
        """A card's last line begins with its packet's id, unless gatebot made that id."""
        if re.fullmatch(r"(.*/)?(call|notice-[\d-]+)-[0-9a-f]{8,}", packet_id):
            return self._cards_in_record(packet_id)
        return [message for message in self.messages if _is_card_of(packet_id, message)]

    def _cards_in_record(self, name):
        workspace, _, packet_id = name.rpartition("/")
        if not (self.home / "gatebot.db").exists():
            return []
        query = (
            "SELECT ref, message_id FROM cards LEFT JOIN links"
            " ON (card, role, chat_id) = (ref, 'card', ?) WHERE packet_id = ?"
        )
        with closing(sqlite3.connect(f"file:{self.home}/gatebot.db?mode=ro", uri=True)) as record:
            rows = record.execute(query, (self.chat_id, packet_id)).fetchall()
        refs, ids = {ref for ref, _ in rows}, {message_id for _, message_id in rows}
        return [
            message
            for message in self.messages
            if (message.id in ids or (message.buttons and message.buttons[0][0].data.split(":")[1] in refs))
            and not message.text.startswith("↓")
            and (not workspace or message.text.split("\n")[-1].startswith(workspace))
        ]

    def card(self, packet_id):
        return self.cards(packet_id)[-1]

    def check_chat(self):
        """Nothing was lost silently, and TDLib's own parser takes every message."""
        assert self.tg.violations == []
        for html in set(self.tg.html_sent):
            check_html(html)


def _is_card_of(packet_id, message):
    """A question about a packet may end with its title, but only a card ends with its id as code."""
    html, name = message.html or "", message.text.split("\n")[-1].split(" · ")[0]
    return name == f"`{packet_id}`" or (name == packet_id and html.rpartition("\n")[2].startswith("<code>"))


def labels(message):
    return [button.text for row in message.buttons for button in row]


class SteppingTimer(Timer):
    """For a command in a thread: the bot runs whenever the command sleeps, and only then."""

    def __init__(self, world):
        self._world = world
        self._loop = asyncio.get_running_loop()
        self._slept = 0

    def now(self):
        return self._world.now + self._world.skew

    def monotonic(self):
        return self._slept

    def sleep(self, seconds):
        if seconds > 0.004:
            # Whole seconds, so that a long wait takes few steps.
            self._slept += 1
            self._world.now += 1
        # In a context of its own, as the fault tests tell the bot from the command by that.
        Context().run(asyncio.run_coroutine_threadsafe, self._world.let_bot_run(), self._loop).result()


class World(Scene):
    """Time stands still unless `wait` moves it. Each of the owner's moves ends with `settle`."""

    steps_everything = False

    def __init__(self, root):
        super().__init__(root, lambda: self.now)
        self.now = START
        # How far the machine's clock is from Telegram's.
        self.skew = 0
        self.options = {"owner_ids": (OWNER.id,), "timezone": ZoneInfo("UTC")}
        self.bot = None
        self.links = []
        # Intake's quiet second and grace run on this, so that they do not move the test's clock.
        self.timer = 0.0
        self._stack = AsyncExitStack()
        self._commits = 0
        # How things stood when each loop last found nothing to do.
        self._rested = {}

    def command_timer(self):
        return SteppingTimer(self)

    async def let_bot_run(self):
        """What happens while a command sleeps."""
        if self.bot:
            await self._go_on(patience=0, seconds=0)

    @property
    def settings(self):
        places = {"workspace": self.workspace, "home": self.home}
        return Settings(**{"token": TOKEN, "api_url": self.server.url, **places, **self.options})

    async def start(self, record=Record.KEEP, settle=True, **options):
        """Starts the bot, or restarts it. `options` are settings, and they stay."""
        await self.stop()
        self.options |= options
        clock = Clock(lambda: self.now + self.skew, self.clock)
        self.bot = await self._stack.enter_async_context(
            open_bot(self.settings, clock, record, self.links.append, lambda: self.timer)
        )
        self.bot.service.store.on_commit.append(self._count_commit)
        self.bot.chat.api.retry_pause = 0
        self.bot.poller.longest_wait = 0
        if self.bot.site:
            self.bot.site.timer = self.command_timer()
            self.options["listen"] = ("127.0.0.1", self.bot.site.port)
        if settle:
            await self.settle()

    async def listen(self):
        """Serves HTTP from now on, with a key for the agent `ci`."""
        await self.start(listen=("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self.bot.site.port}"
        self.agent_key = AgentKeys(self.home).add("ci", "")

    async def stop(self):
        self.bot = None
        await self._stack.aclose()

    async def settle(self, patience=12, seconds=1):
        """Steps every loop until nothing is left to do. Packets get `patience` seconds to stop changing."""
        self._rested.clear()
        await self._go_on(patience, seconds)

    async def _go_on(self, patience=12, seconds=1):
        """Leaves out the loops that have found nothing to do since the record or the time last changed."""
        self.timer += seconds
        give_up = self.timer + patience
        for _ in range(20_000):
            commits = self._commits
            workspaces = list(self.bot.workspaces.workers.values())
            for workers in workspaces:
                workers.requests.patience = None
                # These go by the folder, which the test may have changed.
                for worker in workers.all:
                    worker.woken.set()
            is_heard = await self._poll()
            loops = [loop for loop in self.bot.loops if loop is not self.bot.polling]
            busy = [await self._step(loop) for loop in loops if not self._can_wait(loop)]
            if self._commits == commits:
                busy += [await self._step(loop) for loop in loops if self._can_wait(loop)]
            if self._commits > commits or any(busy) or (is_heard and self._has_more_to_hear()):
                continue
            is_reading = any(one.intake.pending or one.workspace.rereads for one in workspaces)
            if not is_reading or self.timer >= give_up:
                return
            self.timer += 1 if self.timer < give_up - patience + 2 else 5
        raise AssertionError("the bot does not come to rest")

    async def _poll(self):
        """Returns whether polls work. Another empty one at the same moment would change nothing."""
        polling, moment = self.bot.polling, (self.now, self.skew)
        is_needless = self._rested.get(polling) == moment and not self._has_more_to_hear()
        if not is_needless or self.steps_everything or self.faults.may_fail:
            self._rested[polling] = None if await polling.attempt() is None else moment
        return self._rested[polling] is not None

    async def _step(self, loop):
        """Returns whether it has more to do."""
        moment, woken = (self._commits, self.now, self.skew), loop.worker.woken
        if self._rested.get(loop) == moment and not woken.is_set() and not self.steps_everything:
            return False
        woken.clear()
        wait = await loop.attempt()
        is_busy = wait is not None and wait <= 0
        self._rested[loop] = None if wait is None or is_busy else moment
        return is_busy

    def _count_commit(self, _):
        self._commits += 1

    def _can_wait(self, loop):
        """As in a running bot, a worker with a long lag lets the others finish first."""
        return loop.worker.lag >= 0.1 and not self.steps_everything

    def _has_more_to_hear(self):
        return self.tg.pending_updates or not self.bot.service.hearing.is_current

    async def wait(self, seconds):
        """Moves the clock in one jump. To the bot, a jump of over 150 s is an outage; see `live_through`."""
        self.now += seconds
        if self.bot:
            await self.settle()

    async def live_through(self, seconds, every=6 * 3600):
        """Moves the clock in strides, with the bot polling all the while."""
        end = self.now + seconds
        while self.now < end:
            self.now = min(self.now + every, end)
            self.bot.poller.polled_at = self.now
            await self.settle()

    async def drop(self, packet_id, manifest=None, files=None, **fields):
        """Writes a packet, and returns its latest card if it has one."""
        self.write(packet_id, manifest, files, **fields)
        await self._go_on()
        return next(reversed(self.cards(packet_id)), None)

    async def tap(self, message, label, by=OWNER):
        """`message` may be a packet's id, for its latest card."""
        tap = self.tg.tap(by, self.card(message) if isinstance(message, str) else message, label)
        await self._go_on()
        return tap

    async def say(self, text="", by=OWNER, **details):
        """A second passes first, as it does for anyone who types."""
        self.now += 1
        message = self.tg.say(by, text, **{"chat_id": self.chat_id, **details})
        await self._go_on()
        return message

    async def modify(self, packet_id, text, by=OWNER):
        await self.tap(packet_id, "Modify", by)
        return await self.say(text, by, reply_to=self.last)
