"""What the plugin starts for each call: an event on standard input, and the answer on standard output."""

import json
import re
import sys
from pathlib import Path
from typing import Any

from gatebot.client.hook import HookReply, ToolCall, after_call, before_call, fault
from gatebot.core.failure import command_failure, tool_failure

# A command that names one of these may take the plugin down.
_OWN_NAMES = re.compile(r"gatebot-calls|plugins\.(en|dis)abled")


def answer(event: dict[str, Any]) -> dict[str, Any]:
    workspace = Path(event["workspace"])
    if event["event"] == "after":
        after_call(workspace, event["call_id"], _outcome(event))
        return {}
    if event["event"] == "start":
        from gatebot.client.late_approvals import late_approvals

        return {"context": late_approvals(workspace, "hermes", event["folder"])}
    if event["event"] == "stored":
        from gatebot.harnesses.hermes.stored import commands_named_in

        return commands_named_in(event["text"], workspace)
    call = ToolCall("hermes", **event["call"])
    if _OWN_NAMES.search(call.command or ""):
        call = call._replace(is_dangerous=True)
    return _fields(
        before_call(workspace, call, event["wait"], event["own_files"], run_stored=event["run_stored"])
    )


def _outcome(event: dict[str, Any]) -> str:
    if event["outcome"] != "failed":
        return str(event["outcome"])
    # Hermes gives -1 for an error of its own.
    if event.get("exit_code", 0) not in (0, -1):
        return command_failure(event["exit_code"], event["error"])
    return tool_failure(event.get("error", ""))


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
