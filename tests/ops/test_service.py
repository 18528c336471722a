"""systemctl and loginctl are stand-ins that note their calls, so no test touches the machine's systemd."""

import json
import os
import pwd
import shlex
import subprocess
import sys

import pytest

from gatebot.settings import read_env_file
from gatebot.store.home import TAP_LIFETIME
from tests.ops.common import need
from tests.ops.user import User
from tests.support.process import until
from tests.support.world import TOKEN

STAND_IN = """#!/bin/sh
echo "${0##*/} $* $GATEBOT_TOKEN" >> "$CALLS"
case "$*" in
    *is-active*) exit 3 ;;
    *"${REFUSE:-nothing}"*) echo "Access denied" >&2; exit 1 ;;
    show-user*) echo "Linger=${LINGER:-no}" ;;
esac
"""


@pytest.fixture(autouse=True)
def calls(tmp_path, monkeypatch):
    (tmp_path / "bin").mkdir()
    for name in ("systemctl", "loginctl"):
        (tmp_path / "bin" / name).write_text(STAND_IN)
        (tmp_path / "bin" / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}:.:{os.environ['PATH']}")
    monkeypatch.setenv("CALLS", str(tmp_path / "calls"))
    (tmp_path / "calls").touch()
    return lambda: [line.strip() for line in (tmp_path / "calls").read_text().splitlines()]


@pytest.fixture
def unit(tmp_path):
    return tmp_path / "user/.config/systemd/user/gatebot.service"


async def test_install_starts_a_service_that_survives_logout_and_restarts_in_time(cli, home, unit, calls):
    assert (await cli("service", "install")).code == 0

    assert calls()[1:] == [
        f"loginctl enable-linger {os.getuid()}",
        "systemctl --user daemon-reload",
        "systemctl --user enable gatebot.service",
        "systemctl --user restart gatebot.service",
    ]
    keys = dict(line.split("=", 1) for line in unit.read_text().splitlines() if "=" in line)
    assert (keys["Restart"], keys["StartLimitIntervalSec"]) == ("always", "0")
    assert int(keys["RestartSec"]) + int(keys["TimeoutStopSec"]) < TAP_LIFETIME / 3
    assert ":.:" not in unit.read_text()


async def test_systemd_accepts_the_unit_and_reads_awkward_paths_as_written(cli, shell, unit, tmp_path):
    analyze = need("systemd-analyze")
    folder = tmp_path / 'Zoë\'s 100%h "$HOME" \\n'
    (folder / "packets").mkdir(parents=True)
    (folder / "my.env").write_text("GATEBOT_DIGEST=off\n")
    shell(workspace=folder, token=TOKEN)
    assert (await cli("service", "install", "--env-file", folder / "my.env")).code == 0

    def verify(log_level):
        environment = {
            "XDG_RUNTIME_DIR": str(tmp_path),
            "HOME": str(tmp_path),
            "SYSTEMD_LOG_LEVEL": log_level,
        }
        command = [analyze, "--user", "verify", unit]
        return subprocess.run(command, env=environment, capture_output=True, text=True, check=True)

    # A key or value that systemd ignores is only a warning.
    assert verify("warning").stderr == ""
    parsed = verify("debug").stdout
    assert f"Environment: GATEBOT_WORKSPACE={folder}\n" in parsed
    assert f"Command Line: {sys.executable} -P -m gatebot run --env-file " in parsed


async def test_settings_from_the_shell_are_saved_and_the_token_stays_out_of_the_unit(
    cli, shell, home, unit, calls
):
    home.env.unlink()
    wake = "sh -c 'echo \"a # b\" \\\\ $X'"
    shell(token=TOKEN, on_decision=wake)

    result = await cli("service", "install")

    assert read_env_file(home.env).items() >= {"token": TOKEN, "on_decision": wake}.items()
    assert home.env.stat().st_mode & 0o777 == 0o600
    assert TOKEN not in f"{unit.read_text()} {result} {calls()}"
    assert (await cli("service", "install")).code == 0


