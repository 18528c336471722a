"""Timing one thing that a user does. Times are in milliseconds."""

import asyncio
import json
import random
import shlex
import time
from collections.abc import Awaitable, Callable
from statistics import median

from bench.rig import OWNER, Rig, until
from gatebot.demo.botapi import Message, Person

Figures = dict[str, float]
_chance = random.Random(0)


async def pause() -> None:
    # Uneven, so that samples do not fall in step with the bot's own rhythm.
    await asyncio.sleep(_chance.uniform(0.1, 0.3))


async def timed(work: Awaitable[object]) -> float:
    start = time.perf_counter()
    await work
    return 1000 * (time.perf_counter() - start)


def medians(rounds: list[Figures]) -> Figures:
    return {name: median(one[name] for one in rounds) for name in rounds[0]}


async def to_message(rig: Rig, begin: Callable[[], Awaitable[object]], saying: str) -> tuple[float, Message]:
    """From the start of `begin` until the chat ends with a new message of the bot's that has these words."""
    await pause()
    before = rig.last_message

    def has_come() -> bool:
        last = rig.last_message
        return last is not before and last is not None and not last.sender and saying in last.text

    begun = asyncio.ensure_future(begin())
    took = await timed(until(lambda: has_come() or (begun.done() and begun.exception())))
    message = rig.last_message
    await begun
    assert message
    return took, message


async def shell_to_card(rig: Rig, name: str, amount: str = "25 USD") -> tuple[float, Message]:
    manifest = json.dumps({"title": f"Launch {name}", "summary": "Run it for a week.", "amount": amount})
    script = f"mkdir packets/{name} && echo '{manifest}' > packets/{name}/manifest.json"
    return await to_message(rig, lambda: rig.run("sh", "-c", script), name)


async def tap_to_entry(rig: Rig, card: Message, by: Person = OWNER) -> float:
    """Until the file has been replaced, which the bot does only after syncing the new one."""
    path = rig.workspace / "decisions.json"
    await pause()
    size = path.stat().st_size
    rig.tg.tap(by, card, "Approve")
    return await timed(until(lambda: path.stat().st_size > size))


async def command(rig: Rig, *words: str, given: bytes = b"", code: int = 0) -> float:
    await pause()
    return await timed(rig.run(*words, given=given, code=code))


async def hook(rig: Rig, text: str) -> float:
    hooks = json.loads((rig.root / ".claude/settings.json").read_text())["hooks"]
    program = shlex.split(hooks["PreToolUse"][0]["hooks"][0]["command"])
    event = {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_use_id": "1", "cwd": str(rig.root)}
    given = json.dumps(event | {"tool_input": {"command": text}}).encode()
    if await rig.run(*program, given=given):
        raise RuntimeError(f"the hook has an opinion on {text}")
    return await command(rig, *program, given=given)


async def chat_command(rig: Rig, text: str, saying: str = "") -> tuple[float, Message]:
    async def send() -> None:
        rig.tg.say(OWNER, text)

    return await to_message(rig, send, saying)
