"""File a packet for the owner to answer, and go on to other work: a later run gets the answer.

Repeating the same command is harmless.
"""

from gatebot.cli.agents_side import REFUSED, add_agent_options, add_id, print_status
from gatebot.cli.parser import Arguments, Parser, UsageError
from gatebot.client.client import Client
from gatebot.core.errors import PacketError
from gatebot.core.fields import FIELDS, standard_name

_EPILOG = """\
Examples:
  gatebot submit spring-ad --title "Launch the spring ad" --file ad.png \\
      --amount 300 --currency USD --not-authorized "budget increase"
  gatebot submit plan --title "Week 2" --topic plan --file plan.md --revise
  gatebot submit post --title "Publish it" --action publish --param channel=blog
  gatebot submit newsletter --again

Exits 0 once the packet is filed, now or earlier; 4 if the id is in use; 2 if it is no valid packet."""


def add_arguments(parser: Parser) -> None:
    parser.epilog = _EPILOG
    add_id(parser)
    add = parser.add_argument
    add("--title", help="The headline. Without it, the manifest in packets/ID/ is kept and amended.")
    add("--summary", help="What is proposed, and why.")
    add(
        "--file",
        action="append",
        default=[],
        help="A file to send; repeat it for more. Default: those already in packets/ID/.",
    )
    add("--topic", help='The kind of decision. "plan" makes it the standing plan.')
    add("--agent", metavar="NAME", help="Who asks.")
    add(
        "--option",
        action="append",
        dest="options",
        metavar="TEXT",
        help="A choice, in place of Approve; give 2 to 8.",
    )
    add("--amount", metavar="NUMBER", help="Money that an approval commits.")
    add("--currency", metavar="CODE", help="The amount's currency, such as USD.")
    add(
        "--not-authorized", action="append", metavar="TEXT", help="Something that an approval does not cover."
    )
    add(
        "--expires",
        "--deadline",
        dest="expires_utc",
        metavar="TIME",
        help="No answer or claim after this time, or this long from now, such as 2h.",
    )
    add("--valid-for", metavar="SPAN", help="How long an approval can be claimed. Default: 30d.")
    parser.add_flag("--urgent", "First in the queue, and rings in quiet hours.")
    add("--action", metavar="NAME", help="An action for the bot to run on approval.")
    add("--param", action="append", default=[], metavar="NAME=VALUE", help="For --action.")
    add("--field", action="append", default=[], metavar="NAME=VALUE", help="More for the card.")
    parser.add_flag("--revise", "Replace a waiting or approved packet's content.")
    parser.add_flag("--again", "Ask anew for what is done, failed or expired.")
    add_agent_options(parser)


def run(arguments: Arguments) -> int:
    try:
        result = Client(arguments.workspace).submit(
            arguments.id,
            _fields(arguments),
            arguments.file or None,
            revise=arguments.revise,
            again=arguments.again,
        )
    except PacketError as error:
        raise UsageError(f"Not filed: {error}") from None
    if result.refusal:
        print_status(result, arguments.json, "Not filed.")
        return REFUSED
    print_status(result, arguments.json, "Filed." if result.written else "Already filed; nothing changed.")
    return 0


def _fields(arguments: Arguments) -> dict[str, object]:
    own = _pairs("--field", arguments.field)
    if taken := [name for name in own if standard_name(name) in FIELDS and name != "expects"]:
        raise UsageError(f"--field cannot set {taken[0]}, which has a meaning of its own.")
    given = vars(arguments) | {"params": _pairs("--param", arguments.param)}
    return {name: given[name] for name in FIELDS if given.get(name)} | own


def _pairs(option: str, given: list[str]) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for pair in given:
        name, equals, value = pair.partition("=")
        if not name or not equals or name in pairs:
            raise UsageError(f"{option}: write NAME=VALUE, and give each name once")
        pairs[name] = value
    return pairs
