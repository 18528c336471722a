"""A call: one exact command or tool call, which gatebot's own client files as a packet."""

import hashlib
import shlex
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


class Call(NamedTuple):
    """`via` is who files it. A shell's arguments have a "command", and those of exec an "argv".

    `files` binds files where they lie: each full path, with its SHA-256.
    `may_go_unreported` says that its front does not always learn the outcome.
    """

    via: str
    tool: str
    arguments: dict[str, Any]
    folder: str
    files: tuple[tuple[str, str], ...] = ()
    may_go_unreported: bool = False

    @classmethod
    def parse(cls, value: object) -> "Call | None":
        """None unless the value has exactly a call's shape."""
        kinds = {"via": str, "tool": str, "arguments": dict, "folder": str, "files": dict}
        if not isinstance(value, dict) or value.keys() - {"may_go_unreported"} != kinds.keys():
            return None
        may_go_unreported = value.get("may_go_unreported", False)
        if not isinstance(may_go_unreported, bool):
            return None
        if not all(isinstance(value[name], kind) for name, kind in kinds.items()):
            return None
        if not all(isinstance(digest, str) for digest in value["files"].values()):
            return None
        files = tuple(sorted(value["files"].items()))
        return cls(value["via"], value["tool"], value["arguments"], value["folder"], files, may_go_unreported)

    def as_field(self) -> dict[str, Any]:
        field = self._identity()
        if self.may_go_unreported:
            field["may_go_unreported"] = True
        return field

    def _identity(self) -> dict[str, Any]:
        """What is to be done, as against how it is reported."""
        return {
            "via": self.via,
            "tool": self.tool,
            "arguments": self.arguments,
            "folder": self.folder,
            "files": dict(self.files),
        }

    @property
    def id(self) -> str:
        """It follows from all of the call, so a retry finds the same card, and no other call can."""
        as_stored = parse_object(dumps({"call": self._identity()}))
        return PREFIX + hashlib.sha256(canonical(as_stored).encode()).hexdigest()[:24]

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
            lines.append(f"{name}:{shown}")
        return "\n".join(lines)


def _is_one_line(command: object) -> bool:
    """Further lines are indented instead, so that none can pass for another argument."""
    return isinstance(command, str) and "\n" not in command
