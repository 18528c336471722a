from pathlib import Path

import click

from gatebot.cli.owner import env_file_option
from gatebot.core.errors import GateError
from gatebot.ops.health import polling_problem
from gatebot.ops.ownership import own_home
from gatebot.settings import load_settings


@click.command("health")
@env_file_option
def command(env_file: Path | None) -> None:
    """Exit 0 only if the bot is running and Telegram has lately answered its poll.

    For a container's health check or a monitor. It uses no network.
    """
    if problem := polling_problem(own_home(load_settings(env_file))):
        raise GateError(problem)
    click.echo("The bot is polling.")
