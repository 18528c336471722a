"""Write the approvals as a CSV file: those of a month, a year, or all. The bot can be running or stopped.

An outcome that begins with "released" no longer counts against the caps. Every other row counts with the
larger of its amount and what was spent.
"""

import sys
import time
from pathlib import Path

from gatebot.cli.parser import Arguments, Parser
from gatebot.core.errors import GateError
from gatebot.core.month import parse_month
from gatebot.core.text import quoted
from gatebot.core.times import local_day
from gatebot.ops.export import export_approvals, save_export
from gatebot.settings import load_settings


def add_arguments(parser: Parser) -> None:
    parser.epilog = "Example:\n  gatebot export 2027-01 --output january.csv"
    parser.add_argument("month", nargs="*", metavar="WHEN", help="Such as 2027-01, jan, last month or 2027.")
    parser.add_argument("--output", type=Path, metavar="FILE", help="A new file. Default: standard output.")
    parser.add_env_file()


def run(arguments: Arguments) -> None:
    settings = load_settings(arguments.env_file)
    typed = " ".join(arguments.month)
    try:
        month = parse_month(typed, local_day(time.time(), settings.timezone))
    except ValueError as error:
        raise GateError(
            f"{quoted(typed)} is not a month or a year: {error}, or leave it out for all."
        ) from None
    export = export_approvals(settings, month)
    if arguments.output in (None, Path("-")):
        sys.stdout.buffer.write(export.data)
        return
    save_export(export, arguments.output)
    print(f"Wrote {arguments.output}. Approvals in it: {export.count:,}.")
