import asyncio
import sys
from pathlib import Path

import click

from gatebot.cli.owner import env_file_option
from gatebot.ops.doctor.checkup import check_up
from gatebot.ops.doctor.finding import Level
from gatebot.ops.doctor.live import live_test
from gatebot.ops.ownership import own_home
from gatebot.settings import load_settings

_COLOURS = {Level.OK: "green", Level.WARN: "yellow", Level.FAIL: "red"}


@click.command("doctor")
@env_file_option
@click.option("--live", is_flag=True, help="Try a picture, a tap, a reply and an edit. Stop the bot first.")
@click.option("--profile", help="The Hermes profile to look at.")
def command(env_file: Path | None, live: bool, profile: str | None) -> None:
    """Check the set-up, and say how to fix what is wrong. Exits 1 if a check fails.

    It changes nothing, and the bot can keep running. With --live it runs a one-minute test in your
    Telegram chat instead, which records no decision.
    """
    settings = load_settings(env_file)
    home = own_home(settings)
    if live:
        asyncio.run(live_test(settings, home, click.echo))
        click.echo("The test passed, and nothing was recorded. Start the bot again.")
        return
    failed = False
    for finding in check_up(settings, home, env_file, profile):
        level = click.style(f"{finding.level:<4}", fg=_COLOURS[finding.level])
        click.echo(f"{level}  {finding.subject:<10}  {finding.text}")
        failed |= finding.level is Level.FAIL
    sys.exit(int(failed))
