"""Show what to do now and what to leave alone: GATE.md, read fresh. Counts as the agent's check-in."""

import json
import os
import re
from pathlib import Path

from gatebot.cli.agents_side import add_agent_options, print_json, word_on_the_bot
from gatebot.cli.parser import Arguments, Parser
from gatebot.client.client import Client
from gatebot.core.errors import GateError

_EXAMPLES = """\
Examples:
  gatebot inbox
  gatebot inbox --agent marketing --json
  gatebot inbox --wake --json | grep -q '"wakeAgent": true' && run-my-agent"""
_MAX_LISTED = 50


def add_arguments(parser: Parser) -> None:
    parser.epilog = _EXAMPLES
    parser.add_argument(
        "--agent", default="", metavar="NAME", help="Only this agent's packets, and unnamed ones."
    )
    parser.add_flag(
        "--wake",
        'For a scheduler: ids and states only, and {"wakeAgent": false} last if there is nothing to do.',
    )
    parser.add_argument(
        "--hermes-home",
        metavar="FOLDER",
        help="With --wake: the Hermes whose job this is, so that the owner can be told why its runs fail.",
    )
    add_agent_options(parser)


def run(arguments: Arguments) -> None:
    client = Client(arguments.workspace)
    if arguments.wake:
        _print_wake(client, arguments)
    elif arguments.json:
        print_json(client.inbox(arguments.agent).as_dict())
    else:
        inbox = client.inbox_text(arguments.agent)
        print(inbox.text)
        if inbox.served and not inbox.bot_running:
            print(word_on_the_bot(inbox))


def _print_wake(client: Client, arguments: Arguments) -> None:
    """Always succeeds: a scheduler that sees a failure wakes the agent to read it, at every tick."""
    try:
        wake = client.wake(arguments.agent, _last_error(arguments.hermes_home, client))
        to_do, is_due, fault, remark = wake.to_do, wake.wakeAgent, None, word_on_the_bot(wake)
    except (GateError, OSError) as error:
        to_do, is_due, fault = [], False, _cause(error)
        remark = f"Nothing is approved, because of a fault: {fault}"
    if arguments.json:
        print(json.dumps({"wakeAgent": is_due, "to_do": to_do, "error": fault}))
        return
    lines = [f"{item['state']}: {_plain_id(item['id'])}" for item in to_do[:_MAX_LISTED]]
    last = "Run `gatebot inbox` for each next step." if is_due else json.dumps({"wakeAgent": False})
    print("\n".join(filter(None, [*lines, remark, last])))


def _last_error(hermes_home: str | None, client: Client) -> str:
    if not hermes_home:
        return ""
    # Slow to import, and only Hermes's script needs it.
    from gatebot.harnesses.hermes.home import hermes_at

    try:
        job = hermes_at(Path(hermes_home)).job_for(client.workspace)
    except (GateError, OSError):
        return ""
    return job.failure if job else ""


def _cause(error: Exception) -> str:
    if not isinstance(error, PermissionError):
        return str(error)
    return (
        f"{error}. This user needs the workspace's group. A user service gets a new group only after "
        f"`sudo systemctl restart user@{os.getuid()}.service`, or a reboot."
    )


def _plain_id(packet_id: str) -> str:
    """An id can be a sentence, and Hermes aborts a job whose script prints certain ones."""
    return packet_id if re.fullmatch(r"[\w.-]+", packet_id) else "(an id that is more than one word)"
