"""Report on an approval, an answer, or an instruction from the owner."""

from gatebot.cli.agents_side import REFUSED, add_agent_options, add_id, exit_code, print_status
from gatebot.cli.parser import Arguments, Parser
from gatebot.client.client import Client

_EPILOG = """\
Examples:
  gatebot done spring-ad --note "Live as campaign 8841" --spent 142.50
  gatebot done spring-ad --failed --note "The card was declined"
  gatebot done newsletter --unknown --note "The send timed out"

Exits 0 once the report is recorded. With no approval to report on, it exits 3, 4 or 5, as check does."""


def add_arguments(parser: Parser) -> None:
    parser.epilog = _EPILOG
    add_id(parser)
    outcome = parser.add_mutually_exclusive_group()
    for name, help in (
        ("failed", "You know that it did not happen. The owner can approve another try."),
        ("unknown", "You cannot tell whether it happened, as after a timeout. The owner is asked to check."),
    ):
        outcome.add_argument(
            f"--{name}", dest="outcome", action="store_const", const=name, default="done", help=help
        )
    parser.add_argument("--note", default="", help="What happened. The owner sees it on the card.")
    parser.add_argument(
        "--spent",
        metavar="AMOUNT",
        help='What it really cost. If the packet has no currency, name one: "900 USD".',
    )
    parser.add_argument(
        "--approval", metavar="ID", help="The approval that claim printed. Default: the one taken up."
    )
    add_agent_options(parser)


def run(arguments: Arguments) -> int:
    result = Client(arguments.workspace).done(
        arguments.id,
        outcome=arguments.outcome,
        note=arguments.note,
        approval=arguments.approval,
        spent=arguments.spent,
    )
    if result.refusal:
        print_status(result, arguments.json, f"Not recorded. {result.refusal}")
        return exit_code(result) or REFUSED
    print_status(result, arguments.json, "Recorded.")
    return 0
