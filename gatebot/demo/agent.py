"""The demo's scripted agent. The bot wakes it after an answer; it remembers nothing, as a real one would."""

import json
import re
import subprocess
import sys
from decimal import Decimal
from pathlib import Path
from typing import Any

from gatebot.core.money import amount_text

_NUMBER = r"(?<![\d.,])(\d{1,6}(?:\.\d\d)?)(?![.,]?\d)\b"
_BUDGET = re.compile(rf"\$ ?{_NUMBER}|{_NUMBER} ?(?:\$|usd|dollars)|budget (?:to |of |is )?{_NUMBER}", re.I)
_DONE = "Claimed and reported by the demo's scripted agent. Nothing was really spent or sent."


def run(workspace: Path) -> None:
    inbox = json.loads(_gatebot(workspace, "inbox").stdout)
    for item in inbox["to_do"]:
        if item["state"] == "approved":
            _carry_out(workspace, item["id"])
        elif item["state"] == "modify":
            _revise(workspace, item)


def _carry_out(workspace: Path, packet_id: str) -> None:
    if _gatebot(workspace, "claim", packet_id).returncode == 0:
        _gatebot(workspace, "done", packet_id, f"--note={_DONE}")


def _revise(workspace: Path, item: dict[str, Any]) -> None:
    """A script can follow a new budget. Any other wish, it can only write down."""
    if "was not sent" in item["next"]:
        # The visitor is editing it, and has not sent it yet.
        return
    budgets = [amount_text(Decimal("".join(found))) for found in _BUDGET.findall(item["owner_words"])]
    if budgets and item["amount"] not in (None, budgets[-1]):
        change = f"--amount={budgets[-1]}"
    else:
        change = "--field=noted=" + "; ".join(said["owner_words"] for said in item["instructions"])
    # Without --revise, this is refused if the visitor's own revision has just gone out.
    _gatebot(workspace, "submit", item["id"], change)


def _gatebot(workspace: Path, *arguments: str) -> subprocess.CompletedProcess[bytes]:
    command = [sys.executable, "-m", "gatebot", *arguments, f"--workspace={workspace}", "--json"]
    result = subprocess.run(command, stdout=subprocess.PIPE)
    # Higher codes are refusals, which are answers too.
    if result.returncode in (1, 2):
        sys.exit(result.returncode)
    return result


if __name__ == "__main__":
    run(Path(sys.argv[1]))
