import sys
from pathlib import Path

import click

from gatebot.cli.owner import env_file_option
from gatebot.core.errors import GateError
from gatebot.ops.backup import back_up, write_backup
from gatebot.settings import load_settings
from gatebot.store.home import Home


@click.command("backup")
@click.argument("file", type=click.Path(dir_okay=False, allow_dash=True, path_type=Path))
@env_file_option
def command(file: Path, env_file: Path | None) -> None:
    """Write the record, its key, the snapshots, HOME/.env and actions.toml to FILE.

    The bot can keep running. FILE must be new and outside the workspace; "-" is standard output.

    \b
    Example:
      gatebot backup ~/gatebot-$(date +%F).tar.gz
    """
    home = Home(load_settings(env_file).home)
    if file != Path("-"):
        back_up(home, file)
        click.echo(f"Wrote {file}. It holds the bot's secrets, so keep it where the agent cannot read it.")
    elif sys.stdout.isatty():
        raise GateError("A backup is not text. Redirect the output, or give a file's name.")
    else:
        write_backup(home, sys.stdout.buffer)
