"""Check the set-up, and say how to fix what is wrong. Exits 1 if a check fails.

It changes nothing, and the bot can keep running. With --live it runs a one-minute test in your
Telegram chat instead, which records no decision.
"""

import asyncio
import sys
from functools import partial

from gatebot.cli.parser import Arguments, Parser
from gatebot.ops.doctor.checkup import check_up
from gatebot.ops.doctor.finding import Level
from gatebot.ops.doctor.live import live_test
from gatebot.ops.ownership import own_home
from gatebot.settings import load_settings

_COLOURS = {Level.OK: 32, Level.WARN: 33, Level.FAIL: 31}


def add_arguments(parser: Parser) -> None:
    parser.add_env_file()
    parser.add_flag("--live", "Try a picture, a tap, a reply and an edit. Stop the bot first.")
    parser.add_argument("--profile", metavar="NAME", help="The Hermes profile to look at.")


def run(arguments: Arguments) -> int:
    settings = load_settings(arguments.env_file)
    home = own_home(settings)
    if arguments.live:
        asyncio.run(live_test(settings, home, partial(print, flush=True)))
        print("The test passed, and nothing was recorded. Start the bot again.")
        return 0
    failed = False
    for finding in check_up(settings, home, arguments.env_file, arguments.profile):
        level = f"{finding.level:<4}"
        if sys.stdout.isatty():
            level = f"\x1b[{_COLOURS[finding.level]}m{level}\x1b[0m"
        print(f"{level}  {finding.subject:<10}  {finding.text}")
        failed |= finding.level is Level.FAIL
    return int(failed)
