"""The scripts in docs/remote.md, run as they are printed."""

import asyncio
import json
import subprocess

import pytest
from ruamel.yaml import YAML

from tests.network.page import block
from tests.ops.common import need
from tests.support.calls import answer
from tests.support.process import until

pytestmark = pytest.mark.network


def with_key(network, script):
    """The script has to bring both variables itself."""
    del network.env["GATEBOT_URL"]
    return script.replace("…", network.env.pop("GATEBOT_AGENT_KEY"))


async def test_the_first_deploy(running, network):
    deploying = network.start(with_key(network, block("--wait 2h")))
    await answer(running)
    assert await deploying == (0, "deployed\n")


def test_actionlint_accepts_the_job():
    subprocess.run([need("actionlint"), "-"], input=block("runs-on"), text=True, check=True)


async def test_the_job_deploys(running, network):
    step = YAML().load(block("runs-on"))["jobs"]["deploy"]["steps"][-1]
    secrets = {"${{ secrets.GATEBOT_AGENT_KEY }}": with_key(network, "…")}
    network.env |= {name: secrets.get(value, value) for name, value in step["env"].items()}
    network.env["GITHUB_SHA"] = "4f0c9e1"
    deploying = network.start(step["run"])
    assert "Deploy 4f0c9e1" in running.card(await answer(running)).text
    assert await deploying == (0, "deployed\n")


async def test_the_hook_on_a_laptop(running, network):
    code, output = await network.run(with_key(network, block("hook install")))
    assert code == 0, output
    home = network.folder.parent
    assert (home / ".config/gatebot/remote/calls.toml").exists()
    (hook,) = json.loads((home / ".claude/settings.json").read_text())["hooks"]["PreToolUse"][0]["hooks"]

    async def before(command):
        event = {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_use_id": "1"}
        event |= {"tool_input": {"command": command}, "cwd": str(network.folder)}
        (home / "event").write_text(json.dumps(event))
        return await network.run(f"({hook['command']}) < ../event")

    network.relays.requests.clear()
    assert await before("ls") == (0, "")
    assert network.relays.requests == []
    (code, output), _ = await asyncio.gather(before("git push"), answer(running))
    assert (code, json.loads(output)["hookSpecificOutput"]["permissionDecision"]) == (0, "allow")


@pytest.mark.parametrize("fate", ["pass", "cut after"])
async def test_the_loop_in_curl_sends_once(running, network, fate):
    relays = network.relays
    relays.fate = lambda request: (
        fate if "/claim" in request and relays.requests.count(request) == 1 else "pass"
    )
    network.install("newsletter.md", "Hello\n")
    network.install("send-newsletter", '#!/bin/sh\ncat "$1" >> sent\n')
    network.install("loop.sh", block("curl -fsS"))
    sending = network.start("loop.sh")
    packet = await answer(running)
    assert (await sending)[0] == 0
    await until(lambda: running.state(packet) == "done")
    await network.run("loop.sh")
    assert (network.folder / "sent").read_text() == "Hello\n"
