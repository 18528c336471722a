"""The image, and the two-user set-up, as real Unix users. They are bare numbers: no account is made."""

import json
import os
import re
import shutil
import subprocess
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import pytest

from gatebot.workspace.requests import PROTOCOL, REQUEST, new_name, request_path
from tests.ops.common import card_of, decisions, message_with
from tests.ops.image import SYSTEM_PATH, Image
from tests.ops.user import User
from tests.support.process import until
from tests.support.world import OWNER, TOKEN

pytestmark = [pytest.mark.root, pytest.mark.image, pytest.mark.xdist_group("image")]

AGENT = 61001
SHARED_GROUP = 61000
ACTIONS = """
[actions.publish]
command = ["/bin/sh", "-c", 'echo "$GATEBOT_PACKET_ID $(cat post.txt) $KEY" >> {published}']
env = {{ KEY = "shop-secret" }}
"""


@pytest.fixture(scope="module")
def image():
    """Installs from the package index, as a build does."""
    if os.geteuid() != 0:
        pytest.skip("needs root, to switch users")
    is_usable = "python3 -c 'import sys, pip; sys.exit(sys.version_info < (3, 11))'"
    if subprocess.run(is_usable, shell=True, env={"PATH": SYSTEM_PATH}).returncode:
        pytest.skip("needs a system Python of 3.11 or newer, with pip")
    # Other users cannot enter pytest's own temporary folder.
    with tempfile.TemporaryDirectory() as root:
        os.chmod(root, 0o755)
        yield Image(Path(root))


@pytest.fixture
def workspace(image):
    """Made as docs/deployment.md says."""
    folder = image.root / "workspace"
    ownership = ["-o", str(AGENT), "-g", str(SHARED_GROUP), "-m", "2770"]
    subprocess.run(["install", "-d", *ownership, folder, folder / "packets"], check=True)
    yield folder
    shutil.rmtree(folder)
    subprocess.run(["find", image.root / "data", "-mindepth", "1", "-delete"], check=True)


@pytest.fixture
def bot(image, server, workspace):
    return image.container(
        [SHARED_GROUP], GATEBOT_TOKEN=TOKEN, GATEBOT_API_URL=server.url, GATEBOT_UNDO_WINDOW="1s"
    )


@pytest.fixture
def agent(image, workspace):
    return User(["gatebot"], {"PATH": image.env["PATH"], "HOME": workspace}, workspace, AGENT, [SHARED_GROUP])


async def test_the_image_pairs_from_its_log_and_is_healthy_only_while_it_polls(image, bot, agent, tg, server):
    health_check = image.commands["HEALTHCHECK"]
    assert bot.uid != 0
    await bot.run("test", "-w", image.root / "opt/gatebot/bin/gatebot", code=1)
    await bot.run(*health_check, code=1)

    async with bot.running(*image.commands["CMD"]) as log:
        code = (await until(lambda: re.search(r"https://t\.me/\w+\?start=(\S+)", log())))[1]
        tg.say(OWNER, f"/start {code}")
        await agent.gatebot("submit", "ad", "--title", "Spring ad")
        tg.tap(OWNER, await card_of(tg, "Spring ad"), "Approve")
        await agent.gatebot("check", "ad", "--wait", "60")
        await bot.run(*health_check)

        await server.stop()
        await until(lambda: "Trying again" in log())
        os.utime(image.root / "data/polled", (time.time() - 200,) * 2)
        assert "stalled" in await bot.run(*health_check, code=1)
        assert TOKEN not in log()


async def test_the_agent_can_submit_claim_and_report_but_not_read_home(image, bot, agent, tg):
    bot.env["GATEBOT_OWNER_IDS"] = OWNER.id
    async with bot.running("run"):
        await agent.run(
            "sh", "-c", "umask 077; echo Hello > post.txt; gatebot submit post --title Post --file post.txt"
        )
        tg.tap(OWNER, await card_of(tg, "Post"), "Approve")
        await agent.gatebot("check", "post", "--wait", "60")
        assert "gatebot claim post" in await agent.gatebot("inbox")
        copy = json.loads(await agent.gatebot("claim", "post", "--json"))["path"]
        assert await agent.run("cat", f"{copy}/post.txt") == "Hello\n"
        await agent.gatebot("done", "post", "--note", "It is live")
        await message_with(tg, "It is live")

        await agent.run("cat", "GATE.md", "decisions.json")
        for name in ("signing.key", "gatebot.db"):
            assert "Permission denied" in await agent.run("cat", image.root / "data" / name, code=1)
        assert "warn" not in await bot.gatebot("doctor")


