"""`gatebot inbox`"""

import json
import re
from pathlib import Path

import click

from gatebot.cli.agent import BOT_DOWN, agent_options, print_json
from gatebot.client.desk import Desk
from gatebot.client.facts import briefing_facts
from gatebot.client.inbox import inbox
from gatebot.client.wake import should_wake
from gatebot.core.errors import GateError
from gatebot.core.packet import Packet

_EXAMPLES = """\b
Examples:
  gatebot inbox
  gatebot inbox --agent marketing --json
  gatebot inbox --wake | grep -q '"wakeAgent": false' || run-my-agent"""
_MAX_LISTED = 50


@click.command(epilog=_EXAMPLES)
@click.option("--agent", default="", metavar="NAME", help="Only this agent's packets, and unnamed ones.")
@click.option(
    "--wake",
    is_flag=True,
    help='For a scheduler: ids and states only, and {"wakeAgent": false} last if there is nothing to do.',
)
@agent_options
def command(agent: str, wake: bool, workspace: Path, as_json: bool) -> None:
    """Show what to do now and what to leave alone: GATE.md, read fresh. Counts as the agent's check-in."""
    desk = Desk(workspace)
    if wake:
        _print_wake(desk, agent, as_json)
    elif as_json:
        print_json(briefing_facts(inbox(desk, agent)) | {"bot_running": desk.bot_is_up})
    else:
        # Jinja takes long to import, and the frequent --wake does without it.
        from gatebot.workspace.gate_md import render_gate_md

        click.echo(render_gate_md(inbox(desk, agent)) + ("" if desk.bot_is_up else f"\n{BOT_DOWN}"))


def _print_wake(desk: Desk, agent: str, as_json: bool) -> None:
    """Always succeeds: a scheduler that sees a failure wakes the agent to read it, at every tick."""
    try:
        to_do = inbox(desk, agent).to_do
        is_due, fault = should_wake(desk, agent, to_do), None
    except (GateError, OSError) as error:
        to_do, is_due, fault = [], False, str(error)
    if as_json:
        items = [{"id": packet.id, "state": packet.state} for packet in to_do]
        click.echo(json.dumps({"wakeAgent": is_due, "to_do": items, "error": fault}))
        return
    lines = [f"{packet.state}: {_plain_id(packet)}" for packet in to_do[:_MAX_LISTED]]
    if fault:
        lines.append(f"Nothing is approved, because of a fault: {fault}")
    elif not desk.bot_is_up:
        lines.append(BOT_DOWN)
    lines.append("Run `gatebot inbox` for each next step." if is_due else json.dumps({"wakeAgent": False}))
    click.echo("\n".join(lines))


def _plain_id(packet: Packet) -> str:
    """An id can be a sentence, and Hermes aborts a job whose script prints certain ones."""
    return packet.id if re.fullmatch(r"[\w.-]+", packet.id) else "(an id that is more than one word)"
