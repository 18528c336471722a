"""What keeps Hermes's gateway from firing a job, or the job from reaching its workspace."""

import json
import stat
from collections.abc import Iterator
from pathlib import Path

from gatebot.harnesses.hermes.home import DEFAULT_PROFILE, Hermes
from gatebot.workspace.layout import PACKETS, PRIVATE


def gateway_problems(hermes: Hermes, workspace: Path) -> Iterator[str]:
    """Each is a cause and its fix."""
    for paused in dict.fromkeys((hermes, hermes.default)):
        if (paused.home / "ESTOP").exists():
            yield f"`hermes pause` has stopped every job. Run: {paused.program} resume"
    if not hermes.gateway_is_running:
        yield _how_to_start(hermes)
    elif problem := _missing_group(hermes, workspace):
        yield problem


def _how_to_start(hermes: Hermes) -> str:
    advice = f"Hermes's gateway is not running, so no job fires. Run: {hermes.program} gateway install"
    if hermes.profile == DEFAULT_PROFILE:
        return advice
    return (
        f"{advice} (a Hermes with one gateway for all profiles refuses that; "
        f"then run: {hermes.default.program} gateway install)"
    )


def _missing_group(hermes: Hermes, workspace: Path) -> str:
    """A user service has the groups that the user's manager started with, whatever `usermod` did since."""
    ids = _gateway_ids(hermes.home) or _gateway_ids(hermes.root)
    if ids is None:
        return ""
    user, groups = ids
    for folder in filter(Path.is_dir, (workspace, workspace / PACKETS, workspace / PRIVATE)):
        info = folder.stat()
        if user not in (0, info.st_uid) and info.st_gid not in groups and not info.st_mode & stat.S_IWOTH:
            return (
                f"Hermes's gateway runs without the group of {folder} ({info.st_gid}), so its jobs cannot "
                f"work there. Add its user to the group, then run: sudo systemctl restart user@{user}.service"
            )
    return ""


def _gateway_ids(home: Path) -> tuple[int, set[int]] | None:
    """The running gateway's user and groups, where the system tells them."""
    try:
        pid = int(json.loads((home / "gateway.pid").read_bytes())["pid"])
        lines = Path(f"/proc/{pid}/status").read_text(errors="replace").splitlines()
        status = {name: value.split() for name, _, value in (line.partition(":") for line in lines)}
        return int(status["Uid"][1]), set(map(int, status["Gid"] + status["Groups"]))
    except (OSError, ValueError, LookupError, TypeError):
        return None
