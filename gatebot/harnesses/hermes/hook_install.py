"""The steps that give a Hermes profile the plugin that gates its calls, or take it away."""

import json
import os
import shlex
import shutil
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from gatebot.core.errors import GateError
from gatebot.folder import READABLE, Folder
from gatebot.harnesses.hermes.config import DISABLED, ENABLED, Config
from gatebot.harnesses.hermes.home import Hermes, find_hermes
from gatebot.harnesses.hermes.install import isolated_python
from gatebot.harnesses.hermes.plugin import NAME, SETTINGS
from gatebot.harnesses.hook_folder import leads_to_a_bot
from gatebot.harnesses.steps import Step

# Hermes gives up on a batch of calls after 420 s.
_LONGEST_WAIT = 300
_MANIFEST = f"name: {NAME}\nversion: '1'\ndescription: Holds risky calls for the owner's approval.\n"
_YES = ("1", "true", "yes", "on")


def install_steps(workspace: Path, wait: float, profile: str | None) -> list[Step]:
    hermes = find_hermes(profile)
    if not hermes.home.is_dir():
        raise GateError(f"Hermes is not set up in {hermes.home}. Run `hermes setup`, or check --profile.")
    if wait > _LONGEST_WAIT:
        raise GateError(f"Hermes cannot hold a call that long. Give a --wait of at most {_LONGEST_WAIT} s.")
    settings = {
        "python": isolated_python(sys.executable),
        "workspace": str(workspace),
        "wait": float(wait),
        "own_files": [str(_config_path(hermes)), str(_folder(hermes))],
    }
    files = {SETTINGS: json.dumps(settings, indent=2).encode()} | _code()
    return [_plugin_step(hermes, files), _enable_step(hermes)]


def uninstall_steps(profile: str | None) -> list[Step]:
    hermes, steps = find_hermes(profile), []
    config = Config(_config_path(hermes))
    if NAME in config.names(ENABLED):
        config.remove(ENABLED, NAME)
        steps.append(Step("remove", f"{NAME} from plugins.enabled in {config.path}", config.save))
    if _folder(hermes).exists():
        steps.append(Step("remove", _subject(hermes), partial(shutil.rmtree, _folder(hermes))))
    return steps


def problems() -> list[str] | None:
    """What keeps the plugin from gating calls, each with its fix. None if no profile has it."""
    installed = [hermes for hermes in find_hermes().profiles if _folder(hermes).exists()]
    if not installed:
        return None
    return [problem for hermes in installed for problem in _problems(hermes)]


def warnings() -> list[str]:
    """None: a plugin that an earlier gatebot wrote is among the problems."""
    return []


def _problems(hermes: Hermes) -> Iterator[str]:
    folder = _folder(hermes)
    fix = "Run: gatebot hook install hermes"
    if hermes.profiles != [hermes.default]:
        fix += f" --profile {shlex.quote(hermes.profile)}"
    try:
        settings = json.loads((folder / SETTINGS).read_bytes())
        workspace = Path(settings["workspace"])
        python = next(word for word in settings["python"] if os.path.isabs(word))
    except (OSError, ValueError, LookupError, TypeError, StopIteration):
        yield f"{folder / SETTINGS} is missing or damaged. {fix} --workspace FOLDER"
        return
    if not leads_to_a_bot(workspace):
        yield f"The plugin's workspace {workspace} is gone. {fix} --workspace FOLDER"
        return
    fix += f" --workspace {shlex.quote(str(workspace))}"
    if not os.access(python, os.X_OK):
        yield f"The plugin cannot run {python}, so it refuses every call. {fix}"
    if not _holds(folder, _code()):
        yield f"The plugin in {folder} is not the one that this gatebot installs. {fix}"
    try:
        config = Config(_config_path(hermes))
        if not _is_enabled(config):
            yield f"{config.path} does not enable the plugin, so no call is gated. {fix}"
        yield from _loop_problems(config)
    except GateError as error:
        yield str(error)
    safe_mode = hermes.env.get("HERMES_SAFE_MODE") or os.environ.get("HERMES_SAFE_MODE", "")
    if safe_mode.strip().lower() in _YES:
        yield f"HERMES_SAFE_MODE turns plugins off. Unset it, and remove it from {hermes.home / '.env'}."
    started = hermes.home / "gateway.pid"
    is_running = hermes.gateway_is_running and started.exists()
    if is_running and started.stat().st_mtime < (folder / SETTINGS).stat().st_mtime:
        yield f"Hermes's gateway started before the plugin was written. Run: {hermes.program} gateway restart"


def _loop_problems(config: Config) -> Iterator[str]:
    for name in ("openai_runtime", "api_mode"):
        if config.model_setting(name).strip().lower() == "codex_app_server":
            yield (
                f"{config.path} has Hermes run on Codex's loop, which skips every plugin, "
                f"so no call is gated. Remove its model.{name}."
            )


def _plugin_step(hermes: Hermes, files: dict[str, bytes]) -> Step:
    folder = _folder(hermes)

    def write() -> None:
        folder.mkdir(parents=True, exist_ok=True)
        for name, data in files.items():
            Folder(folder).write(name, data, mode=READABLE)

    if _holds(folder, files):
        return Step("keep", f"the plugin {folder}")
    return Step("update" if folder.exists() else "write", _subject(hermes), write)


def _enable_step(hermes: Hermes) -> Step:
    config = Config(_config_path(hermes))
    if _is_enabled(config):
        return Step("keep", f"{config.path}, which enables {NAME}")
    config.remove(DISABLED, NAME)
    config.enable(NAME)
    return Step("update", f"{config.path}, to have {NAME} in plugins.enabled", config.save)


def _subject(hermes: Hermes) -> str:
    subject = f"the plugin {_folder(hermes)}"
    if hermes.gateway_is_running:
        return f"{subject}. For the gateway to notice, run: {hermes.program} gateway restart"
    return subject


def _is_enabled(config: Config) -> bool:
    return NAME in config.names(ENABLED) and NAME not in config.names(DISABLED)


def _code() -> dict[str, bytes]:
    plugin = Path(__file__).with_name("plugin.py").read_bytes()
    return {"__init__.py": plugin, "plugin.yaml": _MANIFEST.encode()}


def _holds(folder: Path, files: dict[str, bytes]) -> bool:
    return all(
        (folder / name).is_file() and (folder / name).read_bytes() == data for name, data in files.items()
    )


def _folder(hermes: Hermes) -> Path:
    return hermes.home / "plugins" / NAME


def _config_path(hermes: Hermes) -> Path:
    return hermes.home / "config.yaml"
