"""Gate the calls that an agent's harness makes, by the rules in the workspace's calls.toml.

Run it as the agent's user; it needs no token. On another machine than the bot's, set GATEBOT_URL and
GATEBOT_AGENT_KEY for the install, which saves them.
"""

import importlib
import os
import shlex
import sys
from pathlib import Path

from gatebot.cli.agents_side import add_wait
from gatebot.cli.installing import add_install_options, existing_workspace
from gatebot.cli.parser import Arguments, Parser
from gatebot.client.call_rules import RULES_FILE, default_rules, load_rules
from gatebot.client.client import Client
from gatebot.client.remote.operations import RemoteOperations
from gatebot.client.server_settings import Server, own_folder, server_for
from gatebot.client.timer import Timer
from gatebot.core.errors import GateError
from gatebot.folder import READABLE, Folder
from gatebot.harnesses.hook_folder import has_saved_server, leads_to_a_bot, server_step
from gatebot.harnesses.steps import HARNESSES, Step, take_steps

_DEFAULT_WAIT = 45
_EXAMPLES = """\
Examples:
  gatebot hook install claude --workspace ~/gate
  gatebot hook install hermes --wait 2m --dry-run"""
_TEST_EXAMPLES = """\
Examples:
  gatebot hook test -- 'git reset --hard'
  gatebot hook test --workspace ~/gate -- 'rm -rf node_modules && npm ci'
"""


def add_arguments(parser: Parser) -> None:
    add = parser.add_subcommands()
    install, uninstall = add("install", _install), add("uninstall", _uninstall)
    for command in (install, uninstall):
        command.add_argument("harness", choices=HARNESSES)
        add_install_options(command)
    install.epilog = _EXAMPLES
    add_wait(install, f"How long a call is held for its answer. Default: {_DEFAULT_WAIT}.", _DEFAULT_WAIT)
    test = add("test", _test)
    test.add_workspace()
    test.add_argument("command", nargs="+", metavar="COMMAND", help="A shell command, in quotes, after --.")
    test.epilog = _TEST_EXAMPLES


def _install(arguments: Arguments) -> None:
    """Add the hook, and a calls.toml if there is none. The rest of the settings stays. Safe to repeat."""
    workspace = _hooks_folder(arguments.workspace)
    if server := server_for(str(workspace)):
        _check_key(server)
        first = [server_step(workspace, server), _rules_step(workspace)]
    else:
        first = [_rules_step(existing_workspace(workspace))]
    installer = importlib.import_module(f"gatebot.harnesses.{arguments.harness}.hook_install")
    steps = installer.install_steps(workspace, arguments.wait, arguments.profile)
    take_steps([*first, *steps], arguments.dry_run)


def _uninstall(arguments: Arguments) -> None:
    """Remove the hook. calls.toml stays."""
    installer = importlib.import_module(f"gatebot.harnesses.{arguments.harness}.hook_install")
    steps = installer.uninstall_steps(arguments.profile)
    if not steps:
        print("No hook is installed.")
    take_steps(steps, arguments.dry_run)


def _test(arguments: Arguments) -> None:
    """Print what a command would get in this folder: pass, ask or refuse, and then the rule. Runs nothing."""
    words = arguments.command
    text = words[0] if len(words) == 1 else shlex.join(words)
    workspace = str(_hooks_folder(arguments.workspace))
    if not os.path.isdir(workspace) and workspace != own_folder():
        raise GateError(
            f"{workspace} is not a folder. Give the one that holds {RULES_FILE} with --workspace."
        )
    judged = load_rules(workspace).judge("Bash", text, (), os.getcwd())
    print(judged.verdict.name.lower())
    print(judged.rule or "no rule matches")
    if not os.path.lexists(os.path.join(workspace, RULES_FILE)):
        print(f"{workspace} has no {RULES_FILE}, so these are the defaults.", file=sys.stderr)


def _hooks_folder(given: str | None) -> Path:
    """The one that any command would use or, if nothing points to one, the one that an install saved."""
    folder = Client(given).workspace
    is_chosen = given or os.environ.get("GATEBOT_WORKSPACE") or leads_to_a_bot(folder)
    if not is_chosen and has_saved_server(own_folder()):
        return Path(own_folder())
    return folder


def _check_key(server: Server) -> None:
    agent = RemoteOperations(server, Timer()).whose_key()
    print(f"{server.url} knows the key as {agent['name']}, in {agent['workspace']}.")


def _rules_step(workspace: Path) -> Step:
    subject = f"the rules {workspace / RULES_FILE}"
    if (workspace / RULES_FILE).exists():
        return Step("keep", subject)
    return Step(
        "write", subject, lambda: Folder(workspace).write(RULES_FILE, default_rules().encode(), mode=READABLE)
    )
