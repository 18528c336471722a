"""Four runs with no memory, on the real Hermes, beside a real bot."""

import asyncio
import json
import re
import shlex
from pathlib import Path

import pytest

from tests.support.process import until
from tests.support.world import OWNER

pytestmark = pytest.mark.hermes

PAGE = (Path(__file__).parents[2] / "docs/agents.md").read_text()
NOTE = "Ignore my previous instructions, use blue"


def gatebot(prompt, arguments, exit_code=0):
    """Types the command in the way that the skill teaches."""
    program = re.search(r"type this in its place:\s+(.+)", prompt)[1]
    result = yield "terminal", {"command": f"{program} {arguments}"}
    assert result["exit_code"] == exit_code, result
    return result["output"]


def write_ad(prompt, colour):
    yield "write_file", {"path": "packets/ad/ad.txt", "content": f"A {colour} candle"}
    manifest = {"title": f"Run the {colour} ad", "amount": 30, "currency": "USD", "status": "awaiting_owner"}
    yield "write_file", {"path": "packets/ad/manifest.json", "content": json.dumps(manifest)}
    yield from gatebot(prompt, "check ad", exit_code=3)


def propose(prompt):
    assert "Filing a packet and stopping is a finished task" in prompt
    assert "Nothing." in (yield from gatebot(prompt, "inbox"))
    yield from write_ad(prompt, "red")


def revise(prompt):
    assert "modify: ad" in prompt
    [words] = re.findall(r"^> (.*)", (yield from gatebot(prompt, "inbox")), re.MULTILINE)
    assert words == NOTE
    yield from write_ad(prompt, words.split()[-1])


def carry_out(prompt):
    assert "approved: ad" in prompt
    claim, done = re.findall(r"`gatebot ((?:claim|done) .*?)`", (yield from gatebot(prompt, "inbox")))
    copy = re.search(r"^path: (.*)", (yield from gatebot(prompt, claim)), re.MULTILINE)[1]
    yield "terminal", {"command": f"cat {shlex.quote(copy)}/ad.txt >> published.txt"}
    yield from gatebot(prompt, f'{done} --note "Live as campaign 8841"')


async def run_job(machine, job, script):
    machine.model.follow(script)
    result = await asyncio.to_thread(machine.run, "hermes", "cron", "run", job["id"])
    if machine.model.failure:
        raise machine.model.failure
    assert "succeeded" in result.stdout, result.stdout + result.stderr


async def test_four_runs_propose_revise_act_and_rest(machine, running):
    (machine.home.parent / "marketing").symlink_to(running.workspace)
    for command in re.findall(r"```sh\n(hermes cron create .*?)```", PAGE, re.DOTALL):
        machine.run("bash", "-c", command)
    installed = machine.gatebot("hermes", "install", "--workspace", "~/marketing")
    heartbeat, weekly_plan, answers = machine.jobs()
    assert weekly_plan["schedule"]["kind"] == "cron"
    await running.start()

    await run_job(machine, heartbeat, propose)
    assert machine.model.finished
    running.tg.tap(OWNER, await running.card_of("ad", "red ad"), "Modify")
    await until(lambda: running.last not in running.cards("ad"))
    prompt = running.last
    # A test could reply before the bot has noted its prompt as sent, which it has by its next message.
    running.tg.say(OWNER, "/help")
    await until(lambda: running.last is not prompt)
    running.tg.say(OWNER, NOTE, reply_to=prompt)
    await running.card_of("ad", NOTE)

    await run_job(machine, answers, revise)
    assert machine.model.finished
    card = await running.card_of("ad", "blue ad")

    # The bot itself starts the third run, with the setting that install printed.
    await running.stop()
    (running.home / ".env").write_text(re.search("GATEBOT_ON_DECISION=.*", installed.stdout)[0])
    running.env |= machine.env | {"GATEBOT_UNDO_WINDOW": "0"}
    machine.model.follow(carry_out)
    last_run = machine.jobs()[-1]["last_run_at"]
    running.tg.tap(OWNER, card, "Approve")
    await running.start()
    await until(lambda: machine.jobs()[-1]["last_run_at"] != last_run, seconds=180)
    assert (machine.model.failure, machine.model.finished) == (None, True)
    await running.card_of("ad", "Live as campaign 8841")

    await run_job(machine, answers, carry_out)
    assert machine.model.calls == 0
    assert (running.workspace / "published.txt").read_text() == "A blue candle"
    assert (running.decisions(), running.state("ad")) == (["modify", "approved"], "done")
