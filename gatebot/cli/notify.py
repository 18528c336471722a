"""Send the owner a message that needs no answer, such as a report or a warning.

Repeating it sends nothing more: with --id, ever; without, on the same day (UTC). Another text
under the same --id is a new message, and takes the place of one that has yet to be sent.
"""

from gatebot.cli.agents_side import REFUSED, add_agent_options, packet_id, print_status
from gatebot.cli.parser import Arguments, Parser
from gatebot.client.client import Client

_EPILOG = """\
Examples:
  gatebot notify "12 orders today, 340 USD" --file orders.csv
  gatebot notify "The disk is nearly full" --id disk-full"""


def add_arguments(parser: Parser) -> None:
    parser.epilog = _EPILOG
    parser.add_argument("text", help="Its first line is the headline.")
    parser.add_argument("--file", action="append", default=[], help="A file to send; repeat it for more.")
    parser.add_argument(
        "--id", type=packet_id, help="The packet's id. Default: one made from the day and the content."
    )
    parser.add_argument("--agent", default="", metavar="NAME", help="Who sends it.")
    add_agent_options(parser)


def run(arguments: Arguments) -> int:
    result = Client(arguments.workspace).notify(
        arguments.text, arguments.file, packet_id=arguments.id, agent=arguments.agent
    )
    if result.refusal:
        print_status(result, arguments.json, "Not filed.")
        return REFUSED
    print_status(
        result, arguments.json, "Filed." if result.written else "Already filed; nothing more is sent."
    )
    return 0
