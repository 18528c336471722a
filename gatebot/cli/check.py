"""`gatebot check`"""

from pathlib import Path

import click

from gatebot.cli.agent import EXIT_CODES_HELP, agent_options, exit_code, finish, id_argument
from gatebot.client.check import check
from gatebot.client.desk import Desk
from gatebot.core.times import parse_duration

_EXAMPLES = """\b
Examples:
  gatebot check spring-ad
  gatebot check spring-ad --wait 600 --json"""


def _seconds(text: str) -> float:
    return parse_duration(text if text[-1:].isalpha() else f"{text}s")


@click.command(epilog=f"{_EXAMPLES}\n\n{EXIT_CODES_HELP}")
@id_argument
@click.option(
    "--wait", type=_seconds, default="0", metavar="SECONDS", help="Wait this long for an answer; or 10m, 2h."
)
@agent_options
def command(packet_id: str, wait: float, workspace: Path, as_json: bool) -> None:
    """Show a packet's state and the next step. It changes nothing: to act, use claim."""
    desk, packet = check(Desk(workspace), packet_id, wait)
    finish(desk, packet, exit_code(packet), as_json=as_json)
