"""The check that git leaves the bot's generated files alone."""

import shlex
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

from gatebot.core.decision import DECISIONS
from gatebot.ops.doctor.finding import Finding, warn
from gatebot.settings import environment_without_settings
from gatebot.workspace.layout import GATE_MD

_NOT_IGNORED = 1


def check_git(workspace: Path) -> Iterator[Finding]:
    """A checkout or a stash would put back an older version, which an agent might read."""
    if not shutil.which("git"):
        return
    if names := [name for name in (DECISIONS, GATE_MD) if not _is_left_alone(workspace, name)]:
        yield warn(
            "Git",
            f"It must ignore {' or '.join(names)}, which the bot writes. Add them to .gitignore, and run: "
            f"git -C {shlex.quote(str(workspace))} rm --cached --ignore-unmatch {' '.join(names)}",
        )


def _is_left_alone(workspace: Path, name: str) -> bool:
    # The repository's settings are the agent's, and fsmonitor is the one that would name a program to run.
    command = ["git", "-c", "core.fsmonitor=false", "-C", str(workspace), "check-ignore", "--quiet", name]
    result = subprocess.run(command, capture_output=True, env=environment_without_settings(), check=False)
    return result.returncode != _NOT_IGNORED
