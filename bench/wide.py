"""Every other command, chat command, MCP tool and preview, once each. They have no targets."""

import json
import time
from typing import Any

from bench.report import Report
from bench.rig import GATEBOT, OWNER, Rig, running
from bench.routes import time_routes
from bench.timing import chat_command, command, timed
from gatebot.core.secrets import mask
from gatebot.telegram.previews import preview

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
    for text in _IN_CHAT:
        while await rig.cpu_share(0.3) > 0.1:
            pass
        took, reply = await chat_command(rig, text)
        report.note(f"{label}: {text}", f"{took:.0f} ms")
    if reply.buttons:
        rig.tg.tap_data(OWNER, reply, reply.buttons[0][0].data)


async def _tools(report: Report, label: str, rig: Rig) -> None:
    server = await rig.spawn(GATEBOT, "mcp")
    assert server.stdin
    assert server.stdout
    stdin, stdout = server.stdin, server.stdout

    async def request(method: str, params: dict[str, Any]) -> None:
        stdin.write(
            json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).encode() + b"\n"
        )
        if json.loads(await stdout.readline())["result"].get("isError"):
            raise RuntimeError(f"{params} failed")

    hello = {
        "protocolVersion": "2025-11-25",
        "capabilities": {},
        "clientInfo": {"name": "bench", "version": "1"},
    }
    report.note(f"{label}: MCP start", f"{await timed(request('initialize', hello)):.0f} ms")
    stdin.write(b'{"jsonrpc": "2.0", "method": "notifications/initialized"}\n')
    for name, arguments in _TOOLS.items():
        took = await timed(request("tools/call", {"name": name, "arguments": arguments}))
        report.note(f"{label}: MCP {name}", f"{took:.0f} ms")
    stdin.close()
    await server.wait()
