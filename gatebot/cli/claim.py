"""`gatebot claim`"""

import shlex
from pathlib import Path

import click

from gatebot.cli.agent import EXIT_CODES_HELP, agent_options, exit_code, finish, id_argument
from gatebot.client.claim import Claim, claim
from gatebot.client.desk import Desk

_EXAMPLES = """\b
Examples:
  gatebot claim spring-ad
  claim=$(gatebot claim spring-ad --json) && publish "$(jq -r .path <<<"$claim")\""""
# Taken from the signed entry, not from the unsigned state.json.
_SIGNED = ("owner_words", "owner_files", "choice", "amount", "currency", "not_authorized", "expires_utc")


@click.command(epilog=f"{_EXAMPLES}\n\n{EXIT_CODES_HELP}")
@id_argument
@agent_options
def command(packet_id: str, workspace: Path, as_json: bool) -> None:
    """Take up an approval. Act only if this exits 0, which it does once for each approval.

    It prints the path of a verified copy of what was approved, with the owner's words and limits.
    Work from that copy, then report with done.
    """
    desk = Desk(workspace)
    result = claim(desk, packet_id)
    if not isinstance(result, Claim):
        finish(desk, result, exit_code(result), as_json=as_json, lead="Not claimed. Do not act.", path=None)
    done = f"gatebot done {shlex.quote(packet_id)}"
    finish(
        desk,
        result.packet,
        0,
        as_json=as_json,
        lead="Claimed: this run, and no other, may act on it.",
        path=str(result.path),
        next=f"Do it once, from the files in path. Then run `{done}`, or `{done} --failed` if it failed.",
        **{name: result.entry[name] for name in _SIGNED},
    )
