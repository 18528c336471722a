"""A real `gatebot run` against the local Bot API server."""

import asyncio
import os
import re
import socket
import sys
import tempfile
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path

from bench.history import add_history
from gatebot.demo.botapi import BotApiServer, LocalTelegram, Message, Person
from gatebot.settings import Settings

TOKEN = "7000000001:bench"
OWNER = Person(4242, "Owner")
GATEBOT = str(Path(sys.executable).with_name("gatebot"))
PIPE = asyncio.subprocess.PIPE


async def until(condition: Callable[[], object], every: float = 0.001) -> None:
    async with asyncio.timeout(300):
        while not condition():
            await asyncio.sleep(every)


def resident_mib(status: str, field: str = "VmRSS") -> float:
    return int(re.findall(rf"{field}:\s+(\d+)", status)[0]) / 1024


class Rig:
    def __init__(self, root: Path) -> None:
        self.listen = "off"
        self.chat_id, self.owners = OWNER.id, [OWNER]
        self.root = root
        self.workspace = root / "workspace"
        (self.workspace / "packets").mkdir(parents=True)
        (root / "home").mkdir(mode=0o700)
        (root / "home/actions.toml").write_text(
            "[caps]\nUSD = { monthly = 10_000_000, lifetime = 90_000_000 }\n"
        )
        self.tg = LocalTelegram(TOKEN)
        self.tg.open_chat(OWNER)
        self.server = BotApiServer(self.tg)
        self.bot: asyncio.subprocess.Process | None = None

    @property
    def settings(self) -> dict[str, str]:
        """With no undo window, as a claim would otherwise measure that."""
        places = {
            "workspace": str(self.workspace),
            "home": str(self.root / "home"),
            "api_url": self.server.url,
        }
        waits = {"cards_per_hour": "off", "digest": "off", "undo_window": "0"}
        people = {"owner_ids": ",".join(str(one.id) for one in self.owners), "chat_id": str(self.chat_id)}
        return places | waits | people | {"token": TOKEN, "listen": self.listen}

    @property
    def environment(self) -> dict[str, str]:
        own = {f"GATEBOT_{name.upper()}": value for name, value in self.settings.items()}
        return own | {"HOME": str(self.root), "PATH": os.defpath}

    @property
    def memory(self) -> float:
        assert self.bot
        return resident_mib(Path(f"/proc/{self.bot.pid}/status").read_text())

    @property
    def peak_memory(self) -> float:
        assert self.bot
        return resident_mib(Path(f"/proc/{self.bot.pid}/status").read_text(), "VmHWM")

    @property
    def last_message(self) -> Message | None:
        return next(reversed(self.tg.chats[self.chat_id].history.values()), None)

    async def start(self) -> None:
        """Returns at the bot's first poll."""
        polls = self.tg.calls["getUpdates"]
        self.bot = await asyncio.create_subprocess_exec(
            GATEBOT, "run", env=self.environment, stderr=asyncio.subprocess.DEVNULL
        )
        await until(lambda: self.tg.calls["getUpdates"] > polls, every=0.01)

    async def add_agent(self) -> dict[str, str]:
        """Restarts the bot with HTTP on, and returns the variables of the remote agent `ci`."""
        await self.stop()
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.listen = f"127.0.0.1:{free.getsockname()[1]}"
        await self.start()
        key = (await self.run(GATEBOT, "agent", "add", "ci")).strip().partition("=")[2]
        await self.rest()
        return {"GATEBOT_URL": f"http://{self.listen}", "GATEBOT_AGENT_KEY": key}

    async def stop(self) -> None:
        if self.bot and self.bot.returncode is None:
            self.bot.terminate()
            await self.bot.wait()

    async def spawn(
        self, *command: str, variables: dict[str, str] | None = None
    ) -> asyncio.subprocess.Process:
        environment = self.environment | (variables or {})
        return await asyncio.create_subprocess_exec(
            *command, stdin=PIPE, stdout=PIPE, stderr=PIPE, env=environment, cwd=self.workspace, limit=2**20
        )

    async def run(
        self, *command: str, given: bytes = b"", code: int = 0, variables: dict[str, str] | None = None
    ) -> str:
        process = await self.spawn(*command, variables=variables)
        output, errors = await process.communicate(given)
        if process.returncode != code:
            raise RuntimeError(f"{command} exited with {process.returncode}: {errors.decode()}")
        return output.decode()

    def cpu_seconds(self) -> float:
        """Of all its threads, those that have ended too. The kernel's clock for it counts nanoseconds."""
        assert self.bot
        return time.clock_gettime((~self.bot.pid << 3) | 2)

    async def cpu_share(self, seconds: float) -> float:
        before = self.cpu_seconds()
        await asyncio.sleep(seconds)
        return (self.cpu_seconds() - before) / seconds

    async def rest(self) -> None:
        while await self.cpu_share(1.5) > 0.05:
            pass


@asynccontextmanager
async def running(finished: int = 0, waiting: int = 0) -> AsyncIterator[Rig]:
    # Not the system's temporary folder, which may be in memory, where syncing costs nothing.
    with tempfile.TemporaryDirectory(prefix=".bench-", dir=Path.home()) as root:
        rig = Rig(Path(root))
        await rig.server.start()
        try:
            await add_history(Settings.model_validate(rig.settings), finished, waiting)
            await rig.start()
            await rig.rest()
            yield rig
        finally:
            await rig.stop()
            await rig.server.stop()
