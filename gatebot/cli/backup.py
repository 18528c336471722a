"""Write the record, its key, the snapshots, HOME/.env and actions.toml to FILE.

The bot can keep running. FILE must be new and outside every workspace; "-" is standard output.
"""

import sys
from pathlib import Path

from gatebot.cli.parser import Arguments, Parser
from gatebot.core.errors import GateError
from gatebot.ops.backup import back_up, back_up_to_stream
from gatebot.settings import load_settings
from gatebot.store.home import Home


def add_arguments(parser: Parser) -> None:
    parser.epilog = "Example:\n  gatebot backup ~/gatebot-$(date +%F).tar.gz"
    parser.add_argument("file", type=Path, metavar="FILE")
    parser.add_env_file()


def run(arguments: Arguments) -> None:
    file = arguments.file
    home = Home(load_settings(arguments.env_file).home)
    if file != Path("-"):
        back_up(home, file)
        print(f"Wrote {file}. It holds the bot's secrets, so keep it where the agent cannot read it.")
    elif sys.stdout.isatty():
        raise GateError("A backup is not text. Redirect the output, or give a file's name.")
    else:
        back_up_to_stream(home, sys.stdout.buffer)
