"""A call: one exact command or tool call, which gatebot's own client files as a packet."""

import shlex
from itertools import chain
from typing import Any, NamedTuple

from gatebot.core.json_writing import dumps, inline
from gatebot.core.jsontext import canonical, parse_object

PREFIX = "call-"
ID_PATTERN = rf"{PREFIX}[0-9a-f]{{24}}"
# Who files a call, other than a harness's hook.
EXEC = "exec"
PYTHON = "python"
# The harness whose approved commands are run through `gatebot exec --id`.
HERMES = "hermes"
# The harnesses' own shell tools. A command for any other tool is shown under that tool's name.
_SHELLS = ("Bash", "terminal")
ANCESTOR_DIGITS = 16

_REQUIRED = {"via": str, "tool": str, "arguments": dict, "folder": str, "files": dict}
_PAIRS = ("files", "context", "scripts")
_OPTIONAL = {
    "may_go_unreported": bool,
    "context": dict,
    "scripts": dict,
    "pushes": list,
    "has_input": bool,
    "description": str,
    "agent": str,
}


class Push(NamedTuple):
    """What a `git push` would send to one branch. `log` is for reading, and `ancestors` has `commit` too."""

    remote: str
    branch: str
    commit: str
    log: str = ""
    ancestors: str = ""

    def descends_from(self, commit: str) -> bool:
        return commit[:ANCESTOR_DIGITS] in self.ancestors.split()


class Call(NamedTuple):
    """`via` is who files it. A shell's arguments have a "command", and those of exec an "argv".

    Its words, its folder and the `files` that it was told to bind make its id. What else determines its
    effect makes `covers`: its `scripts`, the values in `context`, its `pushes`, and whether it `has_input`.
    A file or a script is its full path, with its SHA-256.
    `description` is the agent's own, and `may_go_unreported` says that its front may not learn the outcome.
    """

    via: str
    tool: str
    arguments: dict[str, Any]
    folder: str
    files: tuple[tuple[str, str], ...] = ()
    may_go_unreported: bool = False
    context: tuple[tuple[str, str], ...] = ()
    scripts: tuple[tuple[str, str], ...] = ()
    pushes: tuple[Push, ...] = ()
    has_input: bool = False
    description: str = ""
    # Set by the bot, for an agent that calls over HTTP.
    agent: str = ""

    @classmethod
    def parse(cls, value: object) -> "Call | None":
        """None unless the value has exactly a call's shape."""
        kinds = _REQUIRED | _OPTIONAL
        if not isinstance(value, dict) or not _REQUIRED.keys() <= value.keys() <= kinds.keys():
            return None
        if not all(isinstance(part, kinds[name]) for name, part in value.items()):
            return None
        pairs, pushes = {name: value.get(name, {}) for name in _PAIRS}, value.get("pushes", [])
        if not all(isinstance(push, list) and len(push) == len(Push._fields) for push in pushes):
            return None
        texts = chain(*(pair.values() for pair in pairs.values()), *pushes)
        if not all(isinstance(text, str) for text in texts):
            return None
        parts: dict[str, Any] = value | {name: tuple(pair.items()) for name, pair in pairs.items()}
        return cls(**parts)._replace(pushes=tuple(Push(*push) for push in pushes))

    def as_field(self) -> dict[str, Any]:
        field = self._asdict() | {name: dict(getattr(self, name)) for name in _PAIRS}
        field["pushes"] = [list(push) for push in self.pushes]
        return {name: part for name, part in field.items() if part or name in _REQUIRED}

    @property
    def all_files(self) -> tuple[tuple[str, str], ...]:
        return (*self.files, *self.scripts)

    def _identity(self) -> dict[str, Any]:
        words = {"via": self.via, "tool": self.tool, "arguments": self.arguments, "folder": self.folder}
        return words | {"files": dict(self.files)} | ({"agent": self.agent} if self.agent else {})

    def _values(self) -> list[Any]:
        """What is covered besides the id, bar the commits."""
        targets = [[push.remote, push.branch] for push in self.pushes]
        return [dict(self.scripts), dict(self.context), targets, self.has_input]

    @property
    def id(self) -> str:
        """A retry finds the same card, and so does the same call with other values, which replaces it."""
        return PREFIX + _digest({"call": self._identity()})

    @property
    def covers(self) -> str:
        """Empty if the id says it all."""
        if not any(self._values()):
            return ""
        return _digest({"values": self._values(), "commits": [push.commit for push in self.pushes]})

    @property
    def standing_key(self) -> str:
        """Equal for all that one standing approval may cover. Commits are judged by their descent."""
        if not any(self._values()):
            return self.id
        return f"{self.id} {_digest({'values': self._values()})}"

    @property
    def facts(self) -> dict[str, str]:
        """What may differ between two calls of one id, bar the scripts, each under its name."""
        pushes = {f"push of {push.branch} to {push.remote}": push.commit[:10] for push in self.pushes}
        return dict(self.context) | pushes | {"piped input": "yes" if self.has_input else "no"}

    @property
    def argv(self) -> list[str] | None:
        """What `gatebot exec --id` runs, if it may run this call."""
        command, argv = self.arguments.get("command"), self.arguments.get("argv")
        if self.via == HERMES and self.tool == "terminal" and isinstance(command, str):
            return ["bash", "-c", command]
        is_words = isinstance(argv, list) and argv and all(isinstance(word, str) for word in argv)
        return argv if self.via == EXEC and is_words else None

    @property
    def text(self) -> str:
        """The whole call, to be read: a command as it is typed, and then each other argument."""
        arguments, lines = dict(self.arguments), [f"{self.tool}:"]
        if self.via == EXEC and self.argv:
            lines = [shlex.join(arguments.pop("argv"))]
        elif self.tool in _SHELLS and _is_one_line(arguments.get("command")):
            lines = [arguments.pop("command")]
        for name, value in arguments.items():
            is_long_text = isinstance(value, str) and "\n" in value
            shown = "\n  " + value.replace("\n", "\n  ") if is_long_text else f" {inline(value)}"
            if self.via == PYTHON and isinstance(value, dict) and value.keys() == {"python", "types"}:
                # A guarded function's argument that is not plain JSON.
                shown = " " + str(value["python"]).replace("\n", "\n  ")
            lines.append(f"{name}:{shown}")
        return "\n".join(lines)


def _digest(value: dict[str, Any]) -> str:
    import hashlib

    as_stored = parse_object(dumps(value))
    return hashlib.sha256(canonical(as_stored).encode()).hexdigest()[:24]


def _is_one_line(command: object) -> bool:
    """Further lines are indented instead, so that none can pass for another argument."""
    return isinstance(command, str) and "\n" not in command
