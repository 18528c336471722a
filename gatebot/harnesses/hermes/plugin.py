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
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path
from typing import Any

NAME = "gatebot-calls"
SETTINGS = "settings.json"

_ENTRY_POINT = "gatebot.harnesses.hermes.hook"
# How long gatebot has, beyond the time that it waits for the owner.
_PATIENCE = 75
# A turn goes on without word of late approvals after this.
_START_PATIENCE = 10
# Hermes's environment holds tokens and keys, and gatebot needs none of them.
_PASSED_ON = ("HOME", "PATH", "LANG", "LC_ALL", "LC_CTYPE", "TZ", "PYTHONUSERBASE")
_BAN_CHECKS = ("detect_hardline_command", "_check_sudo_stdin_guard", "_match_user_deny_rule")
_PATCHED_FILE = re.compile(r"\*\*\*\s*(?:Update|Add|Delete|Move)\s+File:(.+)")

Arguments = dict[str, Any]
NextCall = Callable[[Arguments], Any]


class Refused(Exception):
    """Its text is for the model."""


def register(context: Any) -> None:
    gate = Gate()
    context.register_middleware("tool_execution", gate.around)
    context.register_hook("pre_llm_call", gate.before_turn)


class Gate:
    def __init__(self) -> None:
        self._thread = threading.local()
        self._check: object = None
        self._settings: dict[str, Any] = {}
        # Without them, each call is refused.
        with suppress(OSError, ValueError):
            self._settings = json.loads(Path(__file__).with_name(SETTINGS).read_bytes())

    def before_turn(self, task_id: str = "", platform: str = "", **_: Any) -> dict[str, str] | None:
        """Tells the model of late approvals. A subagent has a task of its own."""
        if platform == "subagent":
            return None
        with suppress(Exception):
            folder = _folder("terminal", {}, task_id)
            if text := self._ask("start", timeout=_START_PATIENCE, folder=folder).get("context"):
                return {"context": text}
        return None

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
        self._thread.call = this
        ending: dict[str, Any] = {"outcome": "unknown"}
        try:
            if not claimed_as:
                return next_call(args)
            with self._approving(tool_name, args):
                result = next_call(args)
            ending = _ending(result, args)
            return result
        finally:
            self._thread.call = outer
            # The call was made, so its result matters more than a report that cannot be left.
            if claimed_as:
                with suppress(Exception):
                    self._ask("after", call_id=claimed_as, **ending)

    @contextmanager
    def _approving(self, tool: str, args: Arguments) -> Iterator[None]:
        """The owner's approval stands for Hermes's own, for this command on this thread."""
        self._thread.approved = args.get("command") if tool == "terminal" else None
        try:
            yield
        finally:
            self._thread.approved = None

    def _answer_for_hermes(self) -> None:
        """Hermes has no public way to approve one command. Its bans have been checked by then."""
        terminal: Any = import_module("tools.terminal_tool")
        check = getattr(terminal, "_check_all_guards", None)
        if check is None or check is self._check:
            return

        def check_unless_approved(command: str, *args: Any, **options: Any) -> Any:
            if command == getattr(self._thread, "approved", None):
                return {"approved": True, "message": None}
            return check(command, *args, **options)

        terminal._check_all_guards = self._check = check_unless_approved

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
            # Hermes gives sudo its password only in a command that it runs itself.
            if run_stored and _has_sudo(command):
                run_stored = False
                self._answer_for_hermes()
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

    def _ask(self, event: str, timeout: float | None = None, **fields: Any) -> Any:
        finished = subprocess.run(
            [*self._settings["python"], "-m", _ENTRY_POINT],
            input=json.dumps(self._settings | fields | {"event": event}).encode(),
            env={name: os.environ[name] for name in _PASSED_ON if name in os.environ},
            cwd="/",
            capture_output=True,
            timeout=timeout or self._settings["wait"] + _PATIENCE,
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


def _has_sudo(command: str) -> bool:
    count = getattr(import_module("tools.terminal_tool"), "_count_real_sudo_invocations", None)
    return bool(count and count(command))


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


def _ending(result: Any, args: Arguments) -> dict[str, Any]:
    """With a failure goes what gatebot needs to tell it from a timeout."""
    try:
        fields = json.loads(result)
    except (TypeError, ValueError):
        fields = None
    if not isinstance(fields, dict):
        return {"outcome": "let_through"}
    if fields.get("error") or fields.get("exit_code") or fields.get("success") is False:
        error = f"{fields.get('error') or ''}\n{fields.get('output') or ''}"
        code = fields.get("exit_code")
        return {"outcome": "failed", "error": error, "exit_code": code if isinstance(code, int) else 0}
    return {"outcome": "let_through" if args.get("background") else "done"}
