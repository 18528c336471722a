"""Every command that a shell text may run, those that other commands start included.

Any program may start another, as `env`, `xargs` and `ssh` do, unless it is known not to.
"""

import re
from collections.abc import Sequence, Set
from typing import NamedTuple

from gatebot.client.call_rules.inline_code import commands_in
from gatebot.client.call_rules.spellings import usual_name
from gatebot.client.call_rules.syntax import SimpleCommand, Write, parse
from gatebot.client.call_rules.words import (
    ANY_WORDS,
    MAX_TEXT,
    git_subcommand,
    is_known,
    names_in,
    program_of,
)

# Past these, as past MAX_TEXT, a text asks unread.
_MAX_COMMANDS = 500
_MAX_DEPTH = 4
READERS = frozenset({
    "[", "cat", "cd", "cmp", "cut", "diff", "du", "echo", "egrep", "fgrep", "file", "grep", "head", "jq",
    "less", "ls", "man", "nl", "printf", "rg", "sha256sum", "stat", "tail", "test", "tr", "type", "wc",
    "whereis", "which",
})  # fmt: skip
_START_NOTHING = READERS | frozenset({
    "brew", "chmod", "cp", "curl", "gatebot", "gh", "ln", "mkdir", "mv", "pip", "pip3", "rm", "sed",
    "pgrep", "pkill", "ps", "shellcheck", "sort", "tee", "touch",
})  # fmt: skip
_GIT_STARTERS = ("bisect", "config", "difftool", "filter-branch", "rebase", "submodule", ANY_WORDS)
_SHELLS = frozenset({".", "ash", "bash", "csh", "dash", "fish", "ksh", "sh", "source", "zsh"})
# Their arguments are programs in another language.
_INTERPRETERS = re.compile(r"(python|node|perl|ruby|php|deno|bun|g?awk)[\d.]*")
# No option of these takes a word that could be mistaken for the program that they start.
_PLAIN_STARTERS = frozenset({"command", "eval", "nice", "nohup", "setsid", "stdbuf", "time", "timeout"})
_STARTERS = _PLAIN_STARTERS | {"doas", "env", "exec", "sudo", "xargs"}
LAUNCHERS = _STARTERS | _SHELLS | {"bunx", "dlx", "npx", "pnpm", "run", "uv", "uvx", "yarn"}
# A text that any other program is given may be a command, or only speak of one.
_TAKE_COMMANDS = (_SHELLS - {"."}) | {"eval", "git", "parallel", "ssh", "su", "tmux", "trap", "watch"}
_PACKAGE_MANAGERS = ("apk", "apt", "apt-get", "bun", "cargo", "dnf", "gem", "npm", "pnpm", "uv", "yarn")
_NAME_PACKAGES = (
    "add",
    "i",
    "info",
    "install",
    "list",
    "ls",
    "remove",
    "rm",
    "show",
    "uninstall",
    "view",
    "why",
)


class Run(NamedTuple):
    """`words` begin at a program in `command`, after the words `before`. `line` is the outermost command."""

    words: Sequence[str]
    before: Sequence[str]
    command: SimpleCommand
    line: SimpleCommand


class Script:
    def __init__(self) -> None:
        self.runs: list[Run] = []
        # Those under `gatebot exec`.
        self.asking_for_themselves: list[Run] = []
        self.written: list[Write] = []
        # Texts that may run a command which is not among the runs.
        self.unread: list[str] = []
        # Programs in other languages.
        self.code: list[str] = []
        self.is_too_big = False

    @property
    def commands(self) -> list[Sequence[str]]:
        """In the order of the text."""
        return [run.words for run in self.runs]


def read_script(text: str, names: Set[str]) -> Script:
    """`names` are the programs and files that are of interest."""
    reader = _Reader(text, names)
    reader.read(text, ())
    return reader.script


