"""Take up an approval. Act only if this exits 0, which it does once for each approval.

It prints the path of a copy of what was approved, with the owner's words and limits. Work from that
copy, then report with done. It needs the running bot, and waits up to 30 s while the owner can still undo.
"""

from gatebot.cli.agents_side import (
    EXIT_CODES_HELP,
    add_accept_edits,
    add_agent_options,
    add_id,
    exit_code,
    print_status,
)
from gatebot.cli.parser import Arguments, Parser
from gatebot.client.client import Client
from gatebot.client.results import NotApproved

_EXAMPLES = """\
Examples:
  gatebot claim spring-ad
  claim=$(gatebot claim spring-ad --json) && publish "$(jq -r .path <<<"$claim")\""""


def add_arguments(parser: Parser) -> None:
    parser.epilog = f"{_EXAMPLES}\n\n{EXIT_CODES_HELP}"
    add_id(parser)
    add_accept_edits(parser)
    add_agent_options(parser)


def run(arguments: Arguments) -> int:
    try:
        claim = Client(arguments.workspace).claim(arguments.id, accept_edits=arguments.accept_edits)
    except NotApproved as refusal:
        print_status(refusal.status, arguments.json, "Not claimed. Do not act.", path=None)
        return exit_code(refusal.status)
    print_status(claim, arguments.json, "Claimed: this run, and no other, may act on it.")
    return 0
