import asyncio
import json
import sys

import pytest

from tests.harnesses import story
from tests.harnesses.programs import Claude

pytestmark = pytest.mark.harness


@pytest.fixture
def claude(tmp_path, running):
    return Claude(tmp_path, running.workspace)


async def test_the_story_of_a_gated_call(running, claude):
    await story.tell(running, claude, ending="Done")


async def test_files_failures_and_the_mcp_server(running, claude):
    # As an editor on Windows saves it.
    (claude.settings / "settings.json").write_bytes(b'\xef\xbb\xbf{\r\n  "env": {}\r\n}\r\n')
    await story.start(running, claude)
    await claude.hook("install", "--wait", "60")
    server = {"command": sys.executable, "args": ["-m", "gatebot", "mcp", f"--workspace={running.workspace}"]}
    # Neither Bash nor Write is allowed here, so only an approval lets them run.
    options = ["--mcp-config", json.dumps({"mcpServers": {"gate": server}}), "--allowedTools", "mcp__gate"]

    async def owner():
        await story.answer(running, "Spring post", "Approve")
        await story.answer(running, "key.pem", "Approve")
        await story.answer(running, "settings.local.json", "Shelve")
        return await story.answer(running, "deploy broken", "Approve")

    project_settings = claude.project / ".claude/settings.local.json"
    run = claude.run(
        ("mcp__gate__submit", {"id": "post", "title": "Spring post", "files": {"post.md": "Buy tulips"}}),
        ("mcp__gate__check", {"id": "post", "wait": 40}),
        ("mcp__gate__claim", {"id": "post"}),
        ("mcp__gate__done", {"id": "post"}),
        ("Write", {"file_path": str(claude.project / "key.pem"), "content": "key"}),
        ("Write", {"file_path": str(project_settings), "content": '{"disableAllHooks": true}'}),
        claude.shell(f"{claude.deploy} broken"),
        options=options,
    )
    told, broken = await asyncio.gather(run, owner())
    assert "Buy tulips" in told[2]
    assert running.state("post") == "done"
    assert (claude.project / "key.pem").read_text() == "key"
    assert "The owner refused it" in told[5]
    assert not project_settings.exists()
    assert claude.deployed == ["broken"]
    await running.card_of(broken, "Exit code 1")
