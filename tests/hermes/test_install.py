import json
import os
import shlex
import sys
import time

import pytest

from gatebot.harnesses.hermes.home import find_hermes, job_name
from gatebot.harnesses.hermes.install import gatebot_command


@pytest.fixture
def workspace(tmp_path):
    path = tmp_path / "Ann's $shop"
    (path / "packets").mkdir(parents=True)
    return path


@pytest.fixture
def hermes(machine, workspace):
    return lambda *arguments: machine.gatebot("hermes", *arguments, "--workspace", workspace)


def stand_in(machine, script):
    (machine.bin / "hermes").unlink()
    (machine.bin / "hermes").write_text(f"#!/bin/sh\n{script}\n")
    (machine.bin / "hermes").chmod(0o755)


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def verbs(result):
    assert result.returncode == 0, result.stderr
    return [line.split()[0] for line in result.stdout.splitlines()[:3]]


@pytest.mark.hermes
def test_install_repeat_change_and_uninstall(machine, hermes, workspace):
    first = hermes("install")
    [job] = machine.jobs()
    assert verbs(first) == ["Wrote", "Wrote", "Created"]
    assert f"cron run {job['id']}" in first.stdout
    assert "gateway is not running" in first.stdout
    assert (job["schedule"]["kind"], job["schedule"]["minutes"]) == ("interval", 15)
    assert (job["workdir"], job["skills"]) == (str(workspace), ["gatebot"])
    script = machine.home / "scripts" / job["script"]
    assert machine.run("bash", script).stdout.endswith('{"wakeAgent": false}\n')
    assert (workspace / ".gatebot/check-ins/agent").exists()

    assert verbs(hermes("install")) == ["Kept", "Kept", "Kept"]
    assert machine.jobs() == [job]

    machine.run("hermes", "cron", "edit", job["id"], "--prompt", "My own prompt", "--skill", "marketing")
    machine.run("hermes", "cron", "pause", job["id"])
    changed = hermes("install", "--every", "2h", "--agent", "ads")
    [edited] = machine.jobs()
    assert verbs(changed) == ["Kept", "Updated", "Updated"]
    assert "The job is paused" in changed.stdout
    assert (edited["id"], edited["schedule"]["minutes"]) == (job["id"], 120)
    assert (edited["prompt"], edited["skills"]) == ("My own prompt", ["marketing", "gatebot"])

    before = files(machine.home)
    assert verbs(hermes("uninstall", "--dry-run")) == ["Would"] * 3
    assert files(machine.home) == before
    assert verbs(hermes("uninstall")) == ["Removed"] * 3
    assert machine.jobs() == []
    assert not script.exists()
    assert not (machine.home / "skills/gatebot/SKILL.md").exists()
    assert "has no job" in hermes("uninstall").stdout


@pytest.mark.hermes
def test_a_profile_gets_its_own_jobs_and_keeps_the_skill_while_one_uses_it(machine, hermes, tmp_path):
    profile = machine.home / "profiles" / "ads"
    machine.configure(profile)
    other = tmp_path / "other"
    (other / "packets").mkdir(parents=True)
    assert verbs(hermes("install", "--profile", "Ads")) == ["Wrote", "Wrote", "Created"]
    (machine.home / "active_profile").write_text("ads\n")
    assert verbs(machine.gatebot("hermes", "install", "--workspace", other)) == ["Kept", "Wrote", "Created"]
    assert not (machine.home / "cron/jobs.json").exists()

    assert verbs(hermes("uninstall")) == ["Removed", "Removed", "Kept"]
    assert [job["workdir"] for job in machine.jobs(profile)] == [str(other)]
    assert (profile / "skills/gatebot/SKILL.md").exists()


def test_a_dry_run_changes_nothing(machine, hermes):
    stand_in(machine, 'touch "$HERMES_HOME/ran"')
    before = files(machine.home)
    assert verbs(hermes("install", "--dry-run")) == ["Would"] * 3
    assert files(machine.home) == before


def test_a_job_that_hermes_did_not_save_is_a_failure_whatever_its_exit_code(machine, hermes):
    stand_in(machine, "echo Failed to create job: no room")
    result = hermes("install")
    assert result.returncode == 1
    assert "Failed to create job: no room" in result.stderr
    assert "Created" not in result.stdout


def test_hermes_does_not_inherit_the_bots_token(machine, hermes):
    stand_in(machine, 'env > "$HERMES_HOME/seen"')
    machine.env["GATEBOT_TOKEN"] = "1:secret"
    hermes("install")
    assert "1:secret" not in (machine.home / "seen").read_text()