class _Reader:
    def __init__(self, text: str, names: Set[str]) -> None:
        self.script = Script()
        self._text = text
        self._names = names
        self._room = 4 * MAX_TEXT

    def read(self, text: str, outer: Sequence[SimpleCommand], may_be_prose: bool = False) -> None:
        """`outer` are the commands that the text lies within."""
        self._room -= len(text)
        if len(text) > MAX_TEXT or self._room < 0 or len(outer) > _MAX_DEPTH:
            self.script.is_too_big = True
            return
        moves = outer[-1].moves if outer else ()
        # A backslash joins two lines, except in a comment, and the parser joins neither.
        for form in dict.fromkeys((text, text.replace("\\\n", ""))):
            syntax = parse(form)
            self.script.written += [write._replace(moves=[*moves, *write.moves]) for write in syntax.written]
            if not may_be_prose:
                self.script.unread += filter(self._is_of_interest, syntax.unread)
            for command in syntax.commands:
                if command.words and (not may_be_prose or self._is_a_command(command.words)):
                    self._take(command._replace(moves=[*moves, *command.moves]), outer)

    def _take(self, command: SimpleCommand, outer: Sequence[SimpleCommand]) -> None:
        """Notes the command, and each that begins at one of its arguments."""
        words = command.words
        within = [*outer, command]
        for start, word in enumerate(words):
            program = program_of(word)
            if start and not self._may_be_a_program(program, words[start - 1]):
                continue
            if len(self.script.runs) >= _MAX_COMMANDS:
                self.script.is_too_big = True
                return
            rest, before = words[start:], words[:start]
            if program == "gatebot" and rest[1:2] == ["exec"]:
                self._take_asking(command._replace(words=["env", *rest[2:]]), within)
                return
            more = [ANY_WORDS] if "xargs" in map(program_of, before) else []
            self.script.runs.append(Run([*rest, *more], before, command, within[0]))
            if _cannot_be_told(program, rest[1:], command.input):
                self.script.unread.append(self._text)
            is_first = not start or program_of(words[0]) in _PLAIN_STARTERS
            if is_first and _starts_nothing(program, rest[1:]):
                return
        self._take_texts(command, within)

    def _take_texts(self, command: SimpleCommand, within: Sequence[SimpleCommand]) -> None:
        """Arguments and input that may be commands themselves, as after `sh -c`."""
        programs = set(map(program_of, command.words))
        takes_commands = not programs.isdisjoint(_TAKE_COMMANDS)
        is_code = not takes_commands and any(map(_INTERPRETERS.fullmatch, programs))
        texts = [word for word in command.words[1:] if re.search(r"[\s;|&(`>]", word)]
        for text in filter(self._is_of_interest, (*texts, *command.input)):
            if is_code:
                self.script.code.append(text)
                for started in filter(self._is_of_interest, commands_in(text)):
                    self.read(started, within, may_be_prose=True)
            else:
                self.read(re.sub(r"^(--?[\w-]+=|alias\.[\w-]+=!|!)", "", text), within, not takes_commands)

    def _take_asking(self, command: SimpleCommand, within: Sequence[SimpleCommand]) -> None:
        inner = _Reader(self._text, self._names)
        if len(within) <= _MAX_DEPTH:
            inner._take(command, within)
        self.script.asking_for_themselves += inner.script.runs

    def _is_a_command(self, words: Sequence[str]) -> bool:
        program = program_of(words[0])
        return usual_name(program) in self._names or program in LAUNCHERS or program in _TAKE_COMMANDS

    def _may_be_a_program(self, program: str, before: str) -> bool:
        if not is_known(program):
            return program_of(before) in _STARTERS
        if program in self._names or usual_name(program) in self._names:
            return True
        return program in _SHELLS - {".", "source"} or program in ("eval", "gatebot")

    def _is_of_interest(self, text: str) -> bool:
        return not self._names.isdisjoint(names_in(text))


def _starts_nothing(program: str, arguments: Sequence[str]) -> bool:
    if program == "git":
        return git_subcommand(arguments) not in _GIT_STARTERS
    if program in _PACKAGE_MANAGERS:
        return any(word in _NAME_PACKAGES for word in arguments[:1])
    return program in _START_NOTHING or (program == "command" and "-v" in arguments[:1])


def _cannot_be_told(program: str, arguments: Sequence[str], texts: Sequence[str]) -> bool:
    """Whether what it runs is settled only as it runs."""
    if not is_known(program) or set(program) & set("*?") or program in ("alias", "hash"):
        return True
    if program == "git":
        return git_subcommand(arguments) == ANY_WORDS
    if program == "eval":
        return not all(map(is_known, arguments))
    if program not in _SHELLS:
        return False
    script = next((word for word in arguments if not word.startswith("-")), "")
    reads_a_pipe = not texts and (not script or "-s" in arguments or script == "/dev/stdin")
    return reads_a_pipe or not is_known(script.rpartition("/")[2])
