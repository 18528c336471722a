"""`gatebot submit`"""

from pathlib import Path
from typing import Any

import click

from gatebot.cli.agent import REFUSED, agent_options, finish, id_argument
from gatebot.client.desk import Desk
from gatebot.client.submit import Proposal, submit
from gatebot.core.errors import PacketError
from gatebot.core.fields import standard_name
from gatebot.core.manifest import Manifest

_EPILOG = """\b
Examples:
  gatebot submit spring-ad --title "Launch the spring ad" --file ad.png \\
      --amount 300 --currency USD --not-authorized "budget increase"
  gatebot submit plan --title "Week 2" --topic plan --file plan.md --revise
  gatebot submit post --title "Publish it" --action publish --param channel=blog
  gatebot submit newsletter --again

Exits 0 once the packet is filed, now or earlier; 4 if the id is in use; 2 if it is no valid packet."""


def _pairs(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    pairs = {name: value for name, found, value in (pair.partition("=") for pair in given) if name and found}
    if len(pairs) < len(given):
        raise click.BadParameter("write NAME=VALUE, and give each name once")
    return pairs


@click.command(epilog=_EPILOG)
@id_argument
@click.option("--title", help="The headline. Without it, the manifest in packets/ID/ is kept and amended.")
@click.option("--summary", help="What is proposed, and why.")
@click.option(
    "--file",
    "files",
    multiple=True,
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A file to send; repeat it for more. Default: those already in packets/ID/.",
)
@click.option("--topic", help='The kind of decision. "plan" makes it the standing plan.')
@click.option("--agent", metavar="NAME", help="Who asks.")
@click.option("--option", "options", multiple=True, help="A choice, in place of Approve; give 2 to 8.")
@click.option("--amount", metavar="NUMBER", help="Money that an approval commits.")
@click.option("--currency", metavar="CODE", help="The amount's currency, such as USD.")
@click.option("--not-authorized", multiple=True, help="Something that an approval does not cover.")
@click.option("--expires", "--deadline", "expires_utc", metavar="TIME", help="No answer or claim after this.")
@click.option("--valid-for", metavar="SPAN", help="How long an approval can be claimed. Default: 30d.")
@click.option("--urgent", is_flag=True, help="First in the queue, and rings in quiet hours.")
@click.option("--action", metavar="NAME", help="An action for the bot to run on approval.")
@click.option("--param", "params", multiple=True, callback=_pairs, metavar="NAME=VALUE", help="For --action.")
@click.option("--field", multiple=True, callback=_pairs, metavar="NAME=VALUE", help="More for the card.")
@click.option("--revise", is_flag=True, help="Replace a waiting or approved packet's content.")
@click.option("--again", is_flag=True, help="Ask anew for what is done, failed or expired.")
@agent_options
def command(
    packet_id: str,
    files: tuple[Path, ...],
    field: dict[str, str],
    revise: bool,
    again: bool,
    workspace: Path,
    as_json: bool,
    **given: Any,
) -> None:
    """File a packet for the owner to answer, then stop: a later run gets the answer.

    Repeating the same command is harmless.
    """
    if taken := [name for name in field if standard_name(name) in Manifest.model_fields]:
        raise click.UsageError(f"--field cannot set {taken[0]}, which has a meaning of its own.")
    fields = {name: given[name] for name in Manifest.model_fields if given.get(name)} | field
    fields = {name: list(value) if isinstance(value, tuple) else value for name, value in fields.items()}
    desk = Desk(workspace)
    try:
        result = submit(desk, Proposal(packet_id, fields, list(files), revise, again))
    except PacketError as error:
        raise click.UsageError(f"Not filed: {error}") from None
    if result.refusal:
        code, lead, more = REFUSED, "Not filed.", {"next": result.refusal}
    else:
        code, lead, more = 0, "Filed." if result.written else "Already filed; nothing changed.", {}
    finish(desk, result.packet, code, as_json=as_json, lead=lead, written=result.written, **more)
