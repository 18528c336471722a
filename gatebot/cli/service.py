"""Keep the bot running as a systemd user service."""

import os
import re

from gatebot.cli.current_folder import offer_current_folder
from gatebot.cli.parser import Arguments, Parser, checked
from gatebot.core.errors import GateError
from gatebot.daemon.startup import Record, choose_workspace
from gatebot.folder import Folder
from gatebot.ops.doctor.remote import missing_extra
from gatebot.ops.ownership import own_home
from gatebot.ops.shell_settings import save_settings, unsaved_settings
from gatebot.ops.systemd import UserService, linger
from gatebot.ops.workspaces import served_workspaces
from gatebot.settings import load_settings
from gatebot.store.policy import load_policy
from gatebot.workspace.layout import require_packets


def add_arguments(parser: Parser) -> None:
    add = parser.add_subcommands()
    install, uninstall = add("install", _install), add("uninstall", _uninstall)
    for command in (install, uninstall):
        command.add_env_file()
        command.add_argument(
            "--name",
            default="gatebot",
            type=checked(_unit_name),
            help="The unit's name. A second bot needs one of its own. Default: gatebot.",
        )
    install.add_flag("--dry-run", "Print the unit, and change nothing.")


def _unit_name(name: str) -> str:
    if not re.fullmatch(r"\w[\w.-]{0,99}", name, re.ASCII):
        raise ValueError("use letters, digits, dots and hyphens")
    return name.removesuffix(".service")


def _install(arguments: Arguments) -> None:
    """Start the bot now, at boot, and 5 s after any exit.

    It is safe to repeat, and restarts the bot, so run it again after an upgrade.

    Example:
      gatebot run                # once, to give the token and pair; then Ctrl-C
      gatebot service install
    """
    env_file, name = arguments.env_file, arguments.name
    settings = load_settings(env_file)
    home = own_home(settings)
    if not settings.token:
        raise GateError("There is no token yet. Run `gatebot run` once in the workspace, or give --env-file.")
    # What would stop the service from starting is better said here than in its log.
    workspace = choose_workspace(settings, Record.KEEP)
    if len(served_workspaces(home, workspace)) == 1:
        require_packets(Folder(workspace))
    load_policy(home.actions)
    if problem := missing_extra(settings):
        raise GateError(problem)
    unsaved = unsaved_settings(home, env_file)
    service = UserService(name, home.root)
    unit = service.unit(workspace, env_file.resolve() if env_file else None)
    if arguments.dry_run:
        print(unit, end="")
        return

    service.check()
    offer_current_folder(settings)
    is_running_by_hand = home.is_in_use() and not service.is_active()
    save_settings(home, unsaved)
    if unsaved:
        print(f"Saved {', '.join(unsaved)} from your shell to {home.env}.")
    lingers = linger()
    service.install(unit)
    print(f"Wrote {service.path}, and enabled and started it.")
    if is_running_by_hand:
        print("Another gatebot is running with this HOME. Stop it, and the service takes over.")
    print(f"Its log, with the pairing link if it has no owner yet: {service.log_command()}")
    print(f"To restart it: {service.restart_command()}")
    if not lingers:
        raise GateError(
            f"It will stop when you log out, unless you run: sudo loginctl enable-linger {os.getuid()}"
        )


def _uninstall(arguments: Arguments) -> None:
    """Stop the service and remove its unit. The record stays."""
    service = UserService(arguments.name, load_settings(arguments.env_file).home)
    if not service.path.exists():
        print(f"There is no {service.path} to remove.")
        return
    service.check()
    service.uninstall()
    print(f"Stopped the service and removed {service.path}. The record stays in {service.home}.")
