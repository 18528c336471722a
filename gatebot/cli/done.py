"""`gatebot done`"""

from pathlib import Path

import click

from gatebot.cli.agent import REFUSED, agent_options, exit_code, finish, id_argument
from gatebot.client.desk import Desk
from gatebot.client.report import report

_EPILOG = """\b
Examples:
  gatebot done spring-ad --note "Live as campaign 8841"
  gatebot done spring-ad --failed --note "The card was declined"

Exits 0 once the report is recorded. With no approval to report on, it exits 3, 4 or 5, as check does."""


@click.command(epilog=_EPILOG)
@id_argument
@click.option("--failed", is_flag=True, help="It did not happen. The owner can approve another try.")
@click.option("--note", default="", help="What happened. The owner sees it on the card.")
@click.option("--approval", metavar="ID", help="The approval that claim printed. Default: the one taken up.")
@agent_options
def command(
    packet_id: str, failed: bool, note: str, approval: str | None, workspace: Path, as_json: bool
) -> None:
    """Report on an approval, and give the manifest a finished status."""
    desk = Desk(workspace)
    result = report(desk, packet_id, failed=failed, note=note, approval=approval)
    if result.refusal:
        code, lead = exit_code(result.packet) or REFUSED, f"Not recorded. {result.refusal}"
    else:
        code, lead = 0, "Recorded."
    finish(desk, result.packet, code, as_json=as_json, lead=lead, refusal=result.refusal or None)
