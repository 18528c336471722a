"""Whether a shell text changes the gate's own settings, or the bot's folder."""

import os
from collections.abc import Iterator, Sequence
from itertools import permutations

from gatebot.client.call_rules.script import READERS, Script
from gatebot.client.call_rules.words import git_subcommand, is_known, program_of

# A run reads approved files from the bot's folder with any program, so there only these count.
_CHANGE_ALL = (
    "chmod",
    "chown",
    "dd",
    "ln",
    "mv",
    "rm",
    "rmdir",
    "shred",
    "tee",
    "touch",
    "truncate",
    "unlink",
)
_CHANGE_THE_LAST = ("cp", "install", "rsync")
_MAX_MOVES = 3
_GIT_READERS = ("add", "blame", "commit", "diff", "log", "show", "status")


def changes_own_files(script: Script, settings: Sequence[str], folder: str) -> bool:
    folders = _folders(script, folder)
    changed = [*script.written, *(word for command in script.commands for word in _changed(command))]
    named = [word for command in script.commands if not _only_reads(command) for word in command[1:]]
    entered = [word for command in script.commands if command[0] == "cd" and changed for word in command[1:]]
    if any(".gatebot" in word.lower().replace("=", "/").split("/") for word in (*changed, *entered)):
        return True
    return any(
        _may_be(word.rpartition("=")[2], own, folders) for word in (*changed, *named) for own in settings
    )


def _changed(command: Sequence[str]) -> Iterator[str]:
    program = program_of(command[0])
    if program in _CHANGE_ALL or (program == "sed" and not _only_reads(command)):
        yield from command[1:]
    elif program in _CHANGE_THE_LAST:
        yield command[-1]


def _only_reads(command: Sequence[str]) -> bool:
    program = program_of(command[0])
    if program == "sed":
        return not any(word.startswith(("-i", "-Ei", "-ni", "-ri", "--in")) for word in command[1:])
    return program in READERS or (program == "git" and git_subcommand(command[1:]) in _GIT_READERS)


def _folders(script: Script, start: str) -> list[str] | None:
    """Every folder that its `cd`s may lead to, in any order, or None if that cannot be told."""
    moves = [command[1:] or ["~"] for command in script.commands if command[0] in ("cd", "pushd")]
    targets = [os.path.expanduser(move[-1]) for move in moves]
    if len(targets) > _MAX_MOVES or "-" in targets or not all(map(is_known, targets)):
        return None
    routes = (route for length in range(len(targets) + 1) for route in permutations(targets, length))
    return [os.path.join(start, *route) for route in routes]


def _may_be(word: str, own: str, folders: list[str] | None) -> bool:
    if program_of(word) != program_of(own):
        return False
    if folders is None or not is_known(word):
        return True
    paths = (os.path.realpath(os.path.join(folder, os.path.expanduser(word))) for folder in folders)
    return os.path.realpath(own).lower() in map(str.lower, paths)
