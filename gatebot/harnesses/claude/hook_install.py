"""Adding the hook to Claude Code's settings, removing it, and checking it."""

import os
from pathlib import Path

from gatebot.core.errors import GateError
from gatebot.harnesses.claude.hook import SETTINGS, settings_files
from gatebot.harnesses.command_hook import AFTER, AFTER_FAILURE, BEFORE, START
from gatebot.harnesses.hooks_file import HooksFile, is_mentioned, read_settings, settings_folder
from gatebot.harnesses.settings_file import SettingsFile
from gatebot.harnesses.steps import Step

_EVENTS = (BEFORE, AFTER, AFTER_FAILURE, START)
_MANAGED_FOLDERS = ("/etc/claude-code", "/Library/Application Support/ClaudeCode")


def install_steps(workspace: Path, wait: float, profile: str | None) -> list[Step]:
    hooks = HooksFile("claude", _path(profile), _EVENTS)
    if problem := _turned_off(hooks.path) or _forbidden(hooks.path.parent):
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
    switches = [*map(_turned_off, files), _forbidden(path.parent)]
    return [*HooksFile("claude", path, _EVENTS).problems(), *filter(None, switches)]


def warnings() -> list[str]:
    return HooksFile("claude", _path(), _EVENTS).warnings()


def _path(profile: str | None = None) -> Path:
    return settings_folder("CLAUDE_CONFIG_DIR", "~/.claude", profile) / SETTINGS


def _turned_off(path: Path) -> str | None:
    if read_settings(SettingsFile(path)).get("disableAllHooks"):
        return f"{path} turns every hook off, so no call is gated. Remove its disableAllHooks."
    return None


def _forbidden(home: Path) -> str | None:
    """By an administrator's settings, in which a later file overrides an earlier one."""
    found: dict[str, tuple[Path, object]] = {}
    for path in _managed_files(home):
        found |= {name: (path, value) for name, value in read_settings(SettingsFile(path)).items()}
    for name in ("disableAllHooks", "allowManagedHooksOnly", "strictPluginOnlyCustomization"):
        path, value = found.get(name, (home, False))
        if value is True or (isinstance(value, list) and "hooks" in value):
            return (
                f"{path} turns a user's hooks off, so no call is gated. "
                f"Ask whoever manages Claude Code here to remove its {name}."
            )
    return None


def _managed_files(home: Path) -> list[Path]:
    files = []
    for folder in map(Path, _MANAGED_FOLDERS):
        files += [folder / "managed-settings.json", *sorted(folder.glob("managed-settings.d/*.json"))]
    # Claude Code's copy of what an organisation's server sets.
    return [*files, home / "remote-settings.json"]
