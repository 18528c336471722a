"""gatebot's entries in a file of hooks, which has the same shape for Claude Code and Codex."""

import copy
import json
import math
import os
import shlex
import site
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from gatebot.client.call_rules import load_rules
from gatebot.core.errors import GateError
from gatebot.harnesses.command_hook import BEFORE, START
from gatebot.harnesses.hook_folder import leads_to_a_bot
from gatebot.harnesses.json_edit import with_value
from gatebot.harnesses.settings_file import SettingsFile
from gatebot.harnesses.steps import Step

# Beyond its wait, the hook may take this long to hear from the bot.
_OVERRUN = 60
_SPARE = 15
# A session waits for its hook, and goes on without it after this.
_START_TIMEOUT = 10
_EMPTY = "{}\n"


class Entry(NamedTuple):
    """One hook. `place` is the position of its group, and its own within the group."""

    event: str
    place: tuple[int, int]
    group: dict[str, Any]
    hook: dict[str, Any]


def settings_folder(variable: str, default: str, profile: str | None = None) -> Path:
    if profile:
        raise GateError(f"--profile is for Hermes. To choose other settings, set {variable}.")
    return Path(os.path.abspath(os.path.expanduser(os.environ.get(variable) or default)))


def is_mentioned(harness: str, path: Path) -> bool:
    """Whether a file, valid or not, has gatebot's hook."""
    return os.path.isfile(path) and _module(harness).encode() in path.read_bytes()


def read_settings(file: SettingsFile) -> dict[str, Any]:
    try:
        settings = json.loads(file.text.rstrip() or _EMPTY, object_pairs_hook=_unique)
    except (ValueError, RecursionError) as error:
        raise file.invalid(error) from None
    if not isinstance(settings, dict):
        raise file.invalid("it must hold one JSON object")
    return settings


def entries(settings: dict[str, Any]) -> Iterator[Entry]:
    for event, groups in settings.get("hooks", {}).items():
        for group_index, group in enumerate(groups):
            for index, hook in enumerate(group.get("hooks", [])):
                yield Entry(event, (group_index, index), group, hook)


class HooksFile:
    """`settings` are as they were read, and `changed` as the last step that was made would leave them."""

    def __init__(self, harness: str, path: Path, events: Sequence[str]) -> None:
        self._harness, self._events = harness, events
        self._file = SettingsFile(path)
        self.path = path
        self.settings = read_settings(self._file)
        if not _has_hooks_shape(self.settings.get("hooks", {})):
            raise self._file.invalid('"hooks" must give each event a list, as in [{"hooks": [{…}]}]')
        self.changed = copy.deepcopy(self.settings)

    def is_ours(self, hook: dict[str, Any]) -> bool:
        return f" -m {_module(self._harness)} " in str(hook.get("command"))

    def ours(self, settings: dict[str, Any]) -> list[Entry]:
        return [entry for entry in entries(settings) if self.is_ours(entry.hook)]

    def install_step(self, workspace: Path, wait: float) -> Step:
        arguments = [str(workspace), f"{wait:g}", str(self.path.parent)]
        command = shlex.join([*_python(), "-m", _module(self._harness), *arguments])
        for event in self._events:
            hook: dict[str, Any] = {"type": "command", "command": command, "timeout": _OVERRUN + _SPARE}
            if event == BEFORE:
                hook |= {"timeout": math.ceil(wait) + _OVERRUN + _SPARE, "onFailure": "block"}
            elif event == START:
                hook["timeout"] = _START_TIMEOUT
            self._put(event, hook)
        subject = f"the hook in {self.path}"
        if self.changed == self.settings:
            return Step("keep", subject)
        return Step("update" if self.ours(self.settings) else "write", subject, self._saving())

    def uninstall_steps(self) -> list[Step]:
        if not self.ours(self.settings):
            return []
        for entry in reversed(self.ours(self.changed)):
            self._remove(entry)
        return [Step("remove", f"the hook from {self.path}", self._saving())]

    def _put(self, event: str, hook: dict[str, Any]) -> None:
        """An entry that is there keeps its place, as Codex's trust in the others depends on theirs."""
        group = {"matcher": "*", "hooks": [hook]}
        found = [entry for entry in self.ours(self.changed) if entry.event == event]
        kept = next((entry for entry in found if len(entry.group["hooks"]) == 1), None)
        if kept:
            self.changed["hooks"][event][kept.place[0]] = group
        else:
            self.changed.setdefault("hooks", {}).setdefault(event, []).append(group)
        for entry in reversed(found):
            if entry is not kept:
                self._remove(entry)

    def _remove(self, entry: Entry) -> None:
        events = self.changed["hooks"]
        del entry.group["hooks"][entry.place[1]]
        if not entry.group["hooks"]:
            del events[entry.event][entry.place[0]]
        if not events[entry.event]:
            del events[entry.event]
        if not events:
            del self.changed["hooks"]

    def _saving(self) -> Callable[[], None]:
        if not self.changed and not self.path.is_symlink():
            return partial(self._file.save, "")
        text = self._file.text if self._file.text.strip() else _EMPTY
        return partial(self._file.save, with_value(text, self.changed))

    def problems(self) -> list[str]:
        ours = self.ours(self.settings)
        causes = [f"It has no {event} entry." for event in self._missing() if event != START]
        found = []
        for entry in ours:
            if entry.event == BEFORE:
                causes += _entry_problems(entry)
                found += _rules_problems(entry)
        return [f"{self.path}: {cause} {self.fix}" for cause in causes] + found

    def warnings(self) -> list[str]:
        """What is amiss though calls are gated."""
        if START not in self._missing():
            return []
        cause = f"It has no {START} entry, so the model is not told of a late approval."
        return [f"{self.path}: {cause} {self.fix}"]

    def _missing(self) -> list[str]:
        present = {entry.event for entry in self.ours(self.settings)}
        return [event for event in self._events if event not in present]

    @property
    def fix(self) -> str:
        options = ""
        for entry in self.ours(self.settings):
            if command := _read_command(entry):
                options = f" --workspace {shlex.quote(command.workspace)} --wait {command.wait:g}"
        return f"Run: gatebot hook install {self._harness}{options}"


