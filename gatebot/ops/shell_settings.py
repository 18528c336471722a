"""Settings that only the owner's shell has, and that a service would therefore lose."""

import os
from pathlib import Path

from dotenv import set_key

from gatebot.core.errors import GateError
from gatebot.settings import PREFIX, Settings, read_env_file
from gatebot.store.home import Home

_IN_THE_UNIT = ("home", "workspace")


def unsaved_settings(home: Home, env_file: Path | None) -> dict[str, str]:
    files = {path: read_env_file(path) for path in (env_file, home.env) if path and path.exists()}
    shell = {name.upper(): value for name, value in os.environ.items()}
    unsaved = {}
    for field in Settings.model_fields:
        name = PREFIX + field.upper()
        if field in _IN_THE_UNIT or not shell.get(name):
            continue
        file = next((path for path, saved in files.items() if field in saved), None)
        if file is None:
            unsaved[name] = shell[name]
        elif files[file][field] != shell[name]:
            raise GateError(
                f"{name} has one value in your shell and another in {file}, which is the one that a service "
                "would use. Change the file, or unset the variable."
            )
    return unsaved


def save_settings(home: Home, settings: dict[str, str]) -> None:
    home.create()
    for name, value in settings.items():
        home.env.touch(0o600)
        set_key(home.env, name, value)
        home.env.chmod(0o600)
