"""The real command, started outside the checkout. INSTALLED_GATEBOT names another copy of it to try."""

import json
import os
import re
import sys
from pathlib import Path

import aiohttp
import pytest

from tests.ops.common import card_of, decisions, message_with
from tests.ops.user import User
from tests.support.process import until
from tests.support.world import OWNER, TOKEN

PROGRAM = os.environ.get("INSTALLED_GATEBOT") or Path(sys.executable).with_name("gatebot")


@pytest.fixture
def user(server, workspace, tmp_path):
    settings = {"TOKEN": TOKEN, "OWNER_IDS": OWNER.id, "API_URL": server.url, "HOME": tmp_path / "home"}
    # A claim waits for the undo window.
    settings["UNDO_WINDOW"] = "1s"
    environment = {f"GATEBOT_{name}": value for name, value in settings.items()}
    return User([PROGRAM], environment | {"HOME": tmp_path, "PATH": os.defpath}, workspace)


async def approve(user, tg, packet, *options):
    await user.gatebot("submit", packet, "--title", f"About {packet}", *options)
    tg.tap(OWNER, await card_of(tg, f"About {packet}"), "Approve")
    await user.gatebot("check", packet, "--wait", "60")


async def test_a_packet_is_answered_revised_approved_and_claimed_once(user, tg, workspace):
    async with user.running("run"):
        await user.gatebot("submit", "ad", "--title", "A red ad")
        tg.say(OWNER, "modify: make it blue", reply_to=await card_of(tg, "A red ad"))
        await decisions(workspace, 1)
        await user.gatebot("submit", "ad", "--title", "A blue ad", "--revise")
        tg.tap(OWNER, await card_of(tg, "revision 2"), "Approve")
        assert await decisions(workspace, 2) == [("ad", "modify"), ("ad", "approved")]

        await user.gatebot("claim", "ad")
        await user.gatebot("claim", "ad", code=5)
        await user.gatebot("done", "ad", "--note", "It is live")
        await message_with(tg, "It is live")
        await user.gatebot("health")
        await user.gatebot("doctor")
        assert (workspace / "GATE.md").exists()
    await user.gatebot("health", code=1)


async def test_the_demo_serves_its_page_and_its_examples(user, tmp_path):
    user.env["TMPDIR"] = tmp_path
    async with user.running("demo") as output, aiohttp.ClientSession(raise_for_status=True) as web:
        address = (await until(lambda: re.search(r"http://127\S+", output())))[0]
        async with web.get(address) as page:
            assert "main.js" in await page.text()
        await until(lambda: any("spring-ad" in path.read_text() for path in tmp_path.rglob("GATE.md")))


async def test_a_backup_of_a_running_bot_restores_with_the_answers_given_since(user, tg, workspace, tmp_path):
    async with user.running("run"):
        await approve(user, tg, "early")
        await user.gatebot("submit", "open", "--title", "Still open")
        still_open = await card_of(tg, "Still open")
        await user.gatebot("backup", tmp_path / "backup.tar.gz")
        await user.gatebot("claim", "early")
        await approve(user, tg, "late")
    before = json.loads((workspace / "decisions.json").read_text())

    user.env["GATEBOT_HOME"] = tmp_path / "new"
    await user.gatebot("restore", tmp_path / "backup.tar.gz")
    async with user.running("run"):
        tg.tap(OWNER, still_open, "Approve")
        await decisions(workspace, 3)
        # Either may have been claimed since the backup.
        for packet in ("early", "late"):
            assert "unconfirmed" in await user.gatebot("claim", packet, code=5)
        await user.gatebot("claim", "open")

    *kept, newest = json.loads((workspace / "decisions.json").read_text())
    assert kept == before
    assert (newest["packet_id"], newest["seq"]) == ("open", before[-1]["seq"] + 1)


async def test_an_action_that_ran_after_the_backup_does_not_run_again(user, tg, home, tmp_path):
    ran = tmp_path / "ran"
    ran.touch()
    home.actions.write_text(f'[actions.note]\ncommand = ["sh", "-c", "echo $GATEBOT_PACKET_ID >> {ran}"]')
    user.env["GATEBOT_UNDO_WINDOW"] = "0"

    async def run_action(packet, card):
        tg.tap(OWNER, card, "Approve")
        await until(lambda: packet in ran.read_text())

    async with user.running("run"):
        for packet in ("first", "second"):
            await user.gatebot("submit", packet, "--title", f"The {packet}", "--action", "note")
        first, second = await card_of(tg, "The first"), await card_of(tg, "The second")
        await user.gatebot("backup", tmp_path / "backup.tar.gz")
        await run_action("first", first)

    user.env["GATEBOT_HOME"] = tmp_path / "new"
    await user.gatebot("restore", tmp_path / "backup.tar.gz")
    async with user.running("run"):
        await run_action("second", second)
    assert ran.read_text().split() == ["first", "second"]
