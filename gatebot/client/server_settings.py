"""Where an agent on another machine finds the bot: two variables, or what `hook install` saved of them."""

import json
import os
from typing import NamedTuple

from gatebot.core.errors import GateError

# In the folder that the rules guard, like the bot's own files in a workspace.
SAVED = ".gatebot/server.json"


class Server(NamedTuple):
    url: str
    key: str
    allows_http: bool = False

    def __repr__(self) -> str:
        return f"Server({self.url!r})"


def own_folder() -> str:
    """It stands in for a workspace on such a machine, and holds calls.toml and the hooks' notes."""
    config = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
    return os.path.realpath(os.path.join(config, "gatebot", "remote"))


def given_server(url: str | None = None, key: str | None = None) -> Server | None:
    url, key = url or os.environ.get("GATEBOT_URL"), key or os.environ.get("GATEBOT_AGENT_KEY")
    if bool(url) != bool(key):
        raise GateError("Set both GATEBOT_URL and GATEBOT_AGENT_KEY, or neither.")
    return Server(url, key, os.environ.get("GATEBOT_ALLOW_HTTP") == "1") if url and key else None


def server_for(folder: str) -> Server | None:
    """None if the folder is a workspace."""
    if folder == own_folder() and (given := given_server()):
        return given
    try:
        with open(os.path.join(folder, SAVED)) as file:
            return Server(**json.load(file))
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (ValueError, TypeError):
        raise GateError(f"{folder}/{SAVED} is damaged. Run `gatebot hook install` again.") from None
