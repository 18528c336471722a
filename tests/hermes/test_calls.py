"""The plugin in the real Hermes, beside a real bot."""

import asyncio
import json
import shlex
import subprocess
import sys

import pytest

from gatebot.core.call import Call
from tests.hermes.jobs import run_job
from tests.support.process import until
from tests.support.world import OWNER, labels

pytestmark = pytest.mark.hermes

WIPE = "rm -rf junk && echo wiped >> log"
DEPLOY = "touch deployed"
RULES = """
[ask]
commands = ["touch"]
paths = ["*.secret"]

[refuse]
commands = ["git push --force"]
"""
WAITING = "has not answered yet"
REASON = "Not before the audit"


def terminal(command, **more):
    return "terminal", {"command": command, **more}


def write(path):
    return "write_file", {"path": path, "content": "text"}


def refused(call, words):
    result = yield call
    assert words in (result.get("error") or ""), result


def ran(call):
    result = yield call
    assert not result.get("error"), result
    assert not result.get("exit_code"), result
    return result


class Story:
    """A project that is not the workspace, and one job that works in it."""

    def __init__(self, machine, bot, fire):
        self.machine, self.bot, self.fire = machine, bot, fire
        self.loop = asyncio.get_running_loop()
        self.project = (machine.home.parent / "project").resolve()
        self.plugin = machine.home / "plugins" / "gatebot-calls"
        for folder in ("junk", "other/junk"):
            (self.project / folder).mkdir(parents=True)
        bot.env["GATEBOT_UNDO_WINDOW"] = "0"
        (bot.workspace / "calls.toml").write_text(RULES)
        self.configure(approvals={"cron_mode": "deny", "deny": ["touch banned*"]})
        machine.run("hermes", "cron", "create", "every 1h", "Work.", f"--workdir={self.project}")
        [self.job] = machine.jobs()

    def configure(self, **settings):
        config = self.machine.home / "config.yaml"
        config.write_text(json.dumps(json.loads(config.read_text()) | settings))

    def install(self, wait):
        done = self.machine.gatebot(
            "hook", "install", "hermes", f"--workspace={self.bot.workspace}", f"--wait={wait}"
        )
        assert done.returncode == 0, done.stderr

    async def run(self, script):
        await run_job(self.machine, self.fire, self.job, script)
        assert self.machine.model.finished

    def id_of(self, call):
        return Call("hermes", *call, str(self.project)).id

    def filed(self):
        return {folder.name for folder in self.bot.workspace.glob("packets/call-*")}

    def meanwhile(self, coroutine):
        """For a script, which runs in the model's thread."""
        return asyncio.run_coroutine_threadsafe(coroutine, self.loop)

    async def tap(self, packet_id, label):
        await until(lambda: any(label in " ".join(labels(card)) for card in self.bot.cards(packet_id)[-1:]))
        self.bot.tg.tap(OWNER, self.bot.cards(packet_id)[-1], label)

    async def approve(self, packet_id):
        await self.tap(packet_id, "Approve")
        await self.bot.card_of(packet_id, "Approved")

    async def shelve(self, packet_id):
        await self.tap(packet_id, "Shelve")
        card = await self.bot.card_of(packet_id, "Shelved")
        self.bot.tg.say(OWNER, REASON, reply_to=card)
        await self.bot.card_of(packet_id, REASON)


@pytest.mark.parametrize("fire", ["cron_run", "gateway_run"])
async def test_an_answer_releases_exactly_that_call_once(machine, running, fire):
    story = Story(machine, running, fire)
    project = story.project
    wipe, deploy, secret, now = terminal(WIPE), terminal(DEPLOY), write("a.secret"), terminal("touch now")
    story.install(wait=0)
    await running.start()

    def first(_):
        assert (yield from ran(terminal("echo hello")))["output"] == "hello"
        yield from ran(write("notes.txt"))
        yield from refused(terminal("git push --force"), "rules refuse")
        yield from refused(terminal("touch banned"), "forbids this outright")
        assert story.filed() == set()
        for call in (wipe, terminal(WIPE, workdir=None), wipe, deploy, secret):
            yield from refused(call, WAITING)

    await story.run(first)
    assert story.filed() == {story.id_of(call) for call in (wipe, deploy, secret)}
    await story.approve(story.id_of(wipe))
    await story.approve(story.id_of(secret))
    await story.shelve(story.id_of(deploy))
    assert len(running.cards(story.id_of(wipe))) == 1
    assert {path.name for path in project.iterdir()} == {"junk", "other", "notes.txt"}

    def second(_):
        yield from refused(terminal(WIPE.replace("junk", "other")), WAITING)
        yield from refused(terminal(WIPE, workdir=str(project / "other")), WAITING)
        yield from ran(terminal("cd other"))
        yield from refused(wipe, WAITING)
        yield from ran(terminal("cd .."))
        yield from ran(wipe)
        yield from refused(wipe, WAITING)
        yield from refused(deploy, f"> {REASON}")
        results = yield [secret, write("more.txt")]
        assert [result.get("error") for result in results] == [None, None]
        story.meanwhile(running.card_of(story.id_of(secret), "Done")).result()
        yield from refused(secret, WAITING)

    await story.run(second)
    assert {path.name for path in project.iterdir()} == {"other", "notes.txt", "more.txt", "a.secret", "log"}
    assert (project / "log").read_text() == "wiped\n"
    assert [path.name for path in (project / "other").iterdir()] == ["junk"]

    def third(_):
        tapped = story.meanwhile(story.tap(story.id_of(now), "Approve"))
        yield from ran(now)
        tapped.result()
        story.meanwhile(running.stop()).result()
        yield from refused(terminal("touch stopped"), "The bot is not running")
        yield from ran(terminal("echo hello"))
        (running.workspace / "calls.toml").write_text("[ask]\ncomands = []")
        yield from refused(terminal("touch mistaken"), "comands")
        python.write_text("#!/bin/sh\nexit 1\n")
        yield from refused(terminal("touch crashed"), "has a fault")
        python.write_text("#!/bin/sh\necho nonsense\n")
        yield from refused(terminal("touch garbled"), "has a fault")

    # A stand-in for gatebot's Python, which can be broken while Hermes runs.
    story.install(wait=60)
    python, seen = machine.bin / "gatebot-python", machine.bin / "environment"
    python.write_text(f'#!/bin/sh\nenv > {seen}\nexec {sys.executable} "$@"\n')
    python.chmod(0o755)
    settings = story.plugin / "settings.json"
    settings.write_text(settings.read_text().replace(sys.executable, str(python)))
    machine.env |= {"GATEBOT_TOKEN": "1:dummy-token"}
    before = set(project.iterdir())
    await story.run(third)
    assert set(project.iterdir()) - before == {project / "now"}
    assert "HOME=" in seen.read_text()
    assert "dummy-token" not in seen.read_text()


