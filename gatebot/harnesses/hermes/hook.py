"""What the plugin starts for each call: an event on standard input, and the answer on standard output."""

import json
import re
import sys
from pathlib import Path
from typing import Any

from gatebot.client.hook import HookReply, ToolCall, after_call, before_call, fault

# A command that names one of these may take the plugin down.
_OWN_NAMES = re.compile(r"gatebot-calls|plugins\.(en|dis)abled")


def answer(event: dict[str, Any]) -> dict[str, Any]:
    workspace = Path(event["workspace"])
    if event["event"] == "after":
        after_call(workspace, event["call_id"], event["outcome"])
        return {}
    if event["event"] == "stored":
        from gatebot.harnesses.hermes.stored import commands_named_in

        return commands_named_in(event["text"], workspace)
    call = ToolCall("hermes", **event["call"])
    if _OWN_NAMES.search(call.command or ""):
        call = call._replace(is_dangerous=True)
    return _fields(
        before_call(workspace, call, event["wait"], event["own_files"], run_stored=event["run_stored"])
    )


def _fields(decision: HookReply) -> dict[str, Any]:
    return decision._asdict() | {"ruling": decision.ruling.name}


def main() -> None:
    try:
        fields = answer(json.load(sys.stdin))
    except Exception as error:
        fields = _fields(fault(error))
    print(json.dumps(fields))


if __name__ == "__main__":
    main()
