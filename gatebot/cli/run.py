"""Run the bot until it is stopped.

The first run asks for a token, prints a pairing link, and takes the current folder as the workspace.
A later run in another folder asks whether to serve that one too.
"""

import asyncio
import signal
import sqlite3
import sys
from getpass import getpass

from pydantic import SecretStr

from gatebot.cli.current_folder import offer_current_folder
from gatebot.cli.parser import Arguments, Parser
from gatebot.core.errors import GateError
from gatebot.daemon.serve import serve
from gatebot.daemon.startup import Record, choose_workspace
from gatebot.ops.doctor.folders import check_caps
from gatebot.ops.workspaces import served_workspaces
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


def add_arguments(parser: Parser) -> None:
    parser.epilog = "Examples:\n  cd ~/my-agent && gatebot run\n  gatebot run --env-file bot.env"
    parser.add_env_file()
    record = parser.add_mutually_exclusive_group()
    for flag, value, help in (
        ("--move-record", Record.MOVE, "The workspace has moved: use the same record for its new place."),
        ("--new-record", Record.NEW, "Start a new record, keeping the old one, the token and the owner."),
    ):
        record.add_argument(
            flag, dest="record", action="store_const", const=value, default=Record.KEEP, help=help
        )


def run(arguments: Arguments) -> None:
    settings, record = load_settings(arguments.env_file), arguments.record
    if record is Record.KEEP and offer_current_folder(settings) and Home(settings.home).is_in_use():
        # The bot that is running has taken the folder on.
        return
    if not settings.token:
        settings = _first_run(settings, record)
    _mention_unenforced_caps(settings, record)
    start_logging(settings.secrets)
    try:
        asyncio.run(_run(settings, record))
    except sqlite3.Error as error:
        raise GateError(f"Cannot use the record in {settings.home}: {error}.") from None


def _mention_unenforced_caps(settings: Settings, record: Record) -> None:
    """On the first run only. After that, `doctor` says it."""
    home = Home(settings.home)
    if not read_meta(home.database).workspace:
        for finding in check_caps(home, served_workspaces(home, choose_workspace(settings, record))):
            print(finding.text, file=sys.stderr, flush=True)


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
    choose_workspace(settings, record)
    print(_BOTFATHER)
    while True:
        try:
            token = parse_token(getpass("Token: "))
        except ValueError as error:
            print(f"That is {error}")
            continue
        settings = settings.model_copy(update={"token": SecretStr(token)})
        if asyncio.run(_may_be_right(settings)):
            home.create()
            home.save_token(token)
            print(f"Saved in {home.env}.\n")
            return settings
        print("Telegram does not know that token. Copy all of it, and try again.")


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

    print("\nTo become the owner, scan this or open the link, and tap Start. Keep it to yourself.\n")
    segno.make(link, micro=False).terminal(compact=True, border=2)
    print(f"\n  {link}\n", flush=True)