class _Command(NamedTuple):
    python: str
    workspace: str
    wait: float


def _read_command(entry: Entry) -> _Command | None:
    try:
        words = shlex.split(str(entry.hook["command"]))
        workspace, wait, _ = words[words.index("-m") + 2 :]
        return _Command(words[0], workspace, float(wait))
    except ValueError:
        return None


def _entry_problems(entry: Entry) -> Iterator[str]:
    command, timeout = _read_command(entry), entry.hook.get("timeout")
    if not command:
        yield "Its command is not as gatebot wrote it."
        return
    if not os.access(command.python, os.X_OK):
        yield f"Its program {command.python} is gone, so every call is refused."
    if entry.group.get("matcher") not in (None, "", "*") or "if" in entry.hook:
        yield "It sees only some of the calls."
    if entry.hook.get("type") != "command" or entry.hook.get("async") or entry.hook.get("asyncRewake"):
        yield "Calls do not wait for it."
    if entry.hook.get("onFailure") != "block":
        yield 'Its onFailure is not "block", so a call runs if the hook crashes.'
    if not isinstance(timeout, int | float) or timeout <= command.wait + _OVERRUN:
        yield f"Its timeout must be a number above {command.wait + _OVERRUN:g}."


def _rules_problems(entry: Entry) -> list[str]:
    command = _read_command(entry)
    if not command:
        return []
    if not leads_to_a_bot(command.workspace):
        return [f"{command.workspace} is no longer a workspace. Install the hook again, with --workspace."]
    try:
        load_rules(command.workspace)
    except GateError as error:
        return [f"{error} Until that is mended, every call is refused."]
    return []


def _module(harness: str) -> str:
    return f"gatebot.harnesses.{harness}.hook"


def _python() -> list[str]:
    """It imports nothing from the agent's folder or PYTHONPATH."""
    if Path(__file__).is_relative_to(site.getusersitepackages()):
        # -I would hide gatebot itself.
        return [sys.executable, "-E", "-P"]
    return [sys.executable, "-I"]


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    names = [name for name, _ in pairs]
    if len(set(names)) < len(names):
        raise ValueError(f'"{max(names, key=names.count)}" is given twice')
    return dict(pairs)


def _has_hooks_shape(events: object) -> bool:
    def are_objects(items: object) -> bool:
        return isinstance(items, list) and all(isinstance(item, dict) for item in items)

    return isinstance(events, dict) and all(
        are_objects(groups) and all(are_objects(group.get("hooks", [])) for group in groups)
        for groups in events.values()
    )
