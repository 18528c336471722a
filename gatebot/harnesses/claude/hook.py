"""What Claude Code runs as a session starts, and before and after each tool call."""

import os
import re
import sys

from gatebot.client.hook import ToolCall
from gatebot.core.failure import command_failure, tool_failure
from gatebot.core.text import clip
from gatebot.harnesses.command_hook import AFTER_FAILURE, Adapter, Event, plain_call, run_hook, text_of

SETTINGS = "settings.json"
_SHELLS = ("Bash", "PowerShell", "Monitor")
# Their description is a label that the model words anew each time. Another tool's is part of what it does.
_LABELLED = ("Agent", "Monitor")
_PATH_ARGUMENTS = {
    "Write": "file_path",
    "Edit": "file_path",
    "MultiEdit": "file_path",
    "NotebookEdit": "notebook_path",
}


def read_call(event: Event) -> ToolCall:
    call = plain_call("claude", event)
    if call.tool in _SHELLS and "command" in call.arguments:
        return call._replace(command=text_of(call.arguments, "command"))
    if call.tool in _LABELLED:
        label = call.arguments.pop("description", "")
        return call._replace(description=str(label))
    if call.tool in _PATH_ARGUMENTS:
        return call._replace(paths=[text_of(call.arguments, _PATH_ARGUMENTS[call.tool])])
    return call


def settings_files(home: str, folder: str) -> list[str]:
    """The user's and the project's. Any of them can turn every hook off."""
    project = os.path.join(os.environ.get("CLAUDE_PROJECT_DIR") or folder, ".claude")
    return [f"{home}/{SETTINGS}", f"{project}/{SETTINGS}", f"{project}/settings.local.json"]


def outcome(event: Event) -> tuple[str, str]:
    response = event.get("tool_response")
    details = response if isinstance(response, dict) else {}
    if event.get("is_interrupt") or details.get("interrupted"):
        return "unknown", "It was interrupted."
    if event["hook_event_name"] == AFTER_FAILURE:
        return _failure(str(event.get("error", "")))
    if details.get("backgroundTaskId") or event.get("tool_name") == "Monitor":
        return "let_through", ""
    return "done", ""


def _failure(error: str) -> tuple[str, str]:
    # What follows the first line is the command's output, which may hold secrets.
    first_line, _, output = error.partition("\n")
    note = clip(first_line, 200)
    if exited := re.fullmatch(r"Exit code (-?\d+)", first_line):
        return command_failure(int(exited[1]), output), note
    return tool_failure(error), note


if __name__ == "__main__":
    sys.exit(run_hook(Adapter("claude", read_call, settings_files, outcome, says_allow=True)))