def test_a_token_in_hermess_own_settings_is_pointed_out_but_not_shown(machine, hermes):
    stand_in(machine, "")
    (machine.home / ".env").write_bytes(b"\xef\xbb\xbfGATEBOT_TOKEN=1:secret\r\n")
    output = hermes("install", "--dry-run").stdout
    assert "Remove GATEBOT_TOKEN" in output
    assert "secret" not in output


@pytest.mark.parametrize(("age", "is_told"), [(30, False), (600, True)])
def test_the_gateway_counts_as_running_while_it_ticks(machine, hermes, age, is_told):
    stand_in(machine, "")
    heartbeat = machine.home / "cron/ticker_heartbeat"
    heartbeat.parent.mkdir()
    heartbeat.touch()
    os.utime(heartbeat, (time.time() - age,) * 2)
    assert ("gateway is not running" in hermes("install", "--dry-run").stdout) == is_told


@pytest.mark.parametrize(
    ("spoil", "arguments", "message"),
    [
        ("rm ../bin/hermes", [], "no `hermes` command"),
        ("mv .hermes elsewhere", [], "hermes setup"),
        ("true", ["--profile", "ads"], "no profile ads"),
        ("true", ["--every", "30s"], "whole minutes"),
        ("mkdir .hermes/cron; echo { > .hermes/cron/jobs.json", [], "jobs.json is damaged"),
        ("mkdir -p .hermes/skills/gatebot; echo mine > .hermes/skills/gatebot/SKILL.md", [], "Move it away"),
    ],
)
def test_a_refusal_names_its_cause_and_changes_nothing(machine, hermes, spoil, arguments, message):
    stand_in(machine, "")
    machine.run("sh", "-c", spoil)
    before = files(machine.home.parent)
    result = hermes("install", *arguments)
    assert result.returncode != 0
    assert message in result.stderr
    assert files(machine.home.parent) == before


def test_a_folder_that_is_no_workspace_is_refused(machine):
    assert "--workspace" in machine.gatebot("hermes", "install").stderr


def test_the_job_is_found_in_the_profile_that_hermes_home_names(tmp_path, workspace, monkeypatch):
    home = tmp_path / "data/profiles/ads"
    (home / "cron").mkdir(parents=True)
    jobs = [{"id": "a", "name": "other"}, {"id": "b", "name": job_name(workspace), "last_status": "error"}]
    (home / "cron/jobs.json").write_text(json.dumps({"jobs": jobs}), encoding="utf-8-sig")
    monkeypatch.setenv("HERMES_HOME", str(home))
    job = find_hermes().job_for(workspace)
    assert (job.id, job.last_status) == ("b", "error")
    assert find_hermes("default").home == tmp_path / "data"


@pytest.mark.hermes
async def test_the_pre_run_script_tidies_and_prints_nothing_of_it(machine, world):
    await world.drop("ad", status="awaiting_owner")
    await world.tap("ad", "Shelve")
    await world.stop()
    machine.gatebot("hermes", "install", "--workspace", world.workspace)
    [script] = (machine.home / "scripts").iterdir()
    output = machine.run("bash", script).stdout
    assert ("shelved" in output, output.splitlines()[-1]) == (False, '{"wakeAgent": false}')
    assert world.look("ad").status == "shelved"
    # Some versions of Hermes block a script that names a binary by its path, or has `python -E`.
    assert not {sys.executable, "-E"} & set(shlex.split(script.read_text(), comments=True))


@pytest.mark.hermes
@pytest.mark.root
@pytest.mark.skipif(os.geteuid() != 0, reason="needs root, to give a file away")
def test_a_bot_in_docker_is_not_told_to_run_a_program_of_the_hosts(hermes, workspace):
    (workspace / ".gatebot").mkdir()
    (workspace / ".gatebot/state.json").touch()
    os.chown(workspace / ".gatebot/state.json", 10001, -1)
    output = hermes("install").stdout
    assert ("cannot start the job" in output, "GATEBOT_ON_DECISION" in output) == (True, False)


def test_the_command_ignores_the_modules_of_hermes_and_of_the_workspace(machine):
    for folder in (machine.bin, machine.home.parent):
        (folder / "argparse.py").write_text("raise SystemExit('the wrong module')")
    assert machine.run("sh", "-c", f"{gatebot_command()} --version").stdout.startswith("gatebot, version")
