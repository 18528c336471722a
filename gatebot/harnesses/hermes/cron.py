"""Changing Hermes's jobs through its own command, which holds the lock on them."""

import os
import shutil
import subprocess
from collections.abc import Callable

from gatebot.core.errors import GateError
from gatebot.core.text import one_line, tail
from gatebot.harnesses.hermes.home import Hermes
from gatebot.settings import environment_without_settings

_TIMEOUT = 120


def cron_command(hermes: Hermes, *arguments: str) -> list[str]:
    program = shutil.which("hermes")
    if not program:
        raise GateError("There is no `hermes` command on PATH. Install Hermes Agent, or add it to PATH.")
    return [os.path.abspath(program), "--profile", hermes.profile, "cron", *arguments]


def run_cron(hermes: Hermes, command: list[str], took_effect: Callable[[], bool]) -> None:
    """Hermes exits 0 when it fails, so only its saved jobs tell whether the command worked."""
    try:
        output = subprocess.run(
            command,
            env=environment_without_settings() | {"HERMES_HOME": str(hermes.root)},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
            timeout=_TIMEOUT,
        ).stdout
    except subprocess.TimeoutExpired:
        output = f"nothing within {_TIMEOUT} s"
    if not took_effect():
        raise GateError(
            f"Hermes did not save the change to its job. Mend the cause and run this again. "
            f"It said: {one_line(tail(output, 599), 600) or 'nothing'}"
        )
