"""Ask the owner for words, a number or a choice. An answer approves nothing.

Repeat the same command to get the answer, which is all that it prints. Then run done.
"""

import sys

from gatebot.cli.agents_side import REFUSED, add_agent_options, add_id, add_wait, exit_code, print_status
from gatebot.cli.parser import Arguments, Parser
from gatebot.client.client import Client
from gatebot.core.text import visible

_EPILOG = """\
Examples:
  gatebot ask price "What should the large candle cost?" --number --wait 600
  gatebot ask colour "Which label?" --option Blue --option Green

Exits 0 with the answer, 3 while it waits, 4 if it was shelved or the id is in use, and 5 after done."""


def add_arguments(parser: Parser) -> None:
    parser.epilog = _EPILOG
    add_id(parser)
    parser.add_argument("question")
    parser.add_flag("--number", "The answer must be a number.")
    parser.add_argument(
        "--option", action="append", default=[], metavar="TEXT", help="A choice; give 2 to 8."
    )
    parser.add_argument("--agent", default="", metavar="NAME", help="Who asks.")
    parser.add_flag("--again", "Ask anew what was answered before.")
    add_wait(parser, "Wait this long for the answer; or 10m, 2h.")
    add_agent_options(parser)


def run(arguments: Arguments) -> int:
    status = Client(arguments.workspace).ask(
        arguments.id,
        arguments.question,
        number=arguments.number,
        options=arguments.option,
        agent=arguments.agent,
        wait=arguments.wait,
        again=arguments.again,
    )
    is_answered = status.state == "answered"
    if is_answered and not arguments.json:
        print(visible("\n".join(filter(None, [status.answer, *status.owner_files]))))
        print(f"Next: {status.next}", file=sys.stderr)
    else:
        print_status(status, arguments.json)
    if status.as_dict().get("refusal"):
        return REFUSED
    return 0 if is_answered else exit_code(status)
