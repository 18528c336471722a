"""Write `shelved` or `expired` as the status of each packet that is so, and has not changed since.

It is for dashboards that go by the manifest's status. A packet that the owner reopened gets
`awaiting_owner` back.
"""

from gatebot.cli.agents_side import add_agent_options, print_json
from gatebot.cli.parser import Arguments, Parser
from gatebot.client.client import Client
from gatebot.core.text import visible

_EPILOG = """\
Examples:
  gatebot tidy
  gatebot tidy --workspace ~/marketing --json

Exits 0, or 1 if a manifest could not be written."""


def add_arguments(parser: Parser) -> None:
    parser.epilog = _EPILOG
    add_agent_options(parser)


def run(arguments: Arguments) -> int:
    result = Client(arguments.workspace).tidy()
    if arguments.json:
        print_json(result.as_dict())
    else:
        lines = [f"{item['id']}: {item['status']}" for item in result.tidied]
        lines += (f"{item['id']}: not written: {item['error']}" for item in result.failed)
        print(visible("\n".join(lines)) or "Nothing to tidy.")
    return 1 if result.failed else 0
