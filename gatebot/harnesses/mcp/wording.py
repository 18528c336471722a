"""The bot words each step as a command line. An MCP client is told the same in tools and their arguments."""

import json
import re
import shlex
from typing import Any

_FLAGS = {
    "--accept-edits": "accept_edits=true",
    "--again": "again=true",
    "--revise": "revise=true",
    "--failed": 'outcome="failed"',
    "--unknown": 'outcome="unknown"',
}
_OPTIONS = {"--expires": "expires_utc", "--note": "note", "--spent": "spent", "--title": "title"}
_UNNAMED = {"ask": ("id", "question"), "notify": ("text",)}
# What presumes a shell or a disk.
_PHRASES = {
    r"Only if it exits 0": "Only if granted is true",
    r"from the files in path": "from texts, or the files in path",
    r"`gatebot inbox --json` lists them all": "`check` gives any by its id",
    r"Edit packets/.*? as asked: .*?, and leave": "Call `submit` with its id, revised as asked, and leave",
    r"Mend packets/.*?/, then run `.*?`": "Call `submit` with its id, mended",
    r"Write the files and a [^/]*/<id>/`": "To ask, call `submit`",
    r"edit the files in `packets/.*?/`, and run `.*?`": "call `submit` with its id and revise=true",
    r" Run commands in this\sfolder\.": "",
}
_PIECES = re.compile(
    "|".join(
        (
            r"(?P<verb>[Rr]un )?`gatebot (?P<command>(?:inbox|submit|check|claim|done|ask|notify|withdraw)"
            r"\b(?! --json)[^`\n]*)`",
            *_PHRASES,
            rf"(?P<option>(?<![\w/-])(?:{'|'.join(_FLAGS | _OPTIONS)})(?![\w-]))",
            # Kept as they are: the words of the owner or an agent, an id, and a call to repeat.
            r'(?P<kept>^[>|].*|"(?:\\.|[^"\\\n])*"|`[^`\n]*`|it is let through: .*)',
        )
    ),
    re.MULTILINE,
)


def for_tools(text: str) -> str:
    return _PIECES.sub(_reworded, text)


def facts_for_tools(facts: dict[str, Any]) -> dict[str, Any]:
    return facts | {name: for_tools(facts[name]) for name in ("next", "refusal") if facts.get(name)}


def _reworded(found: re.Match[str]) -> str:
    if found["kept"]:
        return found[0]
    if option := found["option"]:
        return (_FLAGS | _OPTIONS)[option]
    if found["command"]:
        verb = {"Run ": "Call ", "run ": "call "}.get(found["verb"], "")
        try:
            return f"{verb}`{_tool_call(found['command'])}`"
        except ValueError:
            # An agent's id can look like the start of a command.
            return found[0]
    return next(words for phrase, words in _PHRASES.items() if re.fullmatch(phrase, found[0]))


def _tool_call(command: str) -> str:
    tool, *words = shlex.split(command)
    names, arguments = list(_UNNAMED.get(tool, ("id",))), []
    for word in words:
        if word in _FLAGS:
            arguments.append(_FLAGS[word])
        elif word in _OPTIONS:
            names.insert(0, _OPTIONS[word])
        elif names:
            arguments.append(f"{names.pop(0)}={json.dumps(word, ensure_ascii=False)}")
    return f"{tool}({', '.join(arguments)})"
