"""Adding the hook to Claude Code's settings, removing it, and checking it."""

import os
from pathlib import Path

from gatebot.core.errors import GateError
from gatebot.harnesses.claude.hook import SETTINGS, settings_files
from gatebot.harnesses.command_hook import AFTER, AFTER_FAILURE, BEFORE
from gatebot.harnesses.hooks_file import HooksFile, is_mentioned, read_settings, settings_folder
from gatebot.harnesses.settings_file import SettingsFile
from gatebot.harnesses.steps import Step

_EVENTS = (BEFORE, AFTER, AFTER_FAILURE)


def install_steps(workspace: Path, wait: float, profile: str | None) -> list[Step]:
    hooks = HooksFile("claude", _path(profile), _EVENTS)
    if problem := _turned_off(hooks.path):
        raise GateError(problem)
    return [hooks.install_step(workspace, wait)]


def uninstall_steps(profile: str | None) -> list[Step]:
    return HooksFile("claude", _path(profile), _EVENTS).uninstall_steps()


def problems() -> list[str] | None:
    """The project's settings are those of the current folder."""
    path = _path()
    if not is_mentioned("claude", path):
        return None
    files = dict.fromkeys(map(Path, settings_files(str(path.parent), os.getcwd())))
    return [*HooksFile("claude", path, _EVENTS).problems(), *filter(None, map(_turned_off, files))]


def _path(profile: str | None = None) -> Path:
    return settings_folder("CLAUDE_CONFIG_DIR", "~/.claude", profile) / SETTINGS


def _turned_off(path: Path) -> str | None:
    if read_settings(SettingsFile(path)).get("disableAllHooks"):
        return f"{path} turns every hook off, so no call is gated. Remove its disableAllHooks."
    return None
