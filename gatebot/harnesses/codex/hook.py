"""What Codex runs as a session starts, and before and after each tool call."""

import re
import sys

from gatebot.client.hook import ToolCall
from gatebot.harnesses.command_hook import Adapter, Event, plain_call, run_hook, text_of

HOOKS, CONFIG = "hooks.json", "config.toml"


def read_call(event: Event) -> ToolCall:
    call = plain_call("codex", event)
    if call.tool not in ("Bash", "apply_patch"):
        return call
    text = text_of(call.arguments, "command")
    if call.tool == "apply_patch":
        return call._replace(paths=_patched_paths(text))
    # Codex also applies a patch that is given to apply_patch in a shell command.
    return call._replace(command=text, paths=_patched_paths(text) if "*** Begin Patch" in text else ())


def _patched_paths(patch: str) -> list[str]:
    headers = re.findall(r"\*\*\* (?:Add File|Update File|Delete File|Move to):(.+)", patch)
    return [path.strip() for path in headers]


def settings_files(home: str, folder: str) -> list[str]:
    return [f"{home}/{HOOKS}", f"{home}/{CONFIG}", f"{folder}/.codex/{CONFIG}"]


def outcome(event: Event) -> tuple[str, str]:
    """Codex gives no exit code."""
    return "let_through", ""


if __name__ == "__main__":
    # Codex logs an "allow" as a failure of the hook.
    sys.exit(run_hook(Adapter("codex", read_call, settings_files, outcome, says_allow=False)))
