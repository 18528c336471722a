"""Two calls with different effects never share an approval, and a plain retry finds its own."""

import asyncio
import os
import random
import subprocess

import pytest

from gatebot.client.covering import command_call, fact, tool_call
from gatebot.client.hook import Ruling, ToolCall, before_call
from gatebot.core.call import Call
from gatebot.core.times import DAY
from tests.calls.test_calls import PUSH, approved, attempt, finish
from tests.owner.moves import choose
from tests.support.process import until
from tests.support.world import labels


@pytest.fixture
def repository(tmp_path):
    folder = tmp_path / "shop"
    folder.mkdir()

    def git(*words):
        who = ("-c", "user.name=Agent", "-c", "user.email=agent@example.com")
        subprocess.run(["git", *who, *words], cwd=folder, check=True, capture_output=True)

    git("init", "-b", "main")
    git("remote", "add", "origin", "https://ann:hunter2hunter2@example.com/shop.git")
    git.folder, git.commit = str(folder), lambda subject: git("commit", "--allow-empty", "-m", subject)
    git.commit("Add the cart")
    return git


def shell(command, folder, **more):
    call = Call("claude", "Bash", {"command": command, **more}, folder, may_go_unreported=True)
    return tool_call(call, command)


async def for_a_while(world, call, span="1 day"):
    await attempt(world, call)
    await world.tap(call.id, "for a while")
    await choose(world, span)
    await world.wait(60)


def test_what_is_covered_tells_calls_apart_and_nothing_else_does(tmp_path, monkeypatch):
    dice, seen = random.Random(0), {}
    for name in "ab":
        (tmp_path / name).mkdir()
    for _ in range(300):
        effect = tuple(dice.choice("ab") for _ in range(6))
        word, folder, line, target, profile, piped = effect
        (tmp_path / folder / "go.sh").write_text(f"echo {line} $TARGET $GITHUB_RUN_ID $PWD $MY_TOKEN")
        passing = {name: str(dice.random()) for name in ("GITHUB_RUN_ID", "PWD", "MY_TOKEN", "UNREAD")}
        for name, value in (passing | {"TARGET": target, "AWS_PROFILE": profile}).items():
            monkeypatch.setenv(name, value)
        call = command_call(["sh", "go.sh", word], [], str(tmp_path / folder), piped == "a")
        assert Call.parse(call.as_field()) == call
        assert seen.setdefault(effect, (call.id, call.covers)) == (call.id, call.covers)
    assert len(set(seen.values())) == len(seen) > 60


@pytest.mark.parametrize(
    "argv", [["./run"], ["python3", "-u", "run"], ["env", "A=1", "./run"], ["sh", "-c", "cd . && ./run now"]]
)
def test_a_script_is_found_however_it_is_started(tmp_path, argv):
    (tmp_path / "run").write_text("echo 1")
    os.chmod(tmp_path / "run", 0o644 if "python3" in argv else 0o755)
    assert [path for path, _ in command_call(argv, [], str(tmp_path), False).scripts] == [f"{tmp_path}/run"]


def test_a_harnesss_own_limits_and_labels_are_no_part_of_a_call():
    plain = shell("make release", "/srv")
    wordy = shell("make release", "/srv", description="Ship", timeout=5, run_in_background=False)
    assert (wordy.id, wordy.covers, wordy.description) == (plain.id, plain.covers, "Ship")
    assert shell("make release", "/srv", run_in_background=True).id != plain.id


@pytest.mark.parametrize(
    ("command", "branch"),
    [
        ("git push", "main"),
        ("git push -u origin HEAD", "main"),
        ("cd .. && git -C shop push origin +main:live", "live"),
        ("git push --all", "all of refs/heads"),
    ],
)
def test_a_push_covers_its_remote_its_branch_and_its_commits(repository, command, branch):
    before = shell(command, repository.folder)
    [push] = before.pushes
    assert (push.remote, push.branch) == ("https://ann:[secret]@example.com/shop.git", branch)
    repository.commit("Raise prices")
    after = shell(command, repository.folder)
    assert (after.id == before.id, after.covers == before.covers) == (True, False)


async def test_other_commits_replace_the_card_and_a_refusal_still_holds(world, repository):
    def push():
        return shell("git push", repository.folder, description="Share the cart")

    await approved(world, push())
    first = world.card(push().id)
    repository("switch", "-c", "prices")
    repository.commit("Raise prices")
    assert await attempt(world, push()) == "waiting"
    card = world.card(push().id)
    assert first.buttons == []
    assert all(words in card.text for words in ("prices → https:", "Raise prices", "Share the cart"))

    await world.tap(card, "Shelve")
    repository.commit("Raise them again")
    assert await attempt(world, push()) == "shelved"


