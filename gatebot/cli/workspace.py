"""Add, list or remove the folders that the bot serves. Run it as the bot's user; no restart is needed."""

import asyncio
import os
from pathlib import Path

from gatebot.cli.parser import Arguments, Parser
from gatebot.core.errors import GateError
from gatebot.core.packet import FIRST_WORKSPACE
from gatebot.ops.ownership import own_home
from gatebot.ops.workspaces import add_workspace, bot_follows, remove_workspace, served_workspaces
from gatebot.settings import load_settings
from gatebot.store.home import Home
from gatebot.store.records import Registration
from gatebot.workspace.layout import PACKETS


def add_arguments(parser: Parser) -> None:
    add = parser.add_subcommands()
    adding, listing, removing = add("add", _add), add("list", _list), add("remove", _remove)
    adding.add_argument("folder", metavar="FOLDER")
    adding.add_argument("--name", help="What cards and actions.toml call it. Default: the folder's name.")
    removing.add_argument("name", metavar="NAME")
    for command in (adding, listing, removing):
        command.add_env_file()


def _add(arguments: Arguments) -> None:
    """Serve another folder, and make packets/ in it.

    Decisions that it already holds are history, and cannot be claimed. Given the first workspace's folder,
    --name renames that workspace.

    Examples:
      gatebot workspace add ~/trader
      gatebot workspace add /srv/agent-2 --name shop
    """
    settings = load_settings(arguments.env_file)
    home = own_home(settings)
    folder = Path(os.path.realpath(os.path.expanduser(arguments.folder)))
    added = asyncio.run(add_workspace(settings, folder, arguments.name))
    if added.id == FIRST_WORKSPACE:
        print(f"The first workspace, {added.path}, is now named {added.name}.")
        return
    print(f"Added {added.path} as {added.name}.")
    if home.is_in_use():
        wait_until_served(home, added)
    else:
        print("The bot serves it from its next start.")


def wait_until_served(home: Home, added: Registration) -> None:
    if not asyncio.run(bot_follows(home, added.id, lambda progress: progress.met_at is not None)):
        raise GateError("The bot has not opened it yet, and keeps trying. Its log gives the cause.")
    print("The bot is serving it.")
    if home.actions.exists():
        print(f"If you have changed {home.actions} for it, restart the bot, which reads that at its start.")


def _list(arguments: Arguments) -> None:
    """Show each workspace's name and folder."""
    settings = load_settings(arguments.env_file)
    served = served_workspaces(own_home(settings), settings.workspace)
    if not served:
        print("There is no workspace yet. Run `gatebot run` in one, or `gatebot workspace add FOLDER`.")
    width = max((len(workspace.name) for workspace in served), default=0)
    for workspace in served:
        line = f"{workspace.name:<{width}}  {workspace.path}"
        if workspace.id == FIRST_WORKSPACE:
            line += "  (first)"
        if not os.path.isdir(Path(workspace.path, PACKETS)):
            line += "  (packets/ is missing)"
        print(line)


def _remove(arguments: Arguments) -> None:
    """Stop serving a workspace: close its cards, and void its approvals.

    Its history and its folder stay. If it is added again, so are its pause, rules and spending.
    """
    settings = load_settings(arguments.env_file)
    home = own_home(settings)
    removed = asyncio.run(remove_workspace(settings, arguments.name))
    print(f"Removed {removed.name}. Its history stays, and so does {removed.path}.")
    if not home.is_in_use():
        print("The bot closes its cards and voids its approvals at its next start.")
        return
    if not asyncio.run(bot_follows(home, removed.id, lambda progress: progress.is_closed)):
        raise GateError("The bot has not closed it yet, so its approvals may still stand. Restart the bot.")
    print("Its cards are closed, and its approvals are void.")