async def test_a_file_that_the_bot_cannot_read_is_reported_to_the_agent(bot, agent, workspace):
    bot.env["GATEBOT_OWNER_IDS"] = OWNER.id
    async with bot.running("run"):
        await agent.run("sh", "-c", "mkdir packets/ad; umask 077; echo {} > packets/ad/manifest.json")
        briefing = workspace / "GATE.md"
        await until(lambda: briefing.exists() and "chmod -R g+rX" in briefing.read_text())
        assert "invalid" in await agent.gatebot("check", "ad", code=4)


@pytest.mark.parametrize(
    "command", [["doctor"], ["health"], ["restore", "-"], ["service", "install", "--dry-run"]]
)
async def test_root_leaves_nothing_in_the_bots_home(image, bot, command):
    assert "Run this as the bot's user" in await replace(bot, uid=None).gatebot(*command, code=1)
    assert not any((image.root / "data").iterdir())


async def test_nothing_written_in_the_workspace_runs_an_unapproved_action(image, bot, agent, tg, workspace):
    published = image.root / "data/published"
    (image.root / "data/actions.toml").write_text(ACTIONS.format(published=published))
    bot.env |= {"GATEBOT_OWNER_IDS": OWNER.id, "GATEBOT_UNDO_WINDOW": "0"}

    async def write(path, text):
        await agent.run(
            "sh", "-c", 'mkdir -p "$(dirname "$0")"; printf %s "$1" > new; mv -f new "$0"', path, text
        )

    async def submit(packet):
        await write(f"packets/{packet}/post.txt", f"{packet}-text")
        await write(f"packets/{packet}/manifest.json", json.dumps({"title": packet, "action": "publish"}))
        return await card_of(tg, packet)

    async def approve(packet):
        tg.tap(OWNER, await submit(packet), "Approve")
        await until(lambda: published.exists() and packet in published.read_text())
        await agent.gatebot("claim", packet, code=5)

    async def pretend_it_is_approved():
        entries = json.loads((workspace / "decisions.json").read_text())
        real = entries[-1]
        invented = real | {"id": "invented", "seq": real["seq"] + 1, "packet_id": "unasked"}
        state = json.loads((workspace / ".gatebot/state.json").read_text())
        state["packets"]["unasked"] |= {"state": "approved"}
        await write(".gatebot/state.json", json.dumps(state))
        await write("decisions.json", json.dumps([*entries, invented]))
        await write(f".gatebot/tickets/{real['id']}.open", "")
        claim = {"protocol": PROTOCOL, "command": "claim", "id": "unasked", "key": "by-hand"}
        await write(request_path(new_name(), REQUEST), json.dumps(claim))
        await write("actions.toml", '[actions.publish]\ncommand = ["true"]')
        await write(".env", f"GATEBOT_OWNER_IDS={AGENT}")

    async with bot.running("run"):
        await approve("first")
        await submit("unasked")
        await until(lambda: "unasked" in (workspace / ".gatebot/state.json").read_text())
        await pretend_it_is_approved()
        await message_with(tg, "decisions.json")
        await approve("second")
    await pretend_it_is_approved()
    async with bot.running("run"):
        # Actions run in order, so any that the edits had started would come before this one.
        await approve("third")

    approved = ("first", "second", "third")
    assert published.read_text().splitlines() == [f"{name} {name}-text shop-secret" for name in approved]
    assert await decisions(workspace, 3) == [(name, "approved") for name in approved]
    await agent.run("grep", "-r", "shop-secret", ".", code=1)
