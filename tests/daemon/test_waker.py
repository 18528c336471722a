"""GATEBOT_ON_DECISION."""

import json
import shlex
import sys

from tests.support.process import until
from tests.support.world import OWNER, TOKEN

WAKE = """
import json, os, pathlib, sys, time
log = pathlib.Path(sys.argv[1])
gate_md = pathlib.Path(os.environ["GATEBOT_WORKSPACE"], "GATE.md").read_text()
with log.open("a") as file:
    print(json.dumps({"argv": sys.argv[2:], "env": dict(os.environ), "gate_md": gate_md}), file=file)
while log.with_name("hold").exists():
    time.sleep(0.01)
"""


def command(scene, then="", *arguments):
    return (sys.executable, "-c", WAKE + then, str(scene.home / "wakes"), *arguments)


def wakes(scene):
    path = scene.home / "wakes"
    return [json.loads(line) for line in path.read_text().split("\n")[:-1]] if path.exists() else []


async def test_the_agent_is_woken_after_the_undo_window_with_no_secret_and_no_shell(world, monkeypatch):
    for name, value in {
        "GATEBOT_TOKEN": TOKEN,
        "BOT_URL": f"x/{TOKEN}/y",
        "MODEL_KEY": "the agent's",
    }.items():
        monkeypatch.setenv(name, value)
    await world.start(on_decision=command(world, "", "$HOME; *"))
    await world.drop("ad")
    await world.tap("ad", "Approve")
    await world.wait(9)
    assert wakes(world) == []

    await world.wait(1)
    await world.start()
    (wake,) = wakes(world)
    assert wake["argv"] == ["$HOME; *"]
    assert "gatebot claim ad" in wake["gate_md"]
    assert wake["env"]["MODEL_KEY"] == "the agent's"
    assert TOKEN not in json.dumps(wake)


async def test_a_failure_is_logged_and_shown(world, caplog):
    await world.start(on_decision=command(world, "sys.exit('no such job')"), undo_window=0)
    await world.drop("ad")
    await world.tap("ad", "Shelve")

    assert "could not wake the agent" in world.last.text
    assert "no such job" in world.last.text
    assert "exited with 1" in caplog.text


async def test_a_command_that_cannot_start_is_shown(world):
    await world.start(on_decision=("no-such-program",), undo_window=0)
    await world.drop("ad")
    await world.tap("ad", "Shelve")
    assert "could not start" in world.last.text


async def test_answers_during_a_run_bring_one_more_and_never_two_at_once(running):
    running.env |= {"GATEBOT_ON_DECISION": shlex.join(command(running)), "GATEBOT_UNDO_WINDOW": "0"}
    (running.home / "hold").touch()
    await running.start()
    for name in ("one", "two", "three"):
        running.write(name)
        running.tg.tap(OWNER, await running.card_of(name), "Approve")
        await running.card_of(name, "Approved")
        await until(lambda: wakes(running))
    assert len(wakes(running)) == 1

    (running.home / "hold").unlink()
    await until(lambda: len(wakes(running)) > 1)
    await running.stop()
    assert ["gatebot claim three" in wake["gate_md"] for wake in wakes(running)] == [False, True]
