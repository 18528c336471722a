"""Close a packet's card, or give up an approval that has not been claimed."""

from gatebot.cli.agents_side import REFUSED, add_agent_options, add_id, exit_code, print_status
from gatebot.cli.parser import Arguments, Parser
from gatebot.client.client import Client

_EPILOG = """\
Example:
  gatebot withdraw spring-ad

Exits 0 once it is withdrawn; otherwise 4 or 5, as check does."""


def add_arguments(parser: Parser) -> None:
    parser.epilog = _EPILOG
    add_id(parser)
    add_agent_options(parser)


def run(arguments: Arguments) -> int:
    result = Client(arguments.workspace).withdraw(arguments.id)
    if result.refusal:
        print_status(result, arguments.json, f"Not withdrawn. {result.refusal}")
        return exit_code(result) or REFUSED
    print_status(result, arguments.json, "Withdrawn.")
    return 0
