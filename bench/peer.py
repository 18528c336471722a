"""agentbell 1.8.0, the fastest peer, from its own environment and against the same local server."""

import asyncio
import json
import random
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from bench.rig import OWNER, TOKEN, Rig, until
from bench.timing import timed, to_message
from gatebot.demo.botapi import Message

PYTHON = Path(__file__).parents[1] / ".venv-agentbell/bin/python"
# What its console script does, with both of its servers' addresses replaced.
_MAIN = """\
import re, sys, agentbell
agentbell.TG_API_BASE = agentbell.DEFAULT_NTFY_SERVER = sys.argv.pop(1)
sys.exit(agentbell.main())"""
# How often its asker looks for the answer, in seconds.
_ASKERS_ROUND = 0.5
_chance = random.Random(0)


async def ask_to_card(rig: Rig, name: str) -> float:
    took, _, asker = await _ask(rig, name)
    # It would wait for the answer.
    asker.kill()
    await asker.wait()
    return took


@asynccontextmanager
async def answering(root: Path) -> AsyncIterator[Rig]:
    """A chat in which agentbell's own bot takes the taps, since two bots cannot poll with one token."""
    rig = Rig(root)
    await rig.server.start()
    _configure(rig)
    try:
        rig.bot = await _spawn(rig, "bot")
        await until(lambda: rig.tg.calls["getUpdates"])
        yield rig
    finally:
        await rig.stop()
        await rig.server.stop()


async def tap_to_exit(rig: Rig, name: str) -> float:
    _, card, asker = await _ask(rig, name)
    # The tap falls anywhere in the asker's round.
    await asyncio.sleep(0.1 + _chance.uniform(0, _ASKERS_ROUND))
    rig.tg.tap_data(OWNER, card, card.buttons[0][0].data)
    took = await timed(asker.wait())
    if asker.returncode:
        raise RuntimeError(f"agentbell did not take the tap as a yes: it exited with {asker.returncode}")
    return took


async def _ask(rig: Rig, name: str) -> tuple[float, Message, asyncio.subprocess.Process]:
    _configure(rig)
    started: list[asyncio.subprocess.Process] = []

    async def ask() -> None:
        started.append(await _spawn(rig, "ask", f"Launch {name}?"))

    took, card = await to_message(rig, ask, name)
    return took, card, started[0]


def _configure(rig: Rig) -> None:
    config = rig.root / ".config/agentbell/config.json"
    config.parent.mkdir(parents=True, exist_ok=True)
    telegram = {"bot_token": TOKEN, "chat_id": str(OWNER.id)}
    config.write_text(
        json.dumps({"channels": ["telegram"], "telegram": telegram, "ntfy": {"server": rig.server.url}})
    )
    config.chmod(0o600)


async def _spawn(rig: Rig, *words: str) -> asyncio.subprocess.Process:
    return await rig.spawn(str(PYTHON), "-c", _MAIN, rig.server.url, *words)
