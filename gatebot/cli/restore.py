"""Bring a record back from FILE, which `gatebot backup` wrote; "-" is standard input.

Stop the bot first. A record that is already there, damaged or not, is kept in HOME/old-records/. Leave the
workspaces as they are, because answers given since the backup are taken from their decisions.json when the
bot starts. Approvals that were not yet spent become unconfirmed.
"""

import sys
from contextlib import nullcontext
from pathlib import Path

from gatebot.cli.parser import Arguments, Parser
from gatebot.ops.backup import restore
from gatebot.ops.ownership import own_home
from gatebot.ops.workspaces import served_workspaces
from gatebot.settings import load_settings
from gatebot.store.agent_keys import AgentKeys
from gatebot.store.database import read_meta


def add_arguments(parser: Parser) -> None:
    parser.epilog = "Example:\n  gatebot restore ~/gatebot-2027-01-04.tar.gz"
    parser.add_argument("file", type=Path, metavar="FILE")
    parser.add_env_file()


def run(arguments: Arguments) -> None:
    settings = load_settings(arguments.env_file)
    home = own_home(settings)
    with nullcontext(sys.stdin.buffer) if arguments.file == Path("-") else arguments.file.open("rb") as file:
        restored = restore(home, file)
    print(f"Restored the record to {home.root}.")
    if restored.old_record:
        print(f"The record that was there is kept in {restored.old_record}.")
    for path in restored.kept:
        print(f"Kept {path} as it was, in place of the backup's.")
    for workspace in served_workspaces(home):
        print(f"It serves {workspace.path} as {workspace.name}.")
    print("If a workspace is missing here or has moved, add it, so that what it spent counts.")
    for agent in AgentKeys(home.root).all():
        print(f"The key of the agent {agent.name} is disabled. For a new one: gatebot agent add {agent.name}")
    recorded = read_meta(home.database).workspace
    if settings.workspace and recorded and settings.workspace != Path(recorded):
        print(
            f"GATEBOT_WORKSPACE is {settings.workspace}, not {recorded}. If the folder has moved there, "
            "start the bot once with `gatebot run --move-record`.\n"
            "  With Docker: docker compose run --rm gatebot run --move-record"
        )
    print("Start the bot: it takes any later answers from decisions.json.")
