"""Four runs with no memory, on the real Hermes, beside a real bot."""

import asyncio
import json
import re
import shlex
import time
from pathlib import Path

import pytest

from gatebot.ops.doctor.agent import check_agents
from tests.hermes.jobs import run_job
from tests.support.process import until
from tests.support.world import OWNER

pytestmark = pytest.mark.hermes

PAGE = (Path(__file__).parents[2] / "docs/hermes.md").read_text()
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
    assert "Run `gatebot submit <id>`, with no options" in prompt
    assert "ad: waiting" in (yield from gatebot(prompt, "submit ad"))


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
    [claim] = re.findall(r"`gatebot (claim .*?)`", (yield from gatebot(prompt, "inbox")))
    claimed = yield from gatebot(prompt, claim)
    copy = re.search(r"^path: (.*)", claimed, re.MULTILINE)[1]
    done = re.search(r'gatebot (done \S+) --note "what happened"', claimed)[1]
    yield "terminal", {"command": f"cat {shlex.quote(copy)}/ad.txt >> published.txt"}
    yield from gatebot(prompt, f'{done} --note "Live as campaign 8841"')


@pytest.mark.parametrize("fire", ["cron_run", "gateway_run"])
async def test_four_runs_propose_revise_act_and_rest(machine, running, fire):
    running.workspace.chmod(0o750)
    running.env["GATEBOT_UNDO_WINDOW"] = "0"
    (machine.home.parent / "marketing").symlink_to(running.workspace)
    for command in re.findall(r"```sh\n(hermes cron create .*?)```", PAGE, re.DOTALL):
        machine.run("bash", "-c", command)
    installed = machine.gatebot(*shlex.split(re.search(r"```sh\ngatebot (hermes install .*)", PAGE)[1]))
    heartbeat, weekly_plan, answers = machine.jobs()
    assert weekly_plan["schedule"]["kind"] == "cron"
    await running.start()

    await run_job(machine, fire, heartbeat, propose)
    assert machine.model.finished
    # Hermes writes with mode 600, which a bot under another user could not read.
    assert [path.stat().st_mode & 0o040 for path in running.workspace.glob("packets/ad/*")] == [0] * 2
    running.tg.tap(OWNER, await running.card_of("ad", "red ad"), "Modify")
    await until(lambda: running.last not in running.cards("ad"))
    prompt = running.last
    # A test could reply before the bot has noted its prompt as sent, which it has by its next message.
    running.tg.say(OWNER, "/help")
    await until(lambda: running.last is not prompt)
    running.tg.say(OWNER, NOTE, reply_to=prompt)
    await running.card_of("ad", NOTE)

    await run_job(machine, fire, answers, revise)
    assert machine.model.finished
    card = await running.card_of("ad", "blue ad")

    if fire == "gateway_run":
        running.tg.tap(OWNER, card, "Approve")
        await running.card_of("ad", "Approved")
        await run_job(machine, fire, answers, carry_out)
    else:
        # The bot itself starts the third run, with the setting that install printed.
        await running.stop()
        (running.home / ".env").write_text(re.search("GATEBOT_ON_DECISION=.*", installed.stdout)[0])
        running.env |= machine.env
        machine.model.follow(carry_out)
        last_run = machine.job(answers)["last_run_at"]
        running.tg.tap(OWNER, card, "Approve")
        await running.start()
        await until(lambda: machine.job(answers)["last_run_at"] != last_run, seconds=180)
    assert (machine.model.failure, machine.model.finished) == (None, True)
    await running.card_of("ad", "Live as campaign 8841")

    await run_job(machine, fire, answers, carry_out)
    assert machine.model.calls == 0
    assert (running.workspace / "published.txt").read_text() == "A blue candle"
    assert (running.decisions(), running.state("ad")) == (["modify", "approved"], "done")


async def test_the_owner_and_doctor_hear_why_a_job_refuses_to_run(machine, stopped_world):
    world = stopped_world
    # The pre-run script goes by the machine's clock.
    world.now = time.time()
    await world.start()
    await world.drop("ad")
    await world.modify("ad", "Shorter")
    await world.stop()
    machine.gatebot("hermes", "install", "--workspace", world.workspace)
    [job] = machine.jobs()
    config = machine.home / "config.yaml"
    config.write_text(config.read_text().replace('"default": "scripted"', '"default": "dearer"'))
    # Two of the three wakes, without the wait for Hermes.
    for _ in range(2):
        await world.command("wake")
    for status in ("error", "ok"):
        await asyncio.to_thread(machine.cron_run, job)
        assert machine.job(job)["last_status"] == status
    assert machine.model.calls == 0

    [finding] = (found for found in check_agents(world.settings, world.workspace) if "woken" in found.text)
    assert "'scripted' -> 'dearer'" in finding.text
    world.now = max(world.now, time.time())
    await world.start()
    [told] = (message for message in world.messages if "move nothing" in message.text)
    assert "'scripted' -> 'dearer'" in told.text

    assert not (await world.command("wake")).wakeAgent
    machine.gatebot("hermes", "install", "--workspace", world.workspace)
    assert (await world.command("wake")).wakeAgent
