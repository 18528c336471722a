"""Checks on both ends of HTTP: the bot that listens, and an agent's own machine."""

import os
import shlex
import time
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

from gatebot.client.remote.operations import RemoteOperations
from gatebot.client.server_settings import SAVED, own_folder, server_for
from gatebot.client.timer import Timer
from gatebot.harnesses.hook_folder import has_saved_server, is_exposed, saved_form
from gatebot.ops.agents import agent_lines
from gatebot.ops.doctor.finding import Finding, fail, ok, warn
from gatebot.settings import Settings
from gatebot.store.agent_keys import AgentKeys
from gatebot.store.home import Home

_EXTRA = ("fastapi", "uvicorn", "python_multipart")


def missing_extra(settings: Settings) -> str | None:
    if settings.listen and not all(map(find_spec, _EXTRA)):
        return "GATEBOT_LISTEN needs the extra gatebot[http]. Install gatebot again, as '.[http]'."
    return None


def check_listening(settings: Settings, home: Home) -> Iterator[Finding]:
    if problem := missing_extra(settings):
        yield fail("HTTP", problem)
    elif settings.listen:
        host, port = settings.listen
        yield ok("HTTP", f"It is set to listen on {host}:{port}, and the extra is installed.")
    agents = AgentKeys(home.root).all()
    if agents and not settings.listen:
        yield warn("HTTP", "Agents have keys, but the bot does not listen. Set GATEBOT_LISTEN.")
    for agent, line in zip(agents, agent_lines(home, settings.workspace, time.time()), strict=False):
        level = ok if agent.key_hash else warn
        yield level("Key", f"{line}.")


def has_server() -> bool:
    """Whether this user is set up to reach a bot over HTTP."""
    is_given = os.environ.get("GATEBOT_URL") or os.environ.get("GATEBOT_AGENT_KEY")
    return bool(is_given) or has_saved_server(own_folder())


def check_server() -> Iterator[Finding]:
    folder = own_folder()
    saved = Path(folder, SAVED)
    if saved.exists() and is_exposed(saved):
        yield fail("Modes", f"{saved} is not private. Run: chmod 600 {shlex.quote(str(saved))}")
    if server := server_for(folder):
        agent = RemoteOperations(server, Timer()).whose_key()
        yield ok("Server", f"{server.url} knows the key as {agent['name']}, in {agent['workspace']}.")
        if saved.exists() and saved.read_bytes() != saved_form(server):
            yield warn(
                "Server",
                f"{saved} has another address or key than your shell, and a hook may use it. "
                "Run `gatebot hook install` again.",
            )
