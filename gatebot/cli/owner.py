"""What the owner's commands share."""

from pathlib import Path

import click

env_file_option = click.option(
    "--env-file",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Read settings from this file, ahead of HOME/.env.",
)
