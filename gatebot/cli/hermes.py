"""`gatebot hermes`"""

import json
from collections.abc import Callable, Iterable
from pathlib import Path

import click

from gatebot.cli.agent import workspace_option
from gatebot.client.desk import Desk
from gatebot.core.errors import GateError
from gatebot.core.times import MINUTE, parse_duration
from gatebot.harnesses.hermes.home import find_hermes
from gatebot.harnesses.hermes.install import (
    DEFAULT_MINUTES,
    Setup,
    Step,
    install_steps,
    uninstall_steps,
    wake_setting,
)
from gatebot.workspace.folder import Folder
from gatebot.workspace.layout import WorkspaceError, require_packets

_EXAMPLES = """\b
Examples:
  gatebot hermes install --workspace ~/marketing
  gatebot hermes install --profile marketing --every 1h --dry-run"""
_DONE = {"write": "Wrote", "create": "Created", "update": "Updated", "keep": "Kept", "remove": "Removed"}


@click.group()
def command() -> None:
    """Set up Hermes Agent for a workspace. Run it as Hermes's user; it needs no token."""


def _shared_options(function: Callable[..., None]) -> Callable[..., None]:
    profile = click.option("--profile", metavar="NAME", help="A Hermes profile. Default: the one in use.")
    dry_run = click.option("--dry-run", is_flag=True, help="Say what would change, and change nothing.")
    return workspace_option(profile(dry_run(function)))


def _minutes(text: str) -> int:
    minutes, seconds = divmod(parse_duration(text.lower().removeprefix("every ")), MINUTE)
    if seconds or not minutes:
        raise ValueError("give whole minutes, such as 15m or 2h")
    return int(minutes)


@command.command(epilog=_EXAMPLES)
@_shared_options
@click.option(
    "--every", type=_minutes, metavar="SPAN", help=f"How often to look. Default: {DEFAULT_MINUTES}m."
)
@click.option("--deliver", metavar="TARGET", help="Where Hermes sends each run's reply. Default: local.")
@click.option("--agent", default="", metavar="NAME", help="Wake only for this agent's packets.")
def install(
    workspace: Path, profile: str | None, dry_run: bool, every: int | None, deliver: str | None, agent: str
) -> None:
    """Add the skill, the pre-run script and the job that acts on answers. Safe to repeat."""
    setup = _setup(workspace, profile)
    try:
        require_packets(Folder(setup.workspace))
    except WorkspaceError as error:
        raise GateError(f"{error}. Give the bot's workspace with --workspace.") from None
    _take(install_steps(setup, minutes=every, deliver=deliver, agent=agent), dry_run)
    hermes, job = setup.hermes, setup.job
    if job and not dry_run:
        click.echo(f"Hermes lists it as job {job.id}. To run it on each answer, add to the bot's settings:")
        click.echo(f"  GATEBOT_ON_DECISION={json.dumps(wake_setting(hermes, job), ensure_ascii=False)}")
    program = f"hermes --profile {hermes.profile}"
    if job and not job.enabled:
        click.echo(f"The job is paused. Resume it with `{program} cron resume {job.id}`.")
    if not hermes.gateway_is_running:
        click.echo(
            f"Hermes's gateway is not running, so no job fires. Start it: `{program} gateway install`."
        )
    if hermes.env.get("GATEBOT_TOKEN"):
        click.echo(f"Remove GATEBOT_TOKEN from {hermes.home / '.env'}: the agent can read it there.")


@command.command()
@_shared_options
def uninstall(workspace: Path, profile: str | None, dry_run: bool) -> None:
    """Remove what install added for this workspace."""
    setup = _setup(workspace, profile)
    steps = list(uninstall_steps(setup))
    if not setup.job:
        click.echo(f"{setup.hermes.home} has no job for {setup.workspace}.")
    _take(steps, dry_run)


def _setup(workspace: Path, profile: str | None) -> Setup:
    hermes = find_hermes(profile)
    if not hermes.root.is_dir():
        raise GateError(f"There is no Hermes in {hermes.root}. Run `hermes setup` first, or set HERMES_HOME.")
    if not hermes.home.is_dir():
        raise GateError(f"Hermes has no profile {hermes.profile}. `hermes profile list` shows those it has.")
    return Setup(hermes, Desk(workspace).folder.root)


def _take(steps: Iterable[Step], dry_run: bool) -> None:
    for step in steps:
        if step.take and not dry_run:
            step.take()
        click.echo(f"Would {step.verb} {step.subject}" if dry_run else f"{_DONE[step.verb]} {step.subject}")
