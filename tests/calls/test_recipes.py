"""The scripts in docs/calls.md, and the Python in docs/agents.md, run as they are written."""

import asyncio
import os
import re
import sys
from asyncio.subprocess import PIPE
from pathlib import Path

import pytest

from tests.support.calls import answer

DOCS = Path(__file__).parents[2] / "docs"
PAGES = (DOCS / "calls.md").read_text() + (DOCS / "agents.md").read_text()
TERRAFORM = """#!/bin/sh
case $1 in plan) echo binary > plan.out;; show) echo "1 to destroy";; apply) echo applied;; esac
"""

pytestmark = pytest.mark.usefixtures("bot")


def install(scene, name, text=None):
    path = scene.log.parent / name
    path.write_text(
        text or next(block for block in re.findall(r"```\w+\n(.*?)```", PAGES, re.S) if name in block)
    )
    path.chmod(0o755)
    return path


async def run(scene, *command):
    path = os.pathsep.join([str(scene.log.parent), os.path.dirname(sys.executable), scene.env["PATH"]])
    environment = scene.environment | {"PATH": path}
    process = await asyncio.create_subprocess_exec(
        *command, cwd=scene.log.parent, env=environment, stdout=PIPE
    )
    output, _ = await process.communicate()
    assert process.returncode == 0
    return output.decode()


async def test_the_cron_job(running):
    install(running, "prune-backups", "#!/bin/sh\necho pruned\n")
    job = install(running, "prune.sh")
    assert await run(running, job) == ""
    await answer(running)
    assert [await run(running, job) for _ in range(2)] == ["pruned\n", ""]


async def test_plan_then_apply(running):
    install(running, "terraform", TERRAFORM)
    applying = asyncio.create_task(run(running, install(running, "apply.sh")))
    call = await answer(running)
    assert "1 to destroy" in running.card(call).text
    assert await applying == "applied\n"


async def test_the_python_client(running):
    script = (sys.executable, install(running, "client.submit"))
    assert "Launching" not in await run(running, *script)
    await answer(running)
    assert await run(running, *script) == "Launching for 150.00\n"


async def test_the_guarded_function(running):
    script = (sys.executable, install(running, "client.guard"))
    assert "owner has been asked" in await run(running, *script)
    await answer(running)
    assert await run(running, *script) == "Refunded 20 on A17\n"