async def test_other_ways_to_a_command_or_a_file_are_gated_too(machine, running):
    story = Story(machine, running, "cron_run")
    story.install(wait=0)
    await running.start()
    options = f"exec --workspace={running.workspace}"
    gatebot = f"{sys.executable} -I -m gatebot {options}"
    for name in ("banned", "allowed"):
        subprocess.run([*shlex.split(gatebot), "--", "touch", name], cwd=story.project, capture_output=True)
    banned, allowed = (
        Call("exec", "exec", {"argv": ["touch", name]}, str(story.project)).id
        for name in ("banned", "allowed")
    )
    await story.approve(banned)
    await story.approve(allowed)
    (story.project / "plain").write_text("text")
    move = "*** Begin Patch\n*** Move File: plain -> b.secret\n*** End Patch"

    def script(_):
        yield from refused(terminal(f"{gatebot} --id {banned}"), "forbids this outright")
        yield from refused(terminal(f'ID={banned}; {gatebot} --id "$ID"'), "forbids this outright")
        yield from refused(terminal(f"{gatebot} -- touch banned-too"), "forbids this outright")
        assert story.filed() == {banned, allowed}
        yield from ran(terminal(f"{gatebot} --id {allowed}"))
        # No rule names it, but Hermes calls it dangerous.
        yield from refused(terminal("chmod 777 plain"), WAITING)
        yield from refused(("patch", {"mode": "patch", "patch": move}), WAITING)
        yield from refused(("patch", {"path": "b.secret", "old_string": "a", "new_string": "b"}), WAITING)
        yield from refused(write(str(story.plugin / "__init__.py")), WAITING)
        yield from refused(terminal("hermes plugins disable gatebot-calls"), WAITING)

    await story.run(script)
    assert {path.name for path in story.project.iterdir()} == {"junk", "other", "plain", "allowed"}


async def test_a_late_approval_reaches_the_model_and_its_sudo_gets_the_password(machine, running):
    story, password = Story(machine, running, "cron_run"), "dummy-sesame"
    (running.workspace / "calls.toml").write_text('[ask]\ncommands = ["sudo", "tail"]')
    (machine.home / ".env").write_text(f"SUDO_PASSWORD={password}\n")
    sudo = machine.bin / "sudo"
    sudo.write_text(f'#!/bin/sh\n[ "$1" = -S ] && read -r it && [ "$it" = {password} ] && shift 3 && "$@"\n')
    sudo.chmod(0o755)
    # A login shell may set PATH anew.
    (machine.home.parent / ".profile").write_text(f"PATH={machine.bin}:$PATH\n")
    # Hermes calls the first dangerous, and would refuse it in a cron job.
    wipe, hang = terminal("sudo rm -rf junk && sudo mkdir made"), terminal("tail -f /dev/null")
    story.install(wait=0)
    await running.start()

    def first(prompt):
        assert "has now approved" not in prompt
        assert (yield from ran(terminal("command -v sudo")))["output"] == str(sudo)
        yield from refused(wipe, WAITING)
        yield from refused(hang, WAITING)

    await story.run(first)
    await story.approve(story.id_of(wipe))
    await story.approve(story.id_of(hang))

    def second(prompt):
        assert "sudo rm -rf junk" in prompt.partition("has now approved")[2]
        yield from ran(wipe)
        story.meanwhile(running.card_of(story.id_of(wipe), "Done")).result()
        yield from refused(wipe, WAITING)
        assert (yield terminal("tail -f /dev/null", timeout=5))["exit_code"] == 124

    await story.run(second)
    assert {path.name for path in story.project.iterdir()} == {"other", "made"}
    await until(lambda: running.state(story.id_of(hang)) == "unconfirmed")
    assert not any(password in message.text for message in running.messages)
    files = [path for path in running.workspace.rglob("*") if path.is_file()]
    assert not any(password.encode() in path.read_bytes() for path in files)
