"""Checks on who can read and write what."""

import os
import shlex
import shutil
import stat
from collections.abc import Iterator
from pathlib import Path

from gatebot.core.errors import GateError
from gatebot.core.names import same_name
from gatebot.folder import Folder
from gatebot.ops.doctor.finding import Finding, fail, ok, warn
from gatebot.ops.marketing_policy import unenforced_caps_notice
from gatebot.settings import read_env_file
from gatebot.store.home import Home
from gatebot.store.policy import load_policy
from gatebot.store.records import Registration
from gatebot.workspace.layout import PACKETS, PRIVATE, require_packets

_OTHERS = stat.S_IRWXG | stat.S_IRWXO
_SHARED = stat.S_ISGID | stat.S_IRWXG


def check_modes(home: Home, env_file: Path | None) -> Iterator[Finding]:
    private = dict.fromkeys((home.env, home.key, home.database, home.actions), 600)
    if env_file and "token" in read_env_file(env_file):
        private[env_file.resolve()] = 600
    exposed = {
        path: mode
        for path, mode in ({home.root: 700} | private).items()
        if path.exists() and path.stat().st_mode & _OTHERS
    }
    for path, mode in exposed.items():
        # Behind a closed HOME, a file's own mode is only a second line of defence.
        level = warn if path.parent == home.root and home.root not in exposed else fail
        yield level("Modes", f"{path} is not private. Run: chmod {mode} {shlex.quote(str(path))}")
    if home.root.exists() and not exposed:
        yield ok("Modes", f"{home.root} is private.")


def check_first_workspace(given: Path | None, recorded: str) -> Iterator[Finding]:
    if given and recorded and given != Path(recorded):
        yield fail(
            "Workspace",
            f"The record's first workspace is {recorded}, not {given}. Change GATEBOT_WORKSPACE, and use "
            "`gatebot workspace add` to serve both; or use `gatebot run` with --move-record or --new-record.",
        )


def check_workspace(home: Home, workspace: Path, env_file: Path | None) -> Iterator[Finding]:
    problems = list(_workspace_problems(home, workspace))
    if env_file and env_file.resolve().is_relative_to(workspace) and "token" in read_env_file(env_file):
        problems.append(
            warn("Workspace", f"{env_file} holds the token and is within the agent's reach. Use {home.env}.")
        )
    yield from problems or [ok("Workspace", f"{workspace} is ready.")]


def _workspace_problems(home: Home, workspace: Path) -> Iterator[Finding]:
    quoted = shlex.quote(str(workspace))
    if home.root.is_relative_to(workspace):
        yield fail("Workspace", f"{home.root} is inside {workspace}. Set GATEBOT_HOME to a folder outside.")
    try:
        require_packets(Folder(workspace))
    except (GateError, OSError):
        yield fail("Workspace", f"There is no readable folder {workspace / PACKETS}. Mount it, or make it.")
        return
    folders = [path for path in (workspace, workspace / PACKETS, workspace / PRIVATE) if path.is_dir()]
    share = f"Give it a group that has both users, and run: chmod -R g+rwX {quoted} && chmod g+s {quoted}"
    written = (path for path in folders if path != workspace / PACKETS)
    if not os.access(workspace / PACKETS, os.R_OK) or not all(os.access(path, os.W_OK) for path in written):
        yield fail("Workspace", f"The bot's user cannot read and write {workspace}. {share}")
    elif len({path.stat().st_uid for path in folders}) > 1 and workspace.stat().st_mode & _SHARED != _SHARED:
        yield fail("Workspace", f"Two users work in {workspace}, but it is not set up to share. {share}")
    if workspace.stat().st_mode & stat.S_IWOTH:
        yield warn("Workspace", f"Every user on this machine can file packets. Run: chmod -R o-w {quoted}")


def check_caps(home: Home, served: list[Registration]) -> Iterator[Finding]:
    for workspace in served:
        if notice := unenforced_caps_notice(home, Path(workspace.path), workspace.name, len(served) == 1):
            yield warn("Caps", notice)


def check_actions(home: Home, served: list[Registration]) -> Iterator[Finding]:
    policy = load_policy(home.actions)
    for name in policy.workspace_names:
        if not any(same_name(name, workspace.name) for workspace in served):
            yield warn(
                "Actions",
                f'{home.actions} names "{name}", which is no workspace, so those caps or actions apply '
                "to nothing. Use a name from `gatebot workspace list`.",
            )
    if not policy.actions:
        return
    used = {"gatebot itself": [Path(__file__).parents[2]]}
    for name, action in policy.actions.items():
        program = shutil.which(action.command[0], path=action.env.get("PATH")) or action.command[0]
        scripts = [argument for argument in action.command[1:] if os.path.isfile(argument)]
        used[f"The action {name}"] = [Path(path) for path in (program, *scripts) if os.path.isabs(path)]
    problems = [
        warn(
            "Actions", f"{user} uses {path}, which the agent could change. Move it to a folder of the bot's."
        )
        for user, paths in used.items()
        for path in paths
        if _within_reach(path, [Path(workspace.path) for workspace in served])
    ]
    yield from problems or [ok("Actions", f"On offer: {', '.join(policy.actions)}.")]


def _within_reach(path: Path, workspaces: list[Path]) -> bool:
    return any(
        place in workspaces or _others_can_write(place)
        for form in (path, path.resolve())
        for place in (form, *form.parents)
    )


def _others_can_write(path: Path) -> bool:
    info = path.stat()
    is_open = info.st_mode & stat.S_IWOTH or (
        info.st_mode & stat.S_IWGRP and info.st_gid not in (0, os.getegid())
    )
    # In a sticky folder such as /tmp, nobody can replace what another has put there.
    return info.st_uid not in (0, os.geteuid()) or bool(is_open and not info.st_mode & stat.S_ISVTX)
