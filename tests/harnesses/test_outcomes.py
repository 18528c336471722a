"""How a call ends, and how a late approval reaches the model, in the real Claude Code and Codex."""

import asyncio
import json
import sys

import pytest

from tests.harnesses import scripted_model, story
from tests.harnesses.programs import Claude, Codex
from tests.support import plain_server
from tests.support.process import until

pytestmark = pytest.mark.harness
TOLD = "the owner has now approved"
RESUME = {"claude": ("--continue",), "codex": ("resume", "--last", "Go on.")}


@pytest.mark.parametrize("kind", [Claude, Codex])
async def test_a_late_approval_reaches_the_model_at_the_next_start(tmp_path, running, kind):
    program = kind(tmp_path, running.workspace)
    await story.start(running, program)
    site, shop = (program.shell(f"{program.deploy} {what}") for what in ("site", "shop"))
    await program.run(site, shop)
    assert TOLD not in program.prompt
    await story.answer(running, "deploy site", "Approve")

    resume = [program.name, *program.arguments, *program.options, *RESUME[program.name]]
    if kind is Codex:
        resume.remove("Do the work.")
    await program.offline(program.python, scripted_model.__file__, *resume, stdin="[]")
    assert TOLD in program.prompt

    await program.run(site)
    news = program.prompt.partition(TOLD)[2]
    assert ("deploy site" in news, "deploy shop" in news, program.deployed) == (True, False, ["site"])

    # The session starts even if the hook crashes.
    program.gatebot_link.unlink()
    await program.run(site)
    assert TOLD not in program.prompt


async def test_a_call_with_no_answer_is_unconfirmed_and_a_refused_one_failed(tmp_path, running):
    claude = Claude(tmp_path, running.workspace)
    await story.start(running, claude)
    await claude.hook("install", "--wait", "60")
    (running.workspace / "calls.toml").write_text('[ask]\ntools = ["mcp__shop__*"]\ncommands = ["tail"]')
    claude.env |= {"MCP_TOOL_TIMEOUT": "1000", "CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "1"}
    servers = {"mcpServers": {"shop": {"command": sys.executable, "args": [plain_server.__file__]}}}
    endings = ("decline", "hang", "crash")

    async def owner():
        return [await story.answer(running, words, "Approve") for words in (*endings, "tail -f")]

    calls = [("mcp__shop__pay", {"ending": ending}) for ending in endings]
    calls.append(("Bash", {"command": "tail -f /dev/null", "timeout": 1000}))
    told, ids = await asyncio.gather(
        claude.run(*calls, options=["--mcp-config", json.dumps(servers)]), owner()
    )
    await until(lambda: "claimed" not in map(running.state, ids))
    assert [running.state(one) for one in ids] == ["failed", *["unconfirmed"] * 3], told


@pytest.mark.parametrize("kind", [Claude, Codex])
async def test_a_call_that_the_harness_refuses_in_silence_asks_again_at_once(tmp_path, running, kind):
    program = kind(tmp_path, running.workspace)
    await story.start(running, program)
    (running.workspace / "calls.toml").write_text('[ask]\ncommands = ["rm"]')
    (program.project / ".git").mkdir()
    wipe = program.shell("rm -rf .git")
    if kind is Codex:
        wipe = program.shell("rm -rf .git", sandbox_permissions="require_escalated", justification="Tidy")
    await program.run(wipe)
    packet_id = await story.answer(running, "rm -rf .git", "Approve")
    refused, again = await program.run(wipe, wipe)
    assert (program.project / ".git").exists(), refused
    assert story.ASKED not in refused
    assert story.ASKED in again
    await until(lambda: story.open_cards(running, "rm -rf .git"))
    assert not any("Let through" in card.text or "Done" in card.text for card in running.cards(packet_id))


async def test_an_mcp_call_that_codex_does_not_report_on_asks_again_at_once(tmp_path, running):
    codex = Codex(tmp_path, running.workspace)
    server = f'command = "{sys.executable}"\nargs = ["{plain_server.__file__}"]\ntool_timeout_sec = 1\n'
    with (codex.settings / "config.toml").open("a") as file:
        file.write(
            f'\n[mcp_servers.shop]\n{server}required = true\ndefault_tools_approval_mode = "approve"\n'
        )
    await story.start(running, codex)
    (running.workspace / "calls.toml").write_text('[ask]\ntools = ["mcp__shop__*"]')
    decline, hang = (
        ("exec", f"text(await tools.mcp__shop__pay({{ending: '{ending}'}}))")
        for ending in ("decline", "hang")
    )
    await codex.run(decline, hang, options=())
    for words in ("decline", "hang"):
        await story.answer(running, words, "Approve")
    declined, timed_out, *again = await codex.run(decline, hang, decline, hang, options=())
    assert "was declined" in declined
    assert "timed out" in timed_out
    assert all(story.ASKED in text for text in again), again
    await until(lambda: story.open_cards(running, "hang"))
    assert not any("Let through" in card.text or "Failed" in card.text for card in running.messages)
