"""What the agent's commands share: their options, exit codes and the way a packet is printed."""

import json
from typing import Any

from gatebot.cli.parser import Parser, checked
from gatebot.client.results import Result, Status
from gatebot.core.text import prefixed, quoted, visible
from gatebot.workspace.layout import NOT_SERVED, PACKETS

REFUSED = 4
_BOT_DOWN = "The bot is not running. Packets reach the owner, and approvals can be claimed, once it is."
_EXIT_CODES = {
    "approved": 0,
    "waiting": 3,
    "paused": 3,
    "claimed": 5,
    "unconfirmed": 5,
    "done": 5,
    "failed": 5,
}
EXIT_CODES_HELP = """\
Exit codes:
  0  approved; amended, with --accept-edits
  3  waiting, paused
  4  amended, shelved, modify, expired, changed, invalid, duplicate, idle, missing, answered, sent
  5  claimed, unconfirmed, done, failed
  1  a fault; 2  wrong usage"""


def add_id(parser: Parser) -> None:
    parser.add_argument("id", metavar="ID", type=packet_id)


def packet_id(text: str) -> str:
    """A shell completes an id as its folder's path."""
    return text.rstrip("/").removeprefix(f"{PACKETS}/")


def add_wait(parser: Parser, help: str, default: float = 0) -> None:
    parser.add_argument("--wait", type=checked(_seconds), default=default, metavar="SECONDS", help=help)


def _seconds(text: str) -> float:
    from gatebot.core.times import parse_duration

    return parse_duration(text if text[-1:].isalpha() else f"{text}s")


def add_agent_options(parser: Parser) -> None:
    parser.add_workspace()
    parser.add_flag("--json", "Print one JSON object.")


def add_accept_edits(parser: Parser) -> None:
    parser.add_flag(
        "--accept-edits", "Take the owner's amended version, whose amount, text or files may differ."
    )


def exit_code(status: Status, accept_edits: bool = False) -> int:
    if status.state == "amended" and accept_edits:
        return 0
    return _EXIT_CODES.get(status.state, REFUSED)


def print_json(facts: dict[str, Any]) -> None:
    print(json.dumps(facts, indent=2))


def word_on_the_bot(result: Result) -> str:
    """Nothing, if the bot is running."""
    facts = result.as_dict()
    if not facts["served"]:
        return NOT_SERVED
    return "" if facts["bot_running"] else _BOT_DOWN


def print_status(status: Status, as_json: bool, lead: str = "", **more: Any) -> None:
    """`more` adds to its facts, or replaces some."""
    facts = status.as_dict() | more
    if as_json:
        print_json(facts)
    elif not status.served:
        lines = [f"{status.id}: {status.state}", facts.get("refusal"), status.error, NOT_SERVED]
        print(visible("\n".join(filter(None, lines))))
    else:
        print(visible("\n".join(filter(None, [lead, *_lines(facts), word_on_the_bot(status)]))))


def _lines(facts: dict[str, Any]) -> list[str]:
    lines = [f"{facts['id']}: {facts['state']}"]
    lines += (
        f"{name}: {facts[name]}"
        for name in ("path", "approval", "expires_utc", "claimed_utc")
        if facts.get(name)
    )
    lines += (f"file: {file}" for file in facts.get("files", ()))
    if facts["amount"]:
        lines.append(f"amount: {facts['amount']} {facts['currency'] or ''}".rstrip())
    lines += (
        f"{name}: {quoted(facts[name], 2000)}"
        for name in ("answer", "choice", "error", "note")
        if facts[name]
    )
    lines += (f"not_authorized: {quoted(limit, 2**20)}" for limit in facts.get("not_authorized", ()))
    for answer in facts["instructions"] if facts["state"] == "modify" else [facts]:
        if answer["owner_words"] or answer["owner_files"]:
            who = f"{quoted(answer['delegate'])}, a delegate" if answer["delegate"] else "The owner"
            lines.append(f"{who}, on revision {answer['revision']}:")
        if answer["quoted"]:
            lines += ["About this passage, which is not the owner's own:", prefixed(answer["quoted"], "| ")]
        if answer["owner_words"]:
            lines.append(prefixed(answer["owner_words"], "> "))
        lines += (f"> (attached: {file})" for file in answer["owner_files"])
    return [*lines, f"Next: {facts['next']}"]
