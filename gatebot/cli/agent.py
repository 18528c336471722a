"""Add, list or remove the agents that call over HTTP. Run it as the bot's user; no restart is needed."""

import sys
import time

from gatebot.cli.parser import Arguments, Parser
from gatebot.core.errors import GateError
from gatebot.core.names import same_name
from gatebot.core.packet import FIRST_WORKSPACE
from gatebot.ops.agents import agent_lines
from gatebot.ops.ownership import own_home
from gatebot.ops.workspaces import served_workspaces
from gatebot.settings import load_settings
from gatebot.store.agent_keys import AgentKeys


def add_arguments(parser: Parser) -> None:
    add = parser.add_subcommands()
    adding, listing, removing = add("add", _add), add("list", _list), add("remove", _remove)
    for command in (adding, removing):
        command.add_argument("name", metavar="NAME")
    adding.add_argument("--workspace", metavar="NAME", help="Default: the one that it had, or the first.")
    for command in (adding, listing, removing):
        command.add_env_file()


def _add(arguments: Arguments) -> None:
    """Print a key for an agent, once. Any key that the name had stops working.

    Example:
      gatebot agent add ci --workspace shop
    """
    settings = load_settings(arguments.env_file)
    home = own_home(settings)
    home.create()
    keys, served = AgentKeys(home.root), served_workspaces(home, settings.workspace)
    known = keys.named(arguments.name)
    workspace = known.workspace if known else FIRST_WORKSPACE
    if arguments.workspace:
        workspace = next((one.id for one in served if same_name(one.name, arguments.workspace)), "?")
    if workspace not in (FIRST_WORKSPACE, *(one.id for one in served)):
        raise GateError("There is no such workspace. Give --workspace a name from `gatebot workspace list`.")
    print(f"GATEBOT_AGENT_KEY={keys.add(arguments.name, workspace)}")
    print("It is shown only this once. Give it to the agent, with GATEBOT_URL.", file=sys.stderr)
    if not settings.listen:
        print("The bot serves agents only with GATEBOT_LISTEN set, as in 127.0.0.1:8484.", file=sys.stderr)


def _list(arguments: Arguments) -> None:
    """Show each agent's workspace and last contact."""
    settings = load_settings(arguments.env_file)
    lines = agent_lines(own_home(settings), settings.workspace, time.time())
    print("\n".join(lines) or "There is no agent yet. Add one with `gatebot agent add NAME`.")


def _remove(arguments: Arguments) -> None:
    """End an agent's key at once. Its packets and their cards stay."""
    home = own_home(load_settings(arguments.env_file))
    home.create()
    AgentKeys(home.root).remove(arguments.name)
    print(f"Removed {arguments.name}. Its key no longer works.")
    print("Its cards and approvals stay, for any new key of that name. /pending and /rules list them.")
