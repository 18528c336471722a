"""The commands as real processes, beside a real bot."""

import asyncio
import os
import re
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest

from tests.support.process import GATEBOT, until
from tests.support.world import OWNER

DOCS = Path(__file__).parents[2] / "docs"
PAGES = (DOCS / "agents.md").read_text() + (DOCS / "hermes.md").read_text()
SCRIPTS = re.findall(r"```(?:sh|crontab)\n(.*?)```", PAGES, re.DOTALL)
# Each rival loads its modules first, so that all of them reach the workspace together.
ON_SIGNAL = "import gatebot.cli.claim, gatebot.cli.submit; print(flush=True); input(); gatebot.cli.main()"


async def start(scene, *command):
    path = f"{scene.workspace}:{Path(sys.executable).parent}:{os.defpath}"
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), asyncio.subprocess.PIPE)
    env = {"PATH": path, "HOME": str(scene.workspace.parent)}
    return await asyncio.create_subprocess_exec(*command, cwd=scene.workspace, env=env, **pipes)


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
    "command", ["submit ad --title T", "inbox --wake", "check ad", "claim ad", "done ad", "tidy"]
)
async def test_a_command_imports_nothing_of_the_bots(running, command):
    output = await run(running, sys.executable, "-X", "importtime", *GATEBOT[1:], *command.split())
    imported = set(re.findall(r"\| +([\w.]+)$", output, re.MULTILINE))
    assert "gatebot.client.client" in imported
    assert not imported & {"telegram", "aiosqlite", "jinja2", "gatebot.settings"}


@pytest.mark.parametrize("front", ["folder", "remote"])
def test_a_plain_submit_loads_nothing_slow_that_it_does_not_use(front):
    code = f"import gatebot.cli.submit, gatebot.client.{front}.operations, sys; print(*sys.modules)"
    # Without site, whose .pth files may import anything.
    imported = subprocess.check_output([sys.executable, "-S", "-c", code], cwd=DOCS.parent, text=True).split()
    assert not {"hashlib", "pathlib", "shutil", "tempfile"} & set(imported)


def printed(words):
    """The one script in the docs that holds these words."""
    [script] = (block for block in SCRIPTS if words in block)
    return script


def program(running, name, body):
    (running.workspace / name).write_text(f"#!/bin/sh\n{body}\n")
    (running.workspace / name).chmod(0o755)


@pytest.fixture
async def newsletter(running):
    """Runs the docs' script, which has asked once already."""
    (running.workspace / "newsletter.md").write_text("Helo\n")
    program(running, "send-newsletter", 'cat "$1" >> sent')
    running.env["GATEBOT_UNDO_WINDOW"] = "0"
    await running.start_here()
    script = partial(run, running, "sh", "-c", printed("send-newsletter"))
    assert await script() == ""
    [folder] = (running.workspace / "packets").iterdir()
    await running.card_of(folder.name)
    return script, folder.name


def test_every_script_in_the_docs_is_run_by_a_test():
    here = ("send-newsletter", "run-my-agent", "ad.png", "submit plan", "submit ads-plan")
    in_the_hermes_story = ("hermes install", "--name heartbeat", "--name weekly-plan")
    assert set(SCRIPTS) == set(map(printed, (*here, *in_the_hermes_story)))


async def test_the_cron_script_asks_about_a_mended_text_and_sends_that_once(running, newsletter):
    script, packet_id = newsletter
    (running.workspace / "newsletter.md").write_text("Hello\n")
    await script()
    await until(lambda: len(running.cards(packet_id)) == 2)
    assert not (running.workspace / "sent").exists()
    await approve(running, packet_id)
    for _ in range(2):
        await script()
    await running.card_of(packet_id, "Sent")
    assert (running.workspace / "sent").read_text() == "Hello\n"
    assert len(running.cards(packet_id)) == 2


async def test_the_cron_script_sends_no_text_that_was_changed_or_removed_since(running, newsletter):
    script, packet_id = newsletter
    await approve(running, packet_id)
    (running.workspace / "newsletter.md").unlink()
    assert "newsletter.md does not exist" in await script()
    (running.workspace / "newsletter.md").write_text("Hello\n")
    await script()
    await until(lambda: len(running.cards(packet_id)) == 2)
    assert not (running.workspace / "sent").exists()


async def test_the_cron_script_leaves_a_send_in_doubt_to_the_owner(running, newsletter):
    script, packet_id = newsletter
    program(running, "send-newsletter", 'cat "$1" >> sent; exit 124')
    await approve(running, packet_id)
    for _ in range(2):
        await script()
    status = await running.command("check", packet_id)
    assert (status.state, status.note) == ("unconfirmed", "send-newsletter exited 124")
    assert (running.workspace / "sent").read_text() == "Helo\n"


async def test_the_crontab_line_starts_the_agent_only_for_work(running):
    line = printed("run-my-agent").split(maxsplit=5)[5]
    (running.workspace.parent / "marketing").symlink_to(running.workspace)
    program(running, "run-my-agent", "echo started")
    assert await run(running, "sh", "-c", line) == ""
    running.write("ad", "{")
    assert await run(running, "sh", "-c", line) == "started\n"
    program(running, "gatebot", "exit 127")
    assert await run(running, "sh", "-c", line) == ""


async def test_the_examples_of_a_claim_and_of_plans(running):
    running.write("spring-ad", files={"ad.png": "A candle"})
    (running.workspace / "plan.md").write_text("Sell candles\n")
    program(running, "publish", 'cat "$1"')
    running.env["GATEBOT_UNDO_WINDOW"] = "0"
    await running.start_here()
    assert "A candle" not in await run(running, "sh", "-c", printed("ad.png"))
    await approve(running, "spring-ad")
    assert await run(running, "sh", "-c", printed("ad.png")) == "A candle"
    for packet_id in ("plan", "ads-plan"):
        assert f"{packet_id}: waiting" in await run(running, "sh", "-ec", printed(f"submit {packet_id}"))
        await running.card_of(packet_id)


def test_output_is_utf8_in_any_locale(tmp_path):
    (tmp_path / "packets/ad").mkdir(parents=True)
    (tmp_path / "packets/ad/manifest.json").write_bytes('{"title": "Café"}'.encode())
    ascii_only = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0", "HOME": str(tmp_path)}
    result = subprocess.run([*GATEBOT, "inbox"], cwd=tmp_path, env=ascii_only, capture_output=True)
    assert "Café" in result.stdout.decode()
