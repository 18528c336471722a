import os
import re
from pathlib import Path

import click

from gatebot.cli.owner import env_file_option
from gatebot.core.errors import GateError
from gatebot.daemon.startup import Record, choose_workspace
from gatebot.ops.ownership import own_home
from gatebot.ops.shell_settings import save_settings, unsaved_settings
from gatebot.ops.systemd import Service, linger
from gatebot.settings import load_settings
from gatebot.store.database import read_meta
from gatebot.store.policy import load_policy
from gatebot.workspace.folder import Folder
from gatebot.workspace.layout import require_packets


def _unit_name(ctx: click.Context, param: click.Parameter, name: str) -> str:
    if not re.fullmatch(r"\w[\w.-]{0,99}", name, re.ASCII):
        raise click.BadParameter("use letters, digits, dots and hyphens")
    return name.removesuffix(".service")


_name_option = click.option(
    "--name",
    default="gatebot",
    show_default=True,
    callback=_unit_name,
    help="The unit's name. A second bot needs one of its own.",
)


@click.group("service")
def command() -> None:
    """Keep the bot running as a systemd user service."""


@command.command()
@env_file_option
@_name_option
@click.option("--dry-run", is_flag=True, help="Print the unit, and change nothing.")
def install(env_file: Path | None, name: str, dry_run: bool) -> None:
    """Start the bot now, at boot, and 5 s after any exit.

    It is safe to repeat, and restarts the bot, so run it again after an upgrade.

    \b
    Example:
      gatebot run                # once, to give the token and pair; then Ctrl-C
      gatebot service install
    """
    settings = load_settings(env_file)
    home = own_home(settings)
    if not settings.token:
        raise GateError("There is no token yet. Run `gatebot run` once in the workspace, or give --env-file.")
    # What would stop the service from starting is better said here than in its log.
    workspace = choose_workspace(settings, read_meta(home.database), Record.KEEP)
    require_packets(Folder(workspace))
    load_policy(home.actions)
    unsaved = unsaved_settings(home, env_file)
    service = Service(name, home.root)
    unit = service.unit(workspace, env_file.resolve() if env_file else None)
    if dry_run:
        click.echo(unit, nl=False)
        return

    service.check()
    is_running_by_hand = home.is_in_use() and not service.is_active()
    save_settings(home, unsaved)
    if unsaved:
        click.echo(f"Saved {', '.join(unsaved)} from your shell to {home.env}.")
    lingers = linger()
    service.install(unit)
    click.echo(f"Wrote {service.path}, and enabled and started it.")
    if is_running_by_hand:
        click.echo("Another gatebot is running with this HOME. Stop it, and the service takes over.")
    click.echo(f"Its log, with the pairing link if it has no owner yet: journalctl --user -u {name} -f")
    if not lingers:
        raise GateError(
            f"It will stop when you log out, unless you run: sudo loginctl enable-linger {os.getuid()}"
        )


@command.command()
@env_file_option
@_name_option
def uninstall(env_file: Path | None, name: str) -> None:
    """Stop the service and remove its unit. The record stays."""
    service = Service(name, load_settings(env_file).home)
    if not service.path.exists():
        click.echo(f"There is no {service.path} to remove.")
        return
    service.check()
    service.uninstall()
    click.echo(f"Stopped the service and removed {service.path}. The record stays in {service.home}.")
