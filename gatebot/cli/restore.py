"""Bring a record back from FILE, which `gatebot backup` wrote; "-" is standard input.

It overwrites no record: stop the bot and move a damaged gatebot.db aside first, with its -wal and -shm
files. Leave the workspaces as they are, because answers given since the backup are taken from their
decisions.json when the bot starts. Approvals that were not yet spent become unconfirmed.
"""

import sys
from contextlib import nullcontext
from pathlib import Path

from gatebot.cli.parser import Arguments, Parser
from gatebot.ops.backup import restore
from gatebot.ops.ownership import own_home
from gatebot.ops.workspaces import served_workspaces
from gatebot.settings import load_settings


def add_arguments(parser: Parser) -> None:
    parser.epilog = "Example:\n  gatebot restore ~/gatebot-2027-01-04.tar.gz"
    parser.add_argument("file", type=Path, metavar="FILE")
    parser.add_env_file()


def run(arguments: Arguments) -> None:
    home = own_home(load_settings(arguments.env_file))
    with nullcontext(sys.stdin.buffer) if arguments.file == Path("-") else arguments.file.open("rb") as file:
        kept = restore(home, file)
    print(f"Restored the record to {home.root}.")
    for path in kept:
        print(f"Kept {path} as it was, in place of the backup's.")
    for workspace in served_workspaces(home):
        print(f"It serves {workspace.path} as {workspace.name}.")
    print("Start the bot: it takes any later answers from decisions.json.")
