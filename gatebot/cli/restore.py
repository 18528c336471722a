from pathlib import Path
from typing import BinaryIO

import click

from gatebot.cli.owner import env_file_option
from gatebot.ops.backup import restore
from gatebot.ops.ownership import own_home
from gatebot.settings import load_settings


@click.command("restore")
@click.argument("file", type=click.File("rb"))
@env_file_option
def command(file: BinaryIO, env_file: Path | None) -> None:
    """Bring a record back from FILE, which `gatebot backup` wrote; "-" is standard input.

    It overwrites no record: stop the bot and move a damaged gatebot.db aside first, with its -wal and -shm
    files. Leave the workspace as it is, because answers given since the backup are taken from its
    decisions.json when the bot starts.

    \b
    Example:
      gatebot restore ~/gatebot-2027-01-04.tar.gz
    """
    home = own_home(load_settings(env_file))
    kept = restore(home, file)
    click.echo(f"Restored the record to {home.root}.")
    for path in kept:
        click.echo(f"Kept {path} as it was, in place of the backup's.")
    click.echo("Start the bot: it takes any later answers from decisions.json.")
