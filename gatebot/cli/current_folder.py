"""Whoever starts the bot in a folder most likely wants that folder served."""

import asyncio
import os
import select
import sys
from contextlib import suppress
from pathlib import Path

from gatebot.cli.workspace import wait_until_served
from gatebot.core.errors import GateError
from gatebot.daemon.startup import Record, choose_workspace
from gatebot.ops.ownership import own_home
from gatebot.ops.workspaces import (
    add_workspace,
    how_to_add,
    is_in_a_workspace,
    is_too_wide,
    name_if_added,
    served_workspaces,
    unserved_notice,
)
from gatebot.settings import Settings
from gatebot.store.home import Home

# A terminal may have nobody at it, as under tmux at boot, and the bot must start before taps are dropped.
_PATIENCE = 60


def offer_current_folder(settings: Settings) -> bool:
    """Asks whether to serve it, or says that it is not served. Returns whether it was added."""
    home = Home(settings.home)
    first = choose_workspace(settings, Record.KEEP)
    served = served_workspaces(home, first)
    here = _current_folder()
    # If the first workspace is missing, this may be its new place, which is for --move-record.
    is_candidate = not settings.workspace and first.is_dir()
    if not here or not is_candidate or is_too_wide(home, here) or is_in_a_workspace(here, served):
        if notice := unserved_notice(settings):
            _say(notice)
        return False
    try:
        name = name_if_added(home, here, served)
    except GateError as error:
        _say(f"The bot does not serve this folder. {error}")
        return False
    paths = ", ".join(one.path for one in served)
    if not _has_keyboard() or not _agrees(f"The bot serves {paths}. Serve {here} too?"):
        _say(how_to_add(here))
        return False
    own_home(settings)
    added = asyncio.run(add_workspace(settings, here, name))
    _say(f"Added {added.path} as {added.name}.")
    if home.is_in_use():
        wait_until_served(home, added)
    return True


def _current_folder() -> Path | None:
    """None if it has been deleted."""
    with suppress(OSError):
        return Path.cwd()
    return None


def _has_keyboard() -> bool:
    if not sys.stdin or not sys.stdin.isatty():
        return False
    # A job in the background would be stopped if it read from its terminal.
    with suppress(OSError):
        return os.tcgetpgrp(sys.stdin.fileno()) == os.getpgrp()
    return True


def _agrees(question: str) -> bool:
    print(f"{question} [Y/n] ", end="", file=sys.stderr, flush=True)
    has_typed, _, _ = select.select([sys.stdin], [], [], _PATIENCE)
    if not has_typed or not (line := sys.stdin.readline()):
        _say("No answer.")
        return False
    return line.strip().lower() in ("", "y", "yes")


def _say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)
