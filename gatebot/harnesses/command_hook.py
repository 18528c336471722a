"""The hook that Claude Code and Codex start as a command: an event comes in, and a decision goes out.

It runs before and after each tool call, so it imports little.
"""

import json
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

from gatebot.client.hook import Ruling, ToolCall, after_call, before_call, fault
from gatebot.core.errors import GateError

Event = dict[str, Any]
BEFORE, AFTER, AFTER_FAILURE = "PreToolUse", "PostToolUse", "PostToolUseFailure"
START = "SessionStart"


class Adapter(NamedTuple):
    """`own_files` gets the harness's settings folder and the call's folder. `outcome` includes a note."""

    harness: str
    read_call: Callable[[Event], ToolCall]
    own_files: Callable[[str, str], list[str]]
    outcome: Callable[[Event], tuple[str, str]]
    says_allow: bool


def run_hook(adapter: Adapter) -> int:
    """The arguments are the workspace, the seconds to wait, and the harness's settings folder."""
    try:
        workspace, wait, home = sys.argv[1:]
        event = _read_event()
        if event["hook_event_name"] == START:
            _tell_of_late_approvals(adapter.harness, workspace, event)
            return 0
        if event["hook_event_name"] != BEFORE:
            return _report(adapter, workspace, event)
        call = adapter.read_call(event)
        decision = before_call(workspace, call, float(wait), adapter.own_files(home, call.folder))
        if decision.ruling is Ruling.REFUSE:
            _answer("deny", decision.text)
        elif decision.ruling is Ruling.ALLOW and adapter.says_allow:
            _answer("allow", decision.text)
    except (Exception, KeyboardInterrupt) as error:
        # The one refusal that every harness obeys, whatever its settings.
        text = fault(error).text
        print(json.dumps({"action": "block", "message": text}))
        print(text, file=sys.stderr)
        return 2
    return 0


def plain_call(harness: str, event: Event) -> ToolCall:
    """The call, with no command or paths picked out yet."""
    arguments, folder = event.get("tool_input"), text_of(event, "cwd")
    if not isinstance(arguments, dict):
        raise GateError("The harness's event has no tool_input.")
    if not os.path.isabs(folder):
        raise GateError("The harness's event has no full path as its cwd.")
    call_id, tool = text_of(event, "tool_use_id"), text_of(event, "tool_name")
    # These harnesses send no event for some of the ways in which a call can end.
    return ToolCall(harness, call_id, tool, arguments, folder, may_go_unreported=True)


def text_of(fields: Event, name: str) -> str:
    value = fields.get(name)
    if not isinstance(value, str):
        raise GateError(f"The harness's event has no text as its {name}.")
    return value


def _read_event() -> Event:
    try:
        event = json.loads(sys.stdin.buffer.read())
    except ValueError:
        raise GateError("The harness's event is not JSON.") from None
    known = (START, BEFORE, AFTER, AFTER_FAILURE)
    if not isinstance(event, dict) or event.get("hook_event_name") not in known:
        raise GateError("The harness's event is not about a tool call.")
    return event


def _answer(decision: str, reason: str) -> None:
    output = {"hookEventName": BEFORE, "permissionDecision": decision, "permissionDecisionReason": reason}
    print(json.dumps({"hookSpecificOutput": output}))


def _tell_of_late_approvals(harness: str, workspace: str, event: Event) -> None:
    # The session must start whatever is wrong. A gated call names the fault.
    with suppress(Exception):
        from gatebot.client.late_approvals import late_approvals

        if text := late_approvals(workspace, harness, text_of(event, "cwd")):
            print(json.dumps({"hookSpecificOutput": {"hookEventName": START, "additionalContext": text}}))


def _report(adapter: Adapter, workspace: str, event: Event) -> int:
    try:
        after_call(workspace, text_of(event, "tool_use_id"), *adapter.outcome(event))
    except Exception as error:
        # A refusal now would tell the model that the call did not run.
        print(f"gatebot could not record the call's outcome: {error}", file=sys.stderr)
        return 1
    return 0
