"""`gatebot run`."""

import asyncio
import signal
import sqlite3
import sys
from pathlib import Path

import click
from pydantic import SecretStr

from gatebot.cli.owner import env_file_option
from gatebot.core.errors import GateError
from gatebot.daemon.serve import serve
from gatebot.daemon.startup import Record, choose_workspace
from gatebot.runtime.logs import start_logging
from gatebot.settings import Settings, load_settings, parse_token
from gatebot.store.database import read_meta
from gatebot.store.home import Home
from gatebot.telegram.api import Telegram
from gatebot.telegram.failures import ChatError, Failure

_BOTFATHER = """\
gatebot needs a Telegram bot of its own, not the one that your agent uses.

  1. In Telegram, open https://t.me/BotFather and send /newbot.
  2. Give it a name and a username.
  3. BotFather answers with a token. Paste it here; it is not shown as you type.
"""


@click.command(epilog="\b\nExamples:\n  cd ~/my-agent && gatebot run\n  gatebot run --env-file bot.env")
@env_file_option
@click.option(
    "--move-record", is_flag=True, help="The workspace has moved: use the same record for its new place."
)
@click.option(
    "--new-record", is_flag=True, help="Start a new record, keeping the old one, the token and the owner."
)
def command(env_file: Path | None, move_record: bool, new_record: bool) -> None:
    """Run the bot until it is stopped.

    The first run asks for a token, prints a pairing link, and takes the current folder as the workspace.
    """
    if move_record and new_record:
        raise click.UsageError("Give --move-record or --new-record, not both.")
    record = Record.MOVE if move_record else Record.NEW if new_record else Record.KEEP
    settings = load_settings(env_file)
    if not settings.token:
        settings = _first_run(settings, record)
    start_logging(settings.secrets)
    try:
        asyncio.run(_run(settings, record))
    except sqlite3.Error as error:
        raise GateError(f"Cannot use the record in {settings.home}: {error}.") from None


async def _run(settings: Settings, record: Record) -> None:
    stop = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    await serve(settings, stop, record, _show_link)


def _first_run(settings: Settings, record: Record) -> Settings:
    home = Home(settings.home)
    if not sys.stdin.isatty():
        raise GateError(
            "There is no token, and no terminal to ask in. Set GATEBOT_TOKEN in the environment or in "
            f"{home.env}, or give --env-file: a .env in the current folder is not read unasked."
        )
    # A wrong folder is better refused before the trip to BotFather.
    choose_workspace(settings, read_meta(home.database), record)
    click.echo(_BOTFATHER)
    while True:
        try:
            token = parse_token(click.prompt("Token", hide_input=True))
        except ValueError as error:
            click.echo(f"That is {error}")
            continue
        settings = settings.model_copy(update={"token": SecretStr(token)})
        if asyncio.run(_may_be_right(settings)):
            home.create()
            home.save_token(token)
            click.echo(f"Saved in {home.env}.\n")
            return settings
        click.echo("Telegram does not know that token. Copy all of it, and try again.")


async def _may_be_right(settings: Settings) -> bool:
    telegram = Telegram(settings)
    try:
        await telegram.identify()
    except ChatError as error:
        return error.failure is not Failure.TOKEN
    finally:
        await telegram.close()
    return True


def _show_link(link: str) -> None:
    # Only here, as a bot that is paired need not carry it.
    import segno

    click.echo("\nTo become the owner, scan this or open the link, and tap Start. Keep it to yourself.\n")
    segno.make(link, micro=False).terminal(compact=True, border=2)
    click.echo(f"\n  {link}\n")
