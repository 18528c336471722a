"""Actions: run by the bot, once, on what was approved."""

import json
import signal
import sys
from pathlib import Path

import pytest

from tests.support.process import until
from tests.support.world import OWNER, TOKEN, labels

SECRET = "shop-key/9f8e7d"
RECORD = """
import json, os, pathlib, sys
files = {path.name: path.read_text() for path in pathlib.Path().iterdir()}
with open(os.environ["RUNS"], "a") as runs:
    print(json.dumps({"argv": sys.argv[1:], "env": dict(os.environ), "files": files}), file=runs)
"""
SPAWN_AND_HANG = """
import subprocess, time
pathlib.Path(os.environ["RUNS"] + ".pid").write_text(str(subprocess.Popen(["sleep", "600"]).pid))
time.sleep(600)
"""
PUBLISH = {"action": "publish", "params": {"channel": "blog"}}


def offer(scene, then="", arguments=("--channel", "{channel}"), timeout="1m"):
    script = scene.home / "publish.py"
    script.write_text(RECORD + then)
    (scene.home / "actions.toml").write_text(f"""
        [actions.publish]
        command = {json.dumps([sys.executable, str(script), *arguments])}
        params = {{ channel = {{ choices = ["blog", "x"] }} }}
        env = {{ SHOP_KEY = "{SECRET}", RUNS = "{scene.home / "runs.jsonl"}" }}
        timeout = "{timeout}"
    """)


def runs(scene):
    path = scene.home / "runs.jsonl"
    return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().split()[2] != "Z"
    except OSError:
        return False


async def approve(world, **fields):
    await world.start()
    await world.drop("post", files={"post.md": "Trim the wick"}, **PUBLISH | fields)
    await world.tap("post", "✅")


async def test_an_action_runs_once_after_the_undo_window(world, monkeypatch):
    monkeypatch.setenv("GATEBOT_TOKEN", TOKEN)
    monkeypatch.setenv("UNRELATED", "private")
    offer(world, "print('Published')", ("--channel", "{channel}", "{amount}", "{choice}", "{approval_id}"))
    await approve(world, amount="12.5", currency="USD", options=["Short; rm -rf", "Long"])
    assert "publish.py --channel blog 12.50" in world.card("post").text
    assert (await world.claim("post")).state == "claimed"
    await world.wait(9)
    assert runs(world) == []

    await world.wait(1)
    await world.start()
    await world.wait(60)
    (run,) = runs(world)
    approval = world.entries()[0]["id"]
    assert run["argv"] == ["--channel", "blog", "12.50", "Short; rm -rf", approval]
    assert run["files"]["post.md"] == "Trim the wick"
    assert (run["env"]["SHOP_KEY"], run["env"]["GATEBOT_APPROVAL_ID"]) == (SECRET, approval)
    assert not {"GATEBOT_TOKEN", "UNRELATED"} & set(run["env"])
    assert "Published" in world.card("post").text
    assert world.state("post") == "done"
    assert list(world.home.glob("runs/*")) == []


async def test_the_offer_is_in_gate_md_without_its_secrets(world):
    offer(world)
    await world.start()
    assert "params.channel: one of blog, x" in world.gate_md
    assert not any(SECRET in path.read_text() for path in world.workspace.rglob("*") if path.is_file())


async def test_undo_within_the_window_stops_it(world):
    offer(world)
    await approve(world)
    world.now += 9
    world.tg.tap(OWNER, world.card("post"), "Undo")
    await world.wait(5)
    assert runs(world) == []


async def test_it_waits_while_an_undo_could_not_be_heard(world):
    offer(world)
    await approve(world)
    world.faults.fail("getUpdates", "502", times=None)
    await world.wait(60)
    assert runs(world) == []

    world.faults.clear()
    await world.settle()
    assert len(runs(world)) == 1


