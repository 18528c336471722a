import asyncio
import json
import sys

import pytest

from tests.calls.test_proxy import SERVER
from tests.harnesses import story
from tests.harnesses.programs import Claude

pytestmark = pytest.mark.harness


async def test_claude_code_uses_a_server_through_the_proxy(running, tmp_path):
    claude = Claude(tmp_path, running.workspace)
    running.env["GATEBOT_UNDO_WINDOW"] = "0"
    await running.start()
    proxy = ["-m", "gatebot", "proxy", "--name", "shop", f"--workspace={running.workspace}", "--", *SERVER]
    servers = {"mcpServers": {"shop": {"command": sys.executable, "args": proxy}}}

    async def owner():
        approved = await story.answer(running, "A17", "Approve")
        await story.answer(running, "A18", "Shelve")
        return approved

    run = claude.run(
        ("mcp__shop__stock", {}),
        ("mcp__shop__refund", {"order": "A17"}),
        ("mcp__shop__refund", {"order": "A18"}),
        options=["--mcp-config", json.dumps(servers), "--allowedTools", "mcp__shop"],
    )
    (stock, refunded, shelved), approved = await asyncio.gather(run, owner())
    assert "42" in stock
    assert "Refunded A17" in refunded
    assert "The owner refused it" in shelved
    assert (claude.project / "ran").read_text() == "A17\n"
    await running.card_of(approved, "Done")
