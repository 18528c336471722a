"""The commands as real processes, beside a real bot."""

import asyncio
import os
import re
import sys
from pathlib import Path

import pytest

from tests.support.process import GATEBOT
from tests.support.world import OWNER

PAGE = (Path(__file__).parents[2] / "docs/agents.md").read_text()
# Each rival loads its modules first, so that all of them reach the workspace together.
ON_SIGNAL = "import gatebot.cli.claim, gatebot.cli.submit; print(flush=True); input(); gatebot.cli.main()"


async def start(scene, *command):
    path = f"{scene.workspace}:{Path(sys.executable).parent}:{os.defpath}"
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), asyncio.subprocess.PIPE)
    return await asyncio.create_subprocess_exec(*command, cwd=scene.workspace, env={"PATH": path}, **pipes)


async def run(scene, *command):
    return b"".join(await (await start(scene, *command)).communicate()).decode()


async def race(scene, commands):
    rivals = [await start(scene, sys.executable, "-c", ON_SIGNAL, *command) for command in commands]
    for rival in rivals:
        await rival.stdout.readline()
    await asyncio.gather(*(rival.communicate(b"\n") for rival in rivals))
    return [rival.returncode for rival in rivals]


async def approve(running, packet_id):
    running.tg.tap(OWNER, await running.card_of(packet_id), "Approve")
    await running.card_of(packet_id, "Approved")


async def test_of_16_racing_claims_exactly_one_wins(running):
    running.write("ad", files={"ad.txt": "Buy candles"})
    running.env["GATEBOT_UNDO_WINDOW"] = "1s"
    await running.start()
    await approve(running, "ad")
    assert sorted(await race(running, [["claim", "ad"]] * 16)) == [0] + [5] * 15
    assert len(list(running.workspace.glob(".gatebot/claims/*"))) == 1


async def test_of_racing_submits_for_one_id_exactly_one_is_filed(running):
    codes = await race(running, [["submit", "ad", "--title", f"Run {number}"] for number in range(4)])
    assert sorted(codes) == [0, 4, 4, 4]
    assert running.look("ad").title == f"Run {codes.index(0)}"


@pytest.mark.parametrize(
    "command", ["submit ad --title T", "inbox --wake", "check ad", "claim ad", "done ad"]
)
async def test_a_command_imports_nothing_of_the_bots(running, command):
    output = await run(running, sys.executable, "-X", "importtime", *GATEBOT[1:], *command.split())
    imported = set(re.findall(r"\| +([\w.]+)$", output, re.MULTILINE))
    assert "gatebot.client.client" in imported
    assert not imported & {"telegram", "aiosqlite", "jinja2", "gatebot.settings", "pydantic_settings"}


async def test_the_shell_script_in_the_docs_sends_once(running):
    script = re.search(r"#!/bin/sh\n.*?(?=```)", PAGE, re.DOTALL)[0]
    (running.workspace / "newsletter.md").write_text("Hello\n")
    (running.workspace / "send-newsletter").write_text('#!/bin/sh\ncat "$1" >> sent\n')
    (running.workspace / "send-newsletter").chmod(0o755)
    running.env["GATEBOT_UNDO_WINDOW"] = "0"
    await running.start()
    assert await run(running, "sh", "-c", script) == ""
    assert not (running.workspace / "sent").exists()
    [folder] = (running.workspace / "packets").iterdir()
    await approve(running, folder.name)
    for _ in range(2):
        await run(running, "sh", "-c", script)
    await running.card_of(folder.name, "Sent")
    assert (running.workspace / "sent").read_text() == "Hello\n"
    assert len(running.cards(folder.name)) == 1