async def test_a_shell_setting_never_replaces_a_saved_one(cli, shell, home, unit):
    shell(token="7:other")
    assert "GATEBOT_TOKEN has one value in your shell" in (await cli("service", "install")).error
    assert read_env_file(home.env) == {"token": TOKEN}
    assert not unit.exists()


async def test_install_before_a_first_run_says_what_to_do(cli, unit):
    assert "Run `gatebot run` once" in (await cli("service", "install")).error
    assert not unit.exists()


async def test_install_refuses_a_workspace_that_the_bot_would(cli, shell, home, unit, tmp_path):
    shell(workspace=tmp_path / "other")
    assert "--move-record" in (await cli("service", "install")).error
    assert not unit.exists()


async def test_the_units_command_starts_the_bot(cli, server, home, tg):
    lines = [line.partition("=") for line in (await cli("service", "install", "--dry-run")).out.splitlines()]
    (command,) = (shlex.split(value) for key, _, value in lines if key == "ExecStart")
    environment = dict(json.loads(value).split("=", 1) for key, _, value in lines if key == "Environment")
    async with User(command, environment | {"GATEBOT_API_URL": server.url}, "/").running():
        await until(lambda: tg.calls["getUpdates"])


async def test_a_dry_run_changes_nothing(cli, home, unit, calls):
    assert "Restart=always" in (await cli("service", "install", "--dry-run")).out
    assert (unit.exists(), calls(), read_env_file(home.env)) == (False, [], {"token": TOKEN})


async def test_another_bots_unit_is_left_alone(cli, shell, home, unit, workspace, tmp_path):
    await cli("service", "install")
    first = unit.read_text()
    shell(home=tmp_path / "second", token="7:other", workspace=workspace)

    assert "--name" in (await cli("service", "install")).error
    assert "left alone" in (await cli("service", "uninstall")).error
    assert (await cli("service", "install", "--name", "shop")).code == 0
    assert unit.read_text() == first
    assert "second" in unit.with_name("shop.service").read_text()


@pytest.mark.parametrize(("lingers", "code"), [("no", 1), ("yes", 0)])
async def test_refused_lingering_is_reported_unless_it_is_already_on(cli, home, monkeypatch, lingers, code):
    monkeypatch.setenv("REFUSE", "enable-linger")
    monkeypatch.setenv("LINGER", lingers)
    result = await cli("service", "install")
    assert (result.code, "sudo loginctl enable-linger" in result.error) == (code, bool(code))


async def test_a_failure_of_systemctl_is_not_reported_as_started(cli, home, monkeypatch):
    monkeypatch.setenv("REFUSE", "restart")
    result = await cli("service", "install")
    assert "Access denied" in result.error
    assert "started" not in result.out


async def test_a_bot_running_by_hand_is_pointed_out(cli, home):
    with home.locked():
        assert "Stop it, and the service takes over" in (await cli("service", "install")).out


async def test_uninstall_stops_the_service_and_keeps_the_record(cli, home, unit, calls):
    await cli("service", "install")
    for _ in range(2):
        assert (await cli("service", "uninstall")).code == 0
    assert "systemctl --user disable --now gatebot.service" in calls()
    assert (unit.exists(), home.database.exists()) == (False, True)


async def test_the_log_and_restart_lines_suit_whoever_typed_the_command(cli, home, monkeypatch):
    user = pwd.getpwuid(os.getuid()).pw_name
    monkeypatch.delenv("SUDO_USER", raising=False)
    own = (await cli("service", "install", "--name", "shop")).out
    assert ": journalctl --user -u shop -f\n" in own
    assert ": systemctl --user restart shop\n" in own

    monkeypatch.setenv("SUDO_USER", f"not-{user}")
    other = (await cli("service", "install", "--name", "shop")).out
    assert f": sudo -iu {user} journalctl --user -u shop -f\n" in other
    assert f": sudo systemctl --user --machine {user}@ restart shop\n" in other
