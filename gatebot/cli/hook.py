"""Gate the calls that an agent's harness makes, by the rules in the workspace's calls.toml.

Run it as the agent's user; it needs no token.
"""

import importlib
from pathlib import Path

from gatebot.cli.agent import add_wait
from gatebot.cli.installing import add_install_options, existing_workspace
from gatebot.cli.parser import Arguments, Parser
from gatebot.client.call_rules import RULES_FILE, default_rules
from gatebot.folder import READABLE, Folder
from gatebot.harnesses.steps import HARNESSES, Step, take_steps

_DEFAULT_WAIT = 45
_EXAMPLES = """\
Examples:
  gatebot hook install claude --workspace ~/gate
  gatebot hook install hermes --wait 2m --dry-run"""


def add_arguments(parser: Parser) -> None:
    add = parser.add_subcommands()
    install, uninstall = add("install", _install), add("uninstall", _uninstall)
    for command in (install, uninstall):
        command.add_argument("harness", choices=HARNESSES)
        add_install_options(command)
    install.epilog = _EXAMPLES
    add_wait(install, f"How long a call is held for its answer. Default: {_DEFAULT_WAIT}.", _DEFAULT_WAIT)


def _install(arguments: Arguments) -> None:
    """Add the hook, and a calls.toml if there is none. The rest of the settings stays. Safe to repeat."""
    workspace = existing_workspace(arguments)
    installer = importlib.import_module(f"gatebot.harnesses.{arguments.harness}.hook_install")
    steps = installer.install_steps(workspace, arguments.wait, arguments.profile)
    take_steps([_rules_step(workspace), *steps], arguments.dry_run)


def _uninstall(arguments: Arguments) -> None:
    """Remove the hook. calls.toml stays."""
    installer = importlib.import_module(f"gatebot.harnesses.{arguments.harness}.hook_install")
    steps = installer.uninstall_steps(arguments.profile)
    if not steps:
        print("No hook is installed.")
    take_steps(steps, arguments.dry_run)


def _rules_step(workspace: Path) -> Step:
    subject = f"the rules {workspace / RULES_FILE}"
    if (workspace / RULES_FILE).exists():
        return Step("keep", subject)
    return Step(
        "write", subject, lambda: Folder(workspace).write(RULES_FILE, default_rules().encode(), mode=READABLE)
    )