async def test_a_standing_approval_covers_descendants_on_that_branch(world, repository):
    def push():
        return shell("git push origin main", repository.folder)

    await for_a_while(world, push())
    await finish(world, await attempt(world, push()))
    repository.commit("Raise prices")
    await finish(world, await attempt(world, push()))
    repository("commit", "--amend", "--allow-empty", "-m", "Rewrite history")
    assert await attempt(world, push()) == "waiting"


async def test_a_nightly_job_is_counted_on_one_card_whose_undo_ends_it(world, tmp_path):
    (tmp_path / "data.bin").write_bytes(bytes(range(256)) * 100)
    job = command_call(["backup"], [str(tmp_path / "data.bin")], str(tmp_path), False)
    await for_a_while(world, job, "30 days")
    for _ in range(4):
        await finish(world, await attempt(world, job))
        await world.live_through(DAY, every=DAY)
    [card] = world.cards(job.id)
    assert ("Allowed 4 times" in card.text, world.tg.files.uploads) == (True, 1)
    assert not list(world.workspace.rglob("data.bin"))

    await world.tap(card, "Undo")
    assert card.buttons == []
    assert await attempt(world, job) == "waiting"


async def test_a_standing_approval_holds_for_overlapping_calls_and_after_a_pause(world):
    job = Call("exec", "exec", {"argv": ["sync"]}, "/srv")
    await for_a_while(world, job)
    claims = [await attempt(world, job) for _ in range(7)]
    assert len({claim.approval for claim in claims}) == 7
    sent = len(world.messages)
    for claim in claims:
        await finish(world, claim)
    assert len(world.messages) == sent

    await world.say("/pause")
    assert await attempt(world, job) == "waiting"
    await world.say("/resume")
    await choose(world, "Resume")
    await finish(world, await attempt(world, job))
    await world.say("/history")
    assert "unconfirmed" not in world.last.text


async def test_with_no_word_from_the_harness_the_next_try_asks_at_once_and_says_so(world):
    await approved(world)
    await attempt(world)
    assert "no word yet on whether it ran" in world.card(PUSH.id).text
    assert await attempt(world) == "waiting"
    assert "never heard whether it ran" in world.card(PUSH.id).text
    assert labels(world.card(PUSH.id))[0] == "✅ Approve"


async def test_a_call_that_will_report_is_not_run_twice_at_once(world):
    job = Call("exec", "exec", {"argv": ["sync"]}, "/srv")
    await approved(world, job)
    await attempt(world, job)
    assert await attempt(world, job) == "claimed"


async def test_a_coding_agents_day_gives_three_cards(bot, repository):
    async def run(command):
        made = ToolCall("claude", command, "Bash", {"command": command}, repository.folder, command)
        return (await asyncio.to_thread(before_call, bot.workspace, made, 0)).ruling

    await until((bot.workspace / ".gatebot/state.json").exists)
    for command in (
        "sed -i s/a/b/ cart.py",
        "pytest -q",
        "rm -rf /tmp/try-1 node_modules",
        "git commit -am x",
    ):
        assert await run(command) is Ruling.NO_OPINION
    asked = ["git push", "git push origin main", "git reset --hard HEAD~1"]
    for command in asked:
        assert await run(f"pytest -q && {command}") is Ruling.REFUSE
    await until(lambda: len(bot.messages) == 3)
    assert [card.text.split("\n")[1] for card in bot.messages] == asked
    assert "Add the cart" in bot.messages[0].text


@pytest.mark.parametrize(
    ("name", "value", "shown"),
    [
        ("CURL_OPTS", "-u bob:zzq7pw", "-u bob:[secret]"),
        ("SLACK_HOOK", "https://example.com/abc", "[secret]"),
        ("API_KEY", "abc", "[secret]"),
        ("BUCKET_KEY", "prod/b", "prod/b"),
        ("token_symbol", "ETH", "ETH"),
    ],
)
def test_a_value_is_masked_by_its_name_or_its_content(name, value, shown):
    assert fact(name, value) == (name, shown)


def test_a_module_that_python_runs_is_a_script(tmp_path):
    (tmp_path / "pay.py").write_text("print(1)")
    assert command_call(["python", "-m", "pay"], [], str(tmp_path), False).scripts
