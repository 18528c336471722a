"""Run a command once the owner has approved exactly that command, in this folder.

The first run asks, and runs nothing. A later one with the same words runs it, once, with no shell.
"""

import os
import shlex
import signal
import sys
from contextlib import suppress
from functools import partial

from gatebot.cli.agents_side import add_wait, packet_id
from gatebot.cli.parser import Arguments, Parser, UsageError
from gatebot.client.call_rules import Verdict, load_rules
from gatebot.client.calls import CallChanged, refusal_text
from gatebot.client.client import Client
from gatebot.client.command import has_piped_input, run_approved
from gatebot.client.connect import connect
from gatebot.client.covering import command_call, stored_call_now
from gatebot.client.results import NotApproved
from gatebot.core.call import EXEC, Call
from gatebot.core.errors import GateError

FAULT, WAITING, REFUSED = 69, 75, 77
_EPILOG = """\
Examples:
  gatebot exec -- ./deploy.sh production
  gatebot exec --wait 600 --file plan.out --title "Apply the plan" -- terraform apply plan.out
  gatebot exec --id call-4f0c…

Exits with the command's own code. If it ran nothing: 75 waiting or paused, 77 refused, 69 a fault."""


def add_arguments(parser: Parser) -> None:
    parser.epilog = _EPILOG
    parser.add_argument(
        "command", nargs="*", metavar="COMMAND", help="The program and its arguments, after --."
    )
    parser.add_argument("--id", type=packet_id, help="Run the command that is filed under this id.")
    parser.add_argument("--title", default="", help="The card's headline. Default: the command.")
    parser.add_argument(
        "--file",
        action="append",
        default=[],
        help="A file to show; the command runs only while it is unchanged.",
    )
    add_wait(parser, "Wait this long for the answer; or 10m, 2h. Default: do not wait.")
    parser.add_workspace()


def run(arguments: Arguments) -> int:
    if bool(arguments.command) == bool(arguments.id) or (arguments.id and arguments.file):
        raise UsageError("give a command after --, or --id alone.")
    try:
        code = _run(arguments)
    except NotApproved as refusal:
        return _say(
            refusal_text(refusal.status),
            WAITING if refusal.status.state in ("waiting", "paused") else REFUSED,
        )
    except CallChanged as error:
        return _say(f"Not run. {error}", REFUSED)
    except (GateError, OSError) as error:
        return _say(f"Not run. {error}", FAULT)
    if code < 0:
        # So that whoever started this sees the same end as the command's.
        with suppress(OSError):
            signal.signal(-code, signal.SIG_DFL)
        os.kill(os.getpid(), -code)
    return code if code >= 0 else 128 - code


def _run(arguments: Arguments) -> int:
    client = Client(arguments.workspace)
    if arguments.id:
        call = connect(client.workspace).filed_call(arguments.id)
        if call.has_input or has_piped_input(unless_idle=True):
            return _say("Not run: --id cannot go with piped input. Repeat the whole command line.", REFUSED)
        work_out = partial(stored_call_now, call)
    else:
        folder = os.path.realpath(".")
        work_out = partial(command_call, arguments.command, arguments.file, folder, has_piped_input())
        call = work_out()
    if not call.argv:
        return _say("Not run: only its own harness can make that call. Make it again there.", REFUSED)
    judged = load_rules(client.workspace).judge_command(_as_typed(call), call.folder)
    if judged.verdict is Verdict.REFUSE:
        return _say(f"Not run: {judged.reason} Do not work around it.", REFUSED)
    return run_approved(client, work_out, arguments.wait, arguments.title)


def _as_typed(call: Call) -> str:
    return shlex.join(call.argv or ()) if call.via == EXEC else str(call.arguments["command"])


def _say(text: str, code: int) -> int:
    print(f"gatebot: {text}", file=sys.stderr)
    return code
