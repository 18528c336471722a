"""gatebot's plugin for Hermes. `gatebot hook install hermes` writes it, and replaces any edit.

It runs in Hermes's Python, so it starts gatebot's and never imports gatebot. Hermes makes the call
if a plugin raises, so every fault before the call has to end as a refusal.
"""

import json
import os
import re
import shlex
import subprocess
import threading
import uuid
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

NAME = "gatebot-calls"
SETTINGS = "settings.json"

_ENTRY_POINT = "gatebot.harnesses.hermes.hook"
# How long gatebot has, beyond the time that it waits for the owner.
_PATIENCE = 75
# Hermes's environment holds tokens and keys, and gatebot needs none of them.
_PASSED_ON = ("HOME", "PATH", "LANG", "LC_ALL", "LC_CTYPE", "TZ", "PYTHONUSERBASE")
_BAN_CHECKS = ("detect_hardline_command", "_check_sudo_stdin_guard", "_match_user_deny_rule")
_PATCHED_FILE = re.compile(r"\*\*\*\s*(?:Update|Add|Delete|Move)\s+File:(.+)")
_TIMED_OUT, _INTERRUPTED = 124, 130

Arguments = dict[str, Any]
NextCall = Callable[[Arguments], Any]


class Refused(Exception):
    """Its text is for the model."""


def register(context: Any) -> None:
    context.register_middleware("tool_execution", Gate().around)


class Gate:
    def __init__(self) -> None:
        self._thread = threading.local()
        self._settings: dict[str, Any] = {}
        # Without them, each call is refused.
        with suppress(OSError, ValueError):
            self._settings = json.loads(Path(__file__).with_name(SETTINGS).read_bytes())

    def around(self, tool_name: str, args: Arguments, next_call: NextCall, **context: Any) -> Any:
        # Hermes sends each call of a parallel batch through here twice, the one inside the other.
        this = (tool_name, context.get("task_id"), context.get("tool_call_id"))
        outer = getattr(self._thread, "call", None)
        if this == outer:
            return next_call(args)
        try:
            args, claimed_as = self._admit(tool_name, args, context.get("task_id") or "")
        except Refused as refusal:
            return json.dumps({"error": str(refusal)}, ensure_ascii=False)
        except Exception as error:
            return json.dumps({"error": _fault_text(error)})
        self._thread.call, outcome = this, "unknown"
        try:
            result = next_call(args)
            if claimed_as:
                outcome = _outcome(result, args)
            return result
        finally:
            self._thread.call = outer
            # The call was made, so its result matters more than a report that cannot be left.
            if claimed_as:
                with suppress(Exception):
                    self._ask("after", call_id=claimed_as, outcome=outcome)

    def _admit(self, tool: str, args: Arguments, task: str) -> tuple[Arguments, str]:
        """The arguments to go on with, and the id to report under if an approval was claimed."""
        call: dict[str, Any] = {
            # Hermes has no id for a call that comes from execute_code.
            "call_id": uuid.uuid4().hex,
            "tool": tool,
            "arguments": {name: value for name, value in args.items() if value is not None},
            "folder": _folder(tool, args, task),
            "paths": _paths(tool, args),
        }
        command, run_stored = args.get("command"), False
        if tool == "terminal" and isinstance(command, str):
            _refuse_if_banned(command)
            self._refuse_banned_inside(command)
            is_dangerous = import_module("tools.approval").detect_dangerous_command(command)[0]
            call |= {"command": command, "is_dangerous": bool(is_dangerous)}
            # In a container or over SSH, there is no gatebot to run it.
            run_stored = _knows_the_bans() and _terminal_config()["env_type"] == "local"
        answer = self._ask("before", call=call, run_stored=run_stored)
        if answer["ruling"] == "NO_OPINION":
            return args, ""
        if answer["ruling"] == "ALLOW":
            return args, call["call_id"]
        if answer["ruling"] == "RUN_STORED":
            words = ["exec", "--id", answer["packet_id"], f"--workspace={self._settings['workspace']}"]
            return args | {"command": shlex.join([*self._settings["python"], "-m", "gatebot", *words])}, ""
        raise Refused(answer["text"])

    def _refuse_banned_inside(self, command: str) -> None:
        """Hermes cannot see what a `gatebot exec` that the model typed would run."""
        unquoted = re.sub(r"""['"\\]""", "", command)
        if not re.search(r"(?s)gatebot.*\sexec\s", unquoted):
            return
        if given := command.partition(" -- ")[2]:
            _refuse_if_banned(given)
        answer = self._ask("stored", text=unquoted)
        if "commands" not in answer:
            raise Refused(answer["text"])
        if answer["commands"] and not _knows_the_bans():
            raise Refused("Not run: --id cannot be checked in this Hermes. Make the first call again.")
        for stored in answer["commands"]:
            _refuse_if_banned(stored)

    def _ask(self, event: str, **fields: Any) -> Any:
        finished = subprocess.run(
            [*self._settings["python"], "-m", _ENTRY_POINT],
            input=json.dumps(self._settings | fields | {"event": event}).encode(),
            env={name: os.environ[name] for name in _PASSED_ON if name in os.environ},
            cwd="/",
            capture_output=True,
            timeout=self._settings["wait"] + _PATIENCE,
            check=True,
        )
        return json.loads(finished.stdout)


