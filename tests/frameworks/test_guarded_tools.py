"""Guarded tools in the real LangGraph, Pydantic AI and OpenAI Agents SDK, with scripted models."""

import asyncio
import json
import shutil
from asyncio.subprocess import PIPE
from contextlib import asynccontextmanager
from pathlib import Path

import pytest

from tests.support.calls import answer

CHECKOUT = Path(__file__).parents[2]
PYTHON = CHECKOUT / ".venv-frameworks/bin/python"
TOOLS = {
    "langgraph": ["plain", "awaited", "injected", "artifact", "awaited_artifact", "subclass"],
    "pydantic_ai": ["plain", "awaited"],
    "agents_sdk": ["plain", "awaited"],
}

pytestmark = [
    pytest.mark.frameworks,
    pytest.mark.skipif(not PYTHON.exists(), reason="needs .venv-frameworks, which .ci/run shows how to make"),
]


@asynccontextmanager
async def agent(bot, framework):
    folder = bot.log.parent
    shutil.copy(CHECKOUT / "tests/hermes/network_guard.py", folder / "sitecustomize.py")
    environment = bot.environment | {"PYTHONPATH": str(folder), "NETWORK_LOG": str(folder / "network.log")}
    program = Path(__file__).with_name("programs") / f"with_{framework}.py"
    process = await asyncio.create_subprocess_exec(
        PYTHON, program, cwd=folder, env=environment, stdin=PIPE, stdout=PIPE
    )

    async def run(tool, account):
        process.stdin.write(f"{tool} {account}\n".encode())
        return json.loads(await process.stdout.readline())

    try:
        yield run
    finally:
        process.stdin.close()
        await process.wait()
    assert not (folder / "network.log").exists()


@pytest.mark.parametrize("framework", TOOLS)
async def test_a_tool_runs_in_a_later_run_once_and_only_with_the_approved_context(running, framework):
    running.env["GATEBOT_UNDO_WINDOW"] = "0"
    await running.start()
    async with agent(running, framework) as run:
        for tool in TOOLS[framework]:
            for _ in range(2):
                assert "owner has been asked" in await run(tool, "paper"), tool
            call = await answer(running)
            (card,) = running.cards(call)
            assert "Order(symbol=" in card.text
            assert '"paper"' in card.text
            assert (
                "hunter2"
                not in card.text + (running.workspace / "packets" / call / "manifest.json").read_text()
            )
            assert await run(tool, "paper") == "bought A on paper"

            assert "owner has been asked" in await run(tool, "paper"), tool
            await answer(running)
            assert "owner has been asked" in await run(tool, "live"), tool
            await answer(running, "Shelve")
            assert "owner refused" in await run(tool, "live"), tool
