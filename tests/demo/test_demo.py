"""The real `gatebot demo` command, as a visitor uses it."""

import asyncio
import json
import os
import re
import signal
import socket
import subprocess
import sys
from contextlib import asynccontextmanager
from pathlib import Path

import pytest
from playwright.async_api import expect

from gatebot.demo.tour import STEPS
from tests.support.browser import phone

PATIENCE = 60
expect.set_options(timeout=PATIENCE * 1000)


class Visit:
    def __init__(self, page, workspace):
        self.page = page
        self.workspace = workspace

    def message(self, *texts):
        found = self.page.locator(".message")
        for text in texts:
            found = found.filter(has_text=text)
        return found

    async def sees(self, *texts):
        await expect(self.message(*texts).last).to_be_visible()

    async def tap(self, label, *texts):
        await self.message(*texts).get_by_role("button", name=label).click(timeout=PATIENCE * 1000)

    async def type(self, text):
        await self.page.fill("#text", text)
        await self.page.press("#text", "Enter")

    async def modify(self, packet_id, words):
        await self.tap("Modify", packet_id)
        await expect(self.page.locator("#replying")).to_be_visible()
        await self.type(words)
        await self.sees("Changes requested", packet_id)

    async def hint(self, label):
        await self.page.locator("#hint").get_by_role("button", name=label).click()

    def edit(self, packet_id, **fields):
        path = self.workspace / "packets" / packet_id / "manifest.json"
        path.write_text(json.dumps(json.loads(path.read_text()) | fields))

    def decisions(self):
        entries = json.loads((self.workspace / "decisions.json").read_text())
        return [
            (entry["packet_id"], entry["revision"], entry["decision"])
            for entry in entries
            if entry["packet_id"] in STEPS
        ]


@pytest.fixture
def environment(tmp_path):
    """A user whose own settings are broken, so that reading any of them would show."""
    for name in ("temporary", "own"):
        (tmp_path / name).mkdir()
    (tmp_path / "own/.env").write_text("not a setting")
    own = dict.fromkeys(("GATEBOT_HOME", "GATEBOT_WORKSPACE"), str(tmp_path / "own"))
    return os.environ | own | {"GATEBOT_TOKEN": "not a token", "TMPDIR": str(tmp_path / "temporary")}


@pytest.fixture
def visiting(environment, tmp_path):
    @asynccontextmanager
    async def visit(*options, width=1200):
        command = (sys.executable, "-m", "gatebot", "demo", *options)
        output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        demo = await asyncio.create_subprocess_exec(*command, env=environment, cwd=tmp_path / "own", **output)
        try:
            welcome = (await asyncio.wait_for(demo.stdout.readuntil(b"Ctrl-C"), PATIENCE)).decode()
            workspace = Path(re.search(r"/.*/workspace", welcome)[0])
            async with phone(re.search(r"http://\S+", welcome)[0], width=width) as page:
                yield Visit(page, workspace)
        finally:
            if demo.returncode is None:
                demo.send_signal(signal.SIGINT)
            log, _ = await asyncio.wait_for(demo.communicate(), PATIENCE)
            print(log.decode())
        assert (demo.returncode, b"Traceback" in log) == (0, False)
        assert (os.listdir(tmp_path / "temporary"), os.listdir(tmp_path / "own")) == ([], [".env"])

    return visit


