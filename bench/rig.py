"""A real `gatebot run` against the local Bot API server, and the means to time it."""

import asyncio
import os
import random
import re
import sys
import tempfile
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path

from bench.history import add_finished, write_packet
from gatebot.demo.botapi import BotApiServer, LocalTelegram, Message, Person
from gatebot.settings import Settings

TOKEN = "7000000001:bench"
OWNER = Person(4242, "Owner")
GATEBOT = str(Path(sys.executable).with_name("gatebot"))


async def until(condition: Callable[[], object], every: float = 0.001) -> None:
    async with asyncio.timeout(900):
        while not condition():
            await asyncio.sleep(every)


def resident_mib(status: str) -> float:
    return int(re.findall(r"VmRSS:\s+(\d+)", status)[0]) / 1024


class Rig:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.workspace = root / "workspace"
        (self.workspace / "packets").mkdir(parents=True)
        self.tg = LocalTelegram(TOKEN)
        self.tg.open_chat(OWNER)
        self.server = BotApiServer(self.tg)
        self.pid = 0
        self._random = random.Random(0)

    @property
    def settings(self) -> dict[str, str]:
        places = {
            "workspace": str(self.workspace),
            "home": str(self.root / "home"),
            "api_url": self.server.url,
        }
        return places | {"token": TOKEN, "owner_ids": str(OWNER.id), "cards_per_hour": "off", "digest": "off"}

    @property
    def environment(self) -> dict[str, str]:
        return {f"GATEBOT_{name.upper()}": value for name, value in self.settings.items()}

    @property
    def memory(self) -> float:
        return resident_mib(Path(f"/proc/{self.pid}/status").read_text())

    def last_message(self) -> Message | None:
        return next(reversed(self.tg.chats[OWNER.id].history.values()), None)

    def staged(self, name: str) -> Path:
        write_packet(self.root / name)
        return self.root / name

    def move_in(self, staged: Path) -> None:
        staged.rename(self.workspace / "packets" / staged.name)

    async def cpu_share(self, seconds: float) -> float:
        def used() -> float:
            fields = Path(f"/proc/{self.pid}/stat").read_text().split()
            return (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")

        before = used()
        await asyncio.sleep(seconds)
        return (used() - before) / seconds

    async def rest(self) -> None:
        while await self.cpu_share(2) > 0.05:
            pass

    async def time_command(self, *command: str) -> tuple[float, str]:
        start = time.perf_counter()
        process = await asyncio.create_subprocess_exec(
            *command, stdout=asyncio.subprocess.PIPE, env=self.environment
        )
        output, _ = await process.communicate()
        if process.returncode:
            raise RuntimeError(f"{command} exited with {process.returncode}")
        return time.perf_counter() - start, output.decode()

    async def time_card(self, name: str) -> tuple[float, Message]:
        staged, before = self.staged(name), self.last_message()
        await self._pause()
        start = time.perf_counter()
        self.move_in(staged)
        await until(lambda: self.last_message() is not before)
        card = self.last_message()
        assert card
        assert name in card.text
        return time.perf_counter() - start, card

    async def time_tap(self, card: Message) -> float:
        """Until the file has been replaced, which the bot does only after syncing the new one."""
        path = self.workspace / "decisions.json"
        await self._pause()
        size, start = path.stat().st_size, time.perf_counter()
        self.tg.tap(OWNER, card, "Approve")
        await until(lambda: path.stat().st_size > size)
        return time.perf_counter() - start

    async def _pause(self) -> None:
        # Uneven, so that samples do not fall in step with the bot's own rhythm.
        await asyncio.sleep(self._random.uniform(0.5, 0.8))


@asynccontextmanager
async def running(finished: int = 0) -> AsyncIterator[Rig]:
    # Not the system's temporary folder, which may be in memory, where syncing costs nothing.
    with tempfile.TemporaryDirectory(prefix=".bench-", dir=Path.home()) as root:
        rig = Rig(Path(root))
        await rig.server.start()
        await add_finished(Settings.model_validate(rig.settings), finished)
        bot = await asyncio.create_subprocess_exec(
            GATEBOT, "run", env=rig.environment, stderr=asyncio.subprocess.DEVNULL
        )
        rig.pid = bot.pid
        try:
            await until(lambda: rig.tg.calls["getUpdates"], every=0.05)
            await rig.rest()
            yield rig
        finally:
            bot.terminate()
            await bot.wait()
            await rig.server.stop()
