"""agentbell 1.8.0, the fastest peer, from its own environment and against the same local server."""

import asyncio
import json
from pathlib import Path

from bench.rig import OWNER, TOKEN, Rig
from bench.timing import to_message

PYTHON = Path(__file__).parents[1] / ".venv-agentbell/bin/python"
# What its console script does, with both of its servers' addresses replaced.
_MAIN = """\
import re, sys, agentbell
agentbell.TG_API_BASE = agentbell.DEFAULT_NTFY_SERVER = sys.argv.pop(1)
sys.exit(agentbell.main())"""


async def ask_to_card(rig: Rig, name: str) -> float:
    config = rig.root / ".config/agentbell/config.json"
    config.parent.mkdir(parents=True, exist_ok=True)
    telegram = {"bot_token": TOKEN, "chat_id": str(OWNER.id)}
    config.write_text(
        json.dumps({"channels": ["telegram"], "telegram": telegram, "ntfy": {"server": rig.server.url}})
    )
    config.chmod(0o600)
    started: list[asyncio.subprocess.Process] = []

    async def ask() -> None:
        started.append(await rig.spawn(str(PYTHON), "-c", _MAIN, rig.server.url, "ask", f"Launch {name}?"))

    took, _ = await to_message(rig, ask, name)
    # It would wait for the answer.
    started[0].kill()
    await started[0].wait()
    return took