@pytest.mark.browser
async def test_a_visitor_approves_shelves_modifies_revises_and_finds_four_entries(visiting):
    async with visiting("--no-agent") as visit:
        await expect(visit.page.locator(".message img")).to_have_js_property("naturalWidth", 960)
        await expect(visit.page.locator("#welcome")).to_be_in_viewport()
        await expect(visit.page.locator(".message:has(.keys)")).to_have_count(1)
        await visit.hint("Send the order")
        await visit.tap("Approve", "wax-order")
        await visit.sees("Approved", "wax-order")
        await visit.hint("Send the guide")
        await visit.tap("Shelve", "care-guide-post")
        await visit.sees("Shelved", "care-guide-post")
        await visit.hint("Send the guide")
        await expect(visit.page.locator("#toast")).to_contain_text("in the chat already")
        await expect(visit.message("Shelved", "care-guide-post")).to_be_in_viewport()
        await visit.modify("spring-ad", "Spend less")
        visit.edit("spring-ad", amount="90.00")
        await visit.tap("Approve", "revision 2", "Spend less", "150.00 → 90.00")
        await visit.sees("Approved", "revision 2")

        assert visit.decisions() == [
            ("wax-order", 1, "approved"),
            ("care-guide-post", 1, "shelved"),
            ("spring-ad", 1, "modify"),
            ("spring-ad", 2, "approved"),
        ]
        await expect(visit.page.locator("#decisions")).to_contain_text('"amount": "90.00"')

        (visit.workspace / "packets/wicks").mkdir()
        (visit.workspace / "packets/wicks/manifest.json").write_text('{"title": "Order <b>wicks</b>"}')
        await visit.sees("Order <b>wicks</b>")
        await visit.type("/digest")
        # The week before has six approvals and two shelved.
        await visit.sees("8 approved", "3 shelved")
        await expect(visit.page.locator(".message:has(img)").last).not_to_contain_text("spring-ad")


@pytest.mark.browser
async def test_a_phone_shows_the_whole_first_card_to_its_end_and_the_next_on_a_tap(visiting):
    async with visiting(width=390) as visit:
        page, card = visit.page, visit.message("spring-ad")
        await expect(card.locator(".keys button")).to_have_count(3)
        for part in (page.locator("#welcome"), page.locator(".message img"), card):
            await expect(part).to_be_in_viewport(ratio=0.99)
        await expect(card).to_contain_text("150")

        await visit.tap("Approve", "spring-ad")
        await expect(page.locator("#guide")).to_contain_text("finished")
        await expect(visit.message("Done", "spring-ad")).to_be_in_viewport(ratio=0.99)
        assert not (visit.workspace / "packets/care-guide-post").exists()

        await page.click("#next")
        await expect(visit.message("care-guide-post").locator(".keys").first).to_be_in_viewport()
        await expect(page.locator("#guide")).to_contain_text("publishes the guide")
        await page.get_by_role("button", name="Record").click()
        line = page.locator("#decisions h3").last
        await expect(line).to_have_text("You approved “Launch the spring ad” for 150.00 USD.")
        await expect(line).to_be_in_viewport()


@pytest.mark.browser
async def test_the_scripted_agent_and_the_action_close_the_circle(visiting):
    async with visiting() as visit:
        await visit.modify("spring-ad", "Run it for 5 days, with $75")
        await visit.tap("Approve", "revision 2", "150.00 → 75.00")
        await visit.sees("Done", "spring-ad", "scripted agent")
        await visit.page.click("#next")
        await visit.tap("Approve", "care-guide-post")
        await visit.sees("Done", "care-guide-post")
        await visit.hint("Type /tell")
        await visit.page.press("#text", "Enter")
        await visit.sees("Order 200 wicks", "usual supplier")
        published = (visit.workspace.parent / "published/candle-care.md").read_text()
        assert published == (visit.workspace / "packets/care-guide-post/post.md").read_text()


@pytest.mark.browser
@pytest.mark.parametrize("status", ["awaiting_owner", "draft"])
async def test_the_scripted_agent_leaves_a_visitors_own_edit_alone(visiting, status):
    async with visiting("--no-agent") as visit:
        await visit.modify("spring-ad", "Make it $75, not $120")
        visit.edit("spring-ad", amount="90.00", status=status)
        manifest = visit.workspace / "packets/spring-ad/manifest.json"
        edited = manifest.read_text()
        agent = await asyncio.create_subprocess_exec(
            sys.executable, "-m", "gatebot.demo.agent", visit.workspace
        )
        assert (await agent.wait(), manifest.read_text()) == (0, edited)


def test_a_port_in_use_gets_one_plain_line(environment):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        command = [sys.executable, "-m", "gatebot", "demo", f"--port={port}"]
        result = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=PATIENCE)
    assert result.stderr == f"gatebot: Cannot use port {port}: Address already in use. Leave --port out.\n"


def test_without_aiohttp_it_says_what_to_install():
    script = "import sys; sys.modules['aiohttp'] = None; from gatebot.cli import main; main()"
    result = subprocess.run([sys.executable, "-c", script, "demo"], capture_output=True, text=True)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert "pipx install --force '.[demo]'" in result.stderr
