"""A machine with an address and a key, and no workspace, token or record."""

import asyncio
import json
import shlex
import sys
from pathlib import Path
from typing import NamedTuple

import pytest
from mcp import ClientSession, StdioServerParameters, stdio_client

from gatebot.ops.doctor import remote
from gatebot.store.agent_keys import AgentKeys
from gatebot.store.home import Home
from tests.support import plain_server

GATEBOT = str(Path(sys.executable).with_name("gatebot"))


class Result(NamedTuple):
    code: int
    text: str


class Laptop:
    def __init__(self, root, world):
        self.root = root
        self.folder = root / ".config/gatebot/remote"
        self.variables = {"GATEBOT_URL": world.url, "GATEBOT_AGENT_KEY": world.agent_key}
        (root / ".hermes").mkdir(parents=True)

    async def run(self, *command, given=""):
        pipe = asyncio.subprocess.PIPE
        environment = {"HOME": str(self.root), "PATH": "/usr/bin:/bin"} | self.variables
        process = await asyncio.create_subprocess_exec(
            *command,
            stdin=pipe,
            stdout=pipe,
            stderr=asyncio.subprocess.STDOUT,
            env=environment,
            cwd=self.root,
        )
        text, _ = await process.communicate(given.encode())
        return Result(process.returncode, text.decode())

    async def hook(self, command, event="PreToolUse", options=()):
        hooks = json.loads((self.root / ".claude/settings.json").read_text())["hooks"]
        python, *words = shlex.split(hooks[event][0]["hooks"][0]["command"])
        call = {"tool_name": "Bash", "tool_use_id": "1", "tool_input": {"command": command}}
        given = json.dumps({"hook_event_name": event, "cwd": str(self.root), "tool_response": {}} | call)
        return await self.run(python, *options, *words, given=given)


@pytest.fixture
async def laptop(tmp_path, world):
    await world.listen()
    return Laptop(tmp_path / "laptop", world)


async def test_install_saves_the_key_privately_and_doctor_finds_all_well(laptop, world):
    for harness in ("claude", "hermes"):
        result = await laptop.run(GATEBOT, "hook", "install", harness)
        assert result.code == 0, result.text
        assert world.agent_key not in result.text
    holders = [
        p for p in laptop.root.rglob("*") if p.is_file() and world.agent_key.encode() in p.read_bytes()
    ]
    assert [(path, path.stat().st_mode & 0o777) for path in holders] == [
        (laptop.folder / ".gatebot/server.json", 0o600)
    ]
    with_variables = await laptop.run(GATEBOT, "doctor")
    laptop.variables = {}
    assert await laptop.run(GATEBOT, "doctor") == with_variables
    lines = [line.split()[:2] for line in with_variables.text.splitlines()]
    assert lines == [["ok", "Server"], *[["ok", "Hook"]] * 2], with_variables.text

    (laptop.folder / "calls.toml").write_text('[refuse]\ncommands = ["make release"]\n')
    assert (await laptop.run(GATEBOT, "hook", "test", "--", "make release")).text.startswith("refuse\n")
    AgentKeys(world.home).remove("ci")
    result = await laptop.run(GATEBOT, "doctor")
    assert (result.code, "No valid key" in result.text) == (1, True)


async def test_the_hook_needs_no_variables_and_a_pass_loads_no_network_code(laptop, world):
    await laptop.run(GATEBOT, "hook", "install", "claude", "--wait", "0")
    laptop.variables = {}
    passed = await laptop.hook("ls", options=("-X", "importtime"))
    assert passed.code == 0
    assert not [name for name in ("socket", "server_settings", "permissionDecision") if name in passed.text]

    assert '"deny"' in (await laptop.hook("git reset --hard")).text
    await world.settle()
    assert "git reset --hard" in world.last.text
    await world.tap(world.last, "Approve")
    await world.wait(11)
    assert '"allow"' in (await laptop.hook("git reset --hard")).text
    assert await laptop.hook("git reset --hard", "PostToolUse") == (0, "")
    await world.settle()
    assert world.state(world.entries()[0]["packet_id"]) == "done"


async def test_a_wrong_key_installs_nothing(laptop):
    laptop.variables["GATEBOT_AGENT_KEY"] = "wrong"
    result = await laptop.run(GATEBOT, "hook", "install", "claude")
    assert (result.code, "No valid key" in result.text) == (1, True)
    assert list(laptop.root.iterdir()) == [laptop.root / ".hermes"]


async def test_the_hermes_job_says_that_it_needs_the_folder(laptop):
    result = await laptop.run(GATEBOT, "hermes", "install")
    assert (result.code, "need the workspace's folder" in result.text) == (1, True)


async def test_the_bots_doctor_names_each_agent_and_a_missing_extra(laptop, world, monkeypatch):
    def findings():
        return [(one.level, one.text) for one in remote.check_listening(world.settings, Home(world.home))]

    assert [level for level, _ in findings()] == ["ok", "ok"]
    assert findings()[1][1].endswith("no contact yet.")
    await laptop.run(GATEBOT, "inbox")
    assert "last contact" in findings()[1][1]
    monkeypatch.setattr(remote, "find_spec", lambda _: None)
    assert findings()[0][0] == "FAIL"
    world.options["listen"] = None
    assert findings()[0][0] == "warn"


async def approve_last(world):
    await world.settle()
    await world.tap(world.last, "Approve")
    await world.wait(11)


async def test_a_stored_command_runs_once_by_its_id(laptop, world):
    assert (await laptop.run(GATEBOT, "exec", "--wait", "0", "--", "mkdir", "made")).code != 0
    await approve_last(world)
    stored = (GATEBOT, "exec", "--id", world.entries()[0]["packet_id"])
    result = await laptop.run(*stored)
    assert result.code == 0, result.text
    (laptop.root / "made").rmdir()
    assert (await laptop.run(*stored)).code != 0
    assert not (laptop.root / "made").exists()


async def call_tool(laptop, arguments, name, given):
    environment = {"HOME": str(laptop.root), "TMPDIR": str(laptop.root)} | laptop.variables
    program = StdioServerParameters(command=GATEBOT, args=arguments, env=environment, cwd=laptop.root)
    async with stdio_client(program, sys.__stderr__) as streams, ClientSession(*streams) as session:
        await session.initialize()
        await session.list_tools()
        return await session.call_tool(name, given)


async def test_the_mcp_server_files_and_claims(laptop, world):
    packet = {"id": "post", "title": "Post it", "files": {"post.txt": "Spring is here."}}
    result = await call_tool(laptop, ["mcp"], "submit", packet)
    assert not result.is_error, result
    await approve_last(world)
    result = await call_tool(laptop, ["mcp"], "claim", {"id": "post"})
    assert Path(result.structured_content["path"], "post.txt").read_text() == "Spring is here."


async def test_the_proxy_holds_a_call_until_it_is_approved(laptop, world):
    proxy = ["proxy", "--name", "shop", "--wait", "0", "--", sys.executable, plain_server.__file__]
    held = await call_tool(laptop, proxy, "pay", {"ending": "decline"})
    assert held.content[0].text.startswith("Not run")
    await approve_last(world)
    relayed = await call_tool(laptop, proxy, "pay", {"ending": "decline"})
    assert relayed.content[0].text == "The card was declined."
