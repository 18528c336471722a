"""What the agent's commands share: their options, exit codes and the way a packet is printed."""

import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

import click

from gatebot.client.desk import Desk
from gatebot.client.facts import packet_facts
from gatebot.core.briefing import prefixed, quoted
from gatebot.core.packet import Packet, State
from gatebot.core.text import visible
from gatebot.workspace.layout import PACKETS

REFUSED = 4
BOT_DOWN = "The bot is not running. Packets reach the owner, and answers arrive, once it is."

_EXIT_CODES = {State.APPROVED: 0, State.WAITING: 3} | dict.fromkeys(
    (State.CLAIMED, State.UNCONFIRMED, State.DONE, State.FAILED), 5
)
EXIT_CODES_HELP = """\b
Exit codes:
  0  approved
  3  waiting
  4  shelved, modify, expired, changed, invalid, duplicate, idle, missing
  5  claimed, unconfirmed, done, failed
  1  a fault; 2  wrong usage"""

# A shell completes an id as its folder's path.
id_argument = click.argument(
    "packet_id", metavar="ID", callback=lambda _, __, text: text.rstrip("/").removeprefix(f"{PACKETS}/")
)
workspace_option = click.option(
    "--workspace",
    type=Path,
    default=".",
    envvar="GATEBOT_WORKSPACE",
    metavar="FOLDER",
    help="The folder that holds packets/. Default: $GATEBOT_WORKSPACE, then this one.",
)


def agent_options(command: Callable[..., None]) -> Callable[..., None]:
    as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
    return workspace_option(as_json(command))


def exit_code(packet: Packet) -> int:
    return _EXIT_CODES.get(packet.state, REFUSED)


def print_json(facts: dict[str, Any]) -> None:
    click.echo(json.dumps(facts, indent=2))


def finish(desk: Desk, packet: Packet, code: int, *, as_json: bool, lead: str = "", **more: Any) -> NoReturn:
    """Prints the packet and exits. `more` adds to its facts, or replaces some."""
    facts = packet_facts(packet) | {"bot_running": desk.bot_is_up} | more
    if as_json:
        print_json(facts)
    else:
        click.echo(visible("\n".join(filter(None, [lead, *_lines(facts)]))))
    sys.exit(code)


def _lines(facts: dict[str, Any]) -> list[str]:
    lines = [f"{facts['id']}: {facts['state']}"]
    lines += (f"{name}: {facts[name]}" for name in ("path", "approval", "expires_utc") if facts.get(name))
    if facts["amount"]:
        lines.append(f"amount: {facts['amount']} {facts['currency'] or ''}".rstrip())
    lines += (f"{name}: {quoted(facts[name], 2000)}" for name in ("choice", "error", "note") if facts[name])
    lines += (f"not_authorized: {quoted(limit, 2**20)}" for limit in facts.get("not_authorized", ()))
    answers = facts["instructions"] if facts["state"] == State.MODIFY else [facts]
    for answer in answers:
        if answer["owner_words"] or answer["owner_files"]:
            lines.append(f"The owner, on revision {answer['revision']}:")
            lines += [prefixed(answer["owner_words"], "> ")] if answer["owner_words"] else []
            lines += (f"> (attached: {file})" for file in answer["owner_files"])
    return [*lines, f"Next: {facts['next']}", "" if facts["bot_running"] else BOT_DOWN]
