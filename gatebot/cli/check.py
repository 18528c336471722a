"""Show a packet's state and the next step. It changes nothing: to act, use claim."""

from gatebot.cli.agents_side import (
    EXIT_CODES_HELP,
    add_accept_edits,
    add_agent_options,
    add_id,
    add_wait,
    exit_code,
    print_status,
)
from gatebot.cli.parser import Arguments, Parser
from gatebot.client.client import Client

_EXAMPLES = """\
Examples:
  gatebot check spring-ad
  gatebot check spring-ad --wait 600 --json"""


def add_arguments(parser: Parser) -> None:
    parser.epilog = f"{_EXAMPLES}\n\n{EXIT_CODES_HELP}"
    add_id(parser)
    add_wait(parser, "Wait this long for an answer; or 10m, 2h.")
    add_accept_edits(parser)
    add_agent_options(parser)


def run(arguments: Arguments) -> int:
    status = Client(arguments.workspace).check(arguments.id, arguments.wait)
    print_status(status, arguments.json)
    return exit_code(status, arguments.accept_edits)
