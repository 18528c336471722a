"""A systemd user unit that keeps the bot running."""

import json
import os
import pwd
import shlex
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_config_path

from gatebot.core.errors import GateError
from gatebot.settings import environment_without_settings
from gatebot.store.home import writing_in

_UNIT = """\
# Written by `gatebot service install`, which replaces it. Make your own changes with `systemctl --user edit`.
[Unit]
Description=gatebot, a Telegram approval gate
# Never give up: a disk or a network that is missing now may be back in a minute.
StartLimitIntervalSec=0

[Service]
ExecStart={command}
{environment}
Restart=always
# Telegram drops a tap that nobody fetches in 150 s.
RestartSec=5
TimeoutStopSec=30
# The bot is asked first, and ends its own actions.
KillMode=mixed

[Install]
WantedBy=default.target
"""


@dataclass(frozen=True)
class UserService:
    name: str
    home: Path

    @property
    def path(self) -> Path:
        return user_config_path("systemd") / "user" / f"{self.name}.service"

    def unit(self, workspace: Path, env_file: Path | None) -> str:
        # -P, so that nothing is imported from the working folder.
        arguments = ["-P", "-m", "gatebot", "run", *(["--env-file", str(env_file)] if env_file else [])]
        command = [sys.executable, *(argument.replace("$", "$$") for argument in arguments)]
        environment = {
            "GATEBOT_HOME": self.home,
            "GATEBOT_WORKSPACE": workspace,
            # systemd's own PATH lacks ~/.local/bin, where an action or the agent's command may be.
            "PATH": os.pathsep.join(filter(os.path.isabs, os.get_exec_path())),
            "PYTHONUNBUFFERED": 1,
        }
        for name in ("SSL_CERT_FILE", "SSL_CERT_DIR"):
            if os.environ.get(name):
                environment[name] = os.path.abspath(os.environ[name])
        return _UNIT.format(
            command=" ".join(map(_quoted, command)),
            environment="\n".join(_variable(name, value) for name, value in environment.items()),
        )

    def log_command(self) -> str:
        command = f"journalctl --user -u {self.name} -f"
        if user := _user_behind_sudo():
            return f"sudo -iu {user} {command}"
        return command

    def restart_command(self) -> str:
        if user := _user_behind_sudo():
            # `sudo -iu` opens no session, so a plain `systemctl --user` finds no bus there.
            return f"sudo systemctl --user --machine {user}@ restart {self.name}"
        return f"systemctl --user restart {self.name}"

    def check(self) -> None:
        if not shutil.which("systemctl"):
            raise GateError(
                "This machine has no systemd. Use Docker, or have another supervisor run the bot."
            )
        if self.path.exists() and _variable("GATEBOT_HOME", self.home) not in self.path.read_text("utf-8"):
            raise GateError(
                f"{self.path} was not written for {self.home}, so it is left alone. "
                "Choose another --name, or set GATEBOT_HOME to that service's."
            )

    def is_active(self) -> bool:
        return _run("systemctl", "--user", "is-active", self.path.name).returncode == 0

    def install(self, unit: str) -> None:
        with writing_in(self.path.parent):
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self.path.write_text(unit, "utf-8")
        _systemctl("daemon-reload")
        _systemctl("enable", self.path.name)
        _systemctl("restart", self.path.name)

    def uninstall(self) -> None:
        _systemctl("disable", "--now", self.path.name)
        self.path.unlink()
        _systemctl("daemon-reload")


def linger() -> bool:
    """Lets the user's services outlive a logout and start at boot. Returns whether they now do."""
    if not shutil.which("loginctl"):
        return False
    user = str(os.getuid())
    if _run("loginctl", "show-user", user, "--property=Linger").stdout.strip() == "Linger=yes":
        return True
    return _run("loginctl", "enable-linger", user).returncode == 0


def _user_behind_sudo() -> str | None:
    """The bot's user, if the person at the keyboard is another and will type in a shell of their own."""
    person = os.environ.get("SUDO_USER")
    if not person:
        return None
    user = pwd.getpwuid(os.getuid()).pw_name
    return None if user == person else user


def _systemctl(*arguments: str) -> None:
    result = _run("systemctl", "--user", *arguments)
    if result.returncode:
        raise GateError(
            f"`{shlex.join(result.args)}` failed: {result.stderr.strip()}\n"
            f"If this user has no systemd session, run `sudo loginctl enable-linger {os.getuid()}` "
            "and try again."
        )


def _run(*command: str) -> subprocess.CompletedProcess[str]:
    # Under `sudo -u` nothing sets this, and systemctl would not find the user's manager.
    environment = {"XDG_RUNTIME_DIR": f"/run/user/{os.getuid()}"} | environment_without_settings()
    return subprocess.run(command, capture_output=True, text=True, env=environment, check=False)


def _variable(name: str, value: object) -> str:
    return f"Environment={_quoted(f'{name}={value}')}"


def _quoted(text: str) -> str:
    """systemd reads JSON's escapes, and gives % a meaning of its own."""
    return json.dumps(text, ensure_ascii=False).replace("%", "%%")