async def test_it_does_not_start_if_an_undo_may_have_been_dropped(world):
    offer(world)
    await approve(world)
    await world.stop()
    world.tg.tap(OWNER, world.card("post"), "Undo")
    world.now += 200
    await world.start()

    assert runs(world) == []
    assert "Not started" in world.card("post").text


async def test_the_window_counts_from_when_undo_appears(world):
    offer(world)
    world.faults.fail("editMessageText", "429", seconds=60)
    await approve(world)
    await world.wait(60)
    await world.wait(9)
    assert runs(world) == []

    await world.wait(1)
    assert len(runs(world)) == 1


async def test_it_is_bound_to_the_command_that_the_card_showed(world):
    offer(world)
    await approve(world)
    offer(world, arguments=("--everywhere", "{channel}"))
    world.now += 60
    await world.start()

    assert runs(world) == []
    assert world.decisions() == ["approved", "superseded"]
    assert "--everywhere blog" in world.card("post").text


async def test_an_edit_in_the_undo_window_voids_it(world):
    offer(world)
    await approve(world)
    (world.workspace / "packets/post/post.md").write_text("Something else")
    await world.wait(10)
    assert runs(world) == []
    assert world.decisions() == ["approved", "superseded"]


@pytest.mark.parametrize(
    ("fields", "cause"),
    [({"action": "launch"}, 'no action "launch"'), ({"params": {"channel": "-rf"}}, "params.channel")],
)
async def test_a_bad_action_or_param_makes_the_packet_invalid(world, fields, cause):
    offer(world)
    await world.start()
    assert await world.drop("post", **PUBLISH | fields) is None
    assert world.state("post") == "invalid"
    assert cause in world.look("post").error

    world.write("post", **PUBLISH)
    assert world.state("post") == "waiting"


async def test_output_is_bounded_and_has_no_secrets(world):
    offer(
        world, "print('x' * 10**7, os.environ['SHOP_KEY'], 'key=shop-key%2F9f8e7d', 'refused'); sys.exit(3)"
    )
    await approve(world)
    await world.wait(10)

    card = world.card("post")
    assert "exited with 3" in card.text
    assert "[secret] key=[secret] refused" in card.text
    assert not card.silent
    assert (world.workspace / ".gatebot/state.json").stat().st_size < 5000


async def test_a_failed_action_runs_again_only_on_try_again(world):
    offer(world, "sys.exit(1)")
    await approve(world)
    await world.wait(10)
    await world.wait(3600)
    assert len(runs(world)) == 1

    await world.tap("post", "Try again")
    await world.wait(10)
    assert [run["env"]["GATEBOT_APPROVAL_ID"] for run in runs(world)] == [e["id"] for e in world.entries()]


async def test_a_timeout_ends_the_whole_group_and_leaves_it_unconfirmed(world):
    offer(world, SPAWN_AND_HANG, timeout="2s")
    await approve(world)
    await world.wait(10)
    await world.wait(3600)

    await until(lambda: not is_running((world.home / "runs.jsonl.pid").read_text()))
    assert len(runs(world)) == 1
    assert world.state("post") == "unconfirmed"
    assert labels(world.card("post")) == ["✔️ It happened", "🗑 Drop", "🔁 Try again"]


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL])
async def test_answers_flow_while_it_runs_and_a_stop_ends_it_as_unconfirmed(running, how):
    offer(running, SPAWN_AND_HANG)
    running.env["GATEBOT_UNDO_WINDOW"] = "0"
    await running.start()
    running.write("post", **PUBLISH)
    running.tg.tap(OWNER, await running.card_of("post"), "Approve")
    await running.card_of("post", "Running")
    running.write("ad")
    running.tg.tap(OWNER, await running.card_of("ad"), "Approve")
    await running.card_of("ad", "Approved")
    await until((running.home / "runs.jsonl.pid").exists)

    await running.stop(how)
    await running.start()
    await until(lambda: not is_running((running.home / "runs.jsonl.pid").read_text()))
    await running.card_of("post", "Unconfirmed")
    assert len(runs(running)) == 1
