"""Every other command, chat command, MCP tool and preview, once each. They have no targets."""

import asyncio
import sys
import time
from pathlib import Path
from typing import Any

from bench.mcp_client import McpClient
from bench.report import Report
from bench.rig import GATEBOT, OWNER, Rig, running, until
from bench.routes import time_routes
from bench.team import time_a_team
from bench.timing import chat_command, command, pause, timed
from gatebot.core.secrets import mask
from gatebot.demo.botapi import Message
from gatebot.telegram.previews import preview

_SHOP = Path(__file__).parents[1] / "tests/support/plain_server.py"
_COMMANDS = (
    ("inbox --json", 0),
    ("submit wide --title Wide", 0),
    ("withdraw wide", 0),
    ("ask size Which?", 3),
    ("notify Hello", 0),
    ("exec -- true", 75),
    ("tidy", 0),
    ("health", 0),
    ("export", 0),
    ("verify", 0),
    ("agent list", 0),
    ("workspace list", 0),
    ("backup ../backup.tar.gz", 0),
)
_IN_CHAT = (
    "/status",
    "/pending",
    "/history",
    "/plan",
    "/rules",
    "/export",
    "/digest",
    "/tell hello",
    "/pause",
    "/resume",
)
_TOOLS: dict[str, dict[str, Any]] = {
    "inbox": {},
    "submit": {"id": "tool", "title": "By a tool", "files": {"post.md": "# Hello"}},
    "check": {"id": "tool"},
    "claim": {"id": "tool"},
    "done": {"id": "tool"},
    "withdraw": {"id": "tool"},
    "ask": {"id": "tool-question", "question": "Which one?"},
    "notify": {"text": "From a tool"},
}
_FILES = {
    "post.md": "## Spring\n\nOur **new** [candles](https://example.org) are here.\n\n"
    "| a | b |\n|---|---|\n| 1 | 2 |\n\n",
    "mail.html": '<p style="color:red">Our <b>new</b> <a href="https://example.org">candles</a></p>\n',
    "orders.csv": "Café Rose;12,50;2027-01-04\n",
    "events.jsonl": '{"name": "Caf\\u00e9", "items": [1, 2, 3]}\n',
    "fix.diff": "@@ -1 +1 @@\n-price = 10\n+price = 12\n",
    "build.log": "\x1b[32mok\x1b[0m  step 12 of 40 took 1.5 s\n",
    "letter.txt": "Dear all, the spring candles are in. Come and see them on Saturday.\n\n",
}


async def wide(report: Report) -> None:
    async with running(finished=50, waiting=50) as rig:
        await time_the_rest(report, "100 packets", rig)
        await time_routes(report, "100 packets", rig)
        await time_a_team(report, "100 packets", rig)
    for name, piece in _FILES.items():
        preview(name, piece, mask)
        times = []
        for size in (1000, 100_000):
            start = time.perf_counter()
            preview(name, piece * (size // len(piece)), mask)
            times.append(f"{1000 * (time.perf_counter() - start):.0f}")
        report.note(f"preview of {name}, 1 and 100 kB", f"{', '.join(times)} ms")


async def time_the_rest(report: Report, label: str, rig: Rig) -> None:
    for words, code in _COMMANDS:
        report.note(f"{label}: {words}", f"{await command(rig, GATEBOT, *words.split(), code=code):.0f} ms")
    await _tools(report, label, rig)
    await _proxy(report, label, rig)
    for text in _IN_CHAT:
        while await rig.cpu_share(0.3) > 0.1:
            pass
        took, reply = await chat_command(rig, text)
        report.note(f"{label}: {text}", f"{took:.0f} ms")
    if reply.buttons:
        rig.tg.tap_data(OWNER, reply, reply.buttons[0][0].data)


async def _tools(report: Report, label: str, rig: Rig) -> None:
    client = McpClient(await rig.spawn(GATEBOT, "mcp"))
    report.note(f"{label}: MCP start", f"{await client.start():.0f} ms")
    for name, arguments in _TOOLS.items():
        report.note(f"{label}: MCP {name}", f"{await client.call(name, arguments):.0f} ms")
    await client.close()


async def _proxy(report: Report, label: str, rig: Rig) -> None:
    client = McpClient(await rig.spawn(GATEBOT, "proxy", "--name", "shop", "--", sys.executable, str(_SHOP)))
    report.note(f"{label}: proxy start", f"{await client.start():.0f} ms")
    await client.call("stock", {})
    for size in (100, 100_000):
        order = {"order": "It came late. " * (size // 14)}
        passing = await client.call("stock", order)
        await pause()
        sent, call = rig.last_message, asyncio.create_task(client.call("refund", order))
        to_card = await timed(_new_card(rig, sent))
        card = rig.last_message
        assert card
        await pause()
        rig.tg.tap(OWNER, card, "Approve")
        figures = f"{passing:.0f}, {to_card:.0f}, {await timed(call):.0f} ms"
        report.note(f"{label}: proxy, {size:,} bytes: pass, card, result", figures)
    await client.close()


async def _new_card(rig: Rig, earlier: Message | None) -> None:
    await until(lambda: (last := rig.last_message) and last is not earlier and last.buttons)