def _fault_text(error: Exception) -> str:
    return (
        f"Not run: the approval gate has a fault ({type(error).__name__}). Go on without it, and do not "
        "work around it. The owner can find the cause with `gatebot doctor`."
    )


def _knows_the_bans() -> bool:
    return all(hasattr(import_module("tools.approval"), name) for name in _BAN_CHECKS)


def _refuse_if_banned(command: str) -> None:
    if not _knows_the_bans():
        return
    approval = import_module("tools.approval")
    for is_banned, reason in (
        approval.detect_hardline_command(command),
        approval._check_sudo_stdin_guard(command),
        (approval._match_user_deny_rule(command), "a rule in approvals.deny"),
    ):
        if is_banned:
            raise Refused(f"Not run: Hermes forbids this outright ({reason}). Do not work around it.")


def _terminal_config() -> Any:
    return import_module("tools.terminal_tool")._get_env_config()


def _folder(tool: str, args: Arguments, task: str) -> str:
    """Where the call takes effect, after any `cd` earlier in the run."""
    if tool != "terminal":
        return str(import_module("tools.file_tools")._resolve_path_for_task(".", task or "default"))
    terminal = import_module("tools.terminal_tool")
    session = import_module("tools.approval").get_current_session_key(default="") or task
    current = (
        terminal.get_session_cwd(session)
        or terminal.resolve_task_overrides(task).get("cwd")
        or terminal.get_session_cwd(task)
        or _terminal_config()["cwd"]
    )
    return os.path.join(os.path.abspath(current), os.path.expanduser(args.get("workdir") or ""))


def _paths(tool: str, args: Arguments) -> list[str]:
    if tool not in ("write_file", "patch"):
        return []
    paths = [args["path"]] if args.get("path") else []
    for header in _PATCHED_FILE.findall(args.get("patch") or ""):
        # A move has two paths, and any other file may have an arrow in its name.
        paths += [path.strip() for path in (header, *header.split("->", 1))]
    return list(dict.fromkeys(paths))


def _outcome(result: Any, args: Arguments) -> str:
    try:
        fields = json.loads(result)
    except (TypeError, ValueError):
        return "let_through"
    if not isinstance(fields, dict):
        return "let_through"
    error = str(fields.get("error") or "")
    if fields.get("exit_code") in (_TIMED_OUT, _INTERRUPTED) or re.search(
        r"(?i)timed? ?out|interrupt", error
    ):
        return "unknown"
    if error or fields.get("exit_code") or fields.get("success") is False:
        return "failed"
    return "let_through" if args.get("background") else "done"
