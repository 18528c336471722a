"""Every command that a shell text may run, those that other commands start included.

Any program may start another, as `env`, `xargs` and `ssh` do, unless it is known not to.
"""

import re
from collections.abc import Sequence, Set

from gatebot.client.call_rules.syntax import SimpleCommand, parse
from gatebot.client.call_rules.words import ANY_WORDS, git_subcommand, is_known, names_in, program_of

# Past these, a text that names a rule's program asks unread.
MAX_TEXT = 50_000
_MAX_COMMANDS = 500
_MAX_DEPTH = 4
READERS = frozenset({
    "[", "cat", "cd", "cmp", "cut", "diff", "du", "echo", "egrep", "fgrep", "file", "grep", "head", "jq",
    "less", "ls", "man", "nl", "printf", "rg", "sha256sum", "stat", "tail", "test", "tr", "type", "wc",
    "whereis", "which",
})  # fmt: skip
_START_NOTHING = READERS | frozenset({
    "brew", "chmod", "cp", "curl", "gatebot", "gh", "ln", "mkdir", "mv", "pip", "pip3", "rm", "sed",
    "sort", "tee", "touch",
})  # fmt: skip
_GIT_STARTERS = ("bisect", "config", "difftool", "filter-branch", "rebase", "submodule", ANY_WORDS)
_SHELLS = frozenset({".", "ash", "bash", "csh", "dash", "fish", "ksh", "sh", "source", "zsh"})
# Their arguments are programs in another language, which cannot be read here.
_INTERPRETERS = re.compile(r"(python|node|perl|ruby|php|deno|bun|g?awk)[\d.]*")
# No option of these takes a word that could be mistaken for the program that they start.
_PLAIN_STARTERS = frozenset({"command", "eval", "nice", "nohup", "setsid", "stdbuf", "time", "timeout"})
_STARTERS = _PLAIN_STARTERS | {"doas", "env", "exec", "sudo", "xargs"}


class Script:
    def __init__(self) -> None:
        self.commands: list[Sequence[str]] = []
        # Those under `gatebot exec`.
        self.asking_for_themselves: list[Sequence[str]] = []
        self.written: list[str] = []
        self.is_understood = True


def read_script(text: str, names: Set[str]) -> Script:
    """`names` are the programs and files that are of interest."""
    reader = _Reader(names)
    reader.read(text, 0)
    return reader.script


class _Reader:
    def __init__(self, names: Set[str]) -> None:
        self.script = Script()
        self._names = names
        self._room = 4 * MAX_TEXT

    def read(self, text: str, depth: int) -> None:
        self._room -= len(text)
        if len(text) > MAX_TEXT or self._room < 0 or depth > _MAX_DEPTH:
            self.script.is_understood = False
            return
        # A backslash joins two lines, except in a comment, and the parser joins neither.
        for form in {text, text.replace("\\\n", "")}:
            syntax = parse(form)
            self.script.written += syntax.written
            if any(map(self._is_of_interest, syntax.unread)):
                self.script.is_understood = False
            for command in syntax.commands:
                if command.words:
                    self._take(command, depth)

    def _take(self, command: SimpleCommand, depth: int) -> None:
        """Notes the command, and each that begins at one of its arguments."""
        words = command.words
        for start, word in enumerate(words):
            program = program_of(word)
            if start and not self._may_be_a_program(program, words[start - 1]):
                continue
            if len(self.script.commands) >= _MAX_COMMANDS:
                self.script.is_understood = False
                return
            rest = words[start:]
            if program == "gatebot" and rest[1:2] == ["exec"]:
                self._take_asking(rest[2:], depth)
                return
            self.script.commands.append(
                [*rest, ANY_WORDS] if "xargs" in map(program_of, words[:start]) else rest
            )
            if _cannot_be_told(program, rest[1:], command.input):
                self.script.is_understood = False
            is_first = not start or program_of(words[0]) in _PLAIN_STARTERS
            if is_first and _starts_nothing(program, rest[1:]):
                return
        self._take_texts(command, depth)

    def _take_texts(self, command: SimpleCommand, depth: int) -> None:
        """Arguments and input that may be commands themselves, as after `sh -c`."""
        is_code = bool(_INTERPRETERS.fullmatch(program_of(command.words[0])))
        for text in (*(word for word in command.words[1:] if re.search(r"[\s;|&(`>]", word)), *command.input):
            if is_code and self._is_of_interest(text):
                self.script.is_understood = False
            elif self._is_of_interest(text):
                self.read(re.sub(r"^(--?[\w-]+=|alias\.[\w-]+=!|!)", "", text), depth + 1)

    def _take_asking(self, arguments: list[str], depth: int) -> None:
        inner = _Reader(self._names)
        if depth < _MAX_DEPTH:
            inner._take(SimpleCommand(["env", *arguments], []), depth + 1)
        self.script.asking_for_themselves += inner.script.commands

    def _may_be_a_program(self, program: str, before: str) -> bool:
        if not is_known(program):
            return program_of(before) in _STARTERS
        return (
            program in self._names or program in _SHELLS - {".", "source"} or program in ("eval", "gatebot")
        )

    def _is_of_interest(self, text: str) -> bool:
        return not self._names.isdisjoint(names_in(text))


def _starts_nothing(program: str, arguments: Sequence[str]) -> bool:
    if program == "git":
        return git_subcommand(arguments) not in _GIT_STARTERS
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
