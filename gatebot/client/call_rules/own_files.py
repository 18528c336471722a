"""Whether a shell text changes the gate's own settings, or the bot's folder."""

import os
from collections.abc import Sequence
from itertools import permutations

from gatebot.client.call_rules.changes import changed_by, edits_in_place
from gatebot.client.call_rules.script import READERS, Script
from gatebot.client.call_rules.words import git_subcommand, is_known, names_in, program_of

_MAX_MOVES = 3
_GIT_READERS = ("add", "blame", "commit", "diff", "log", "show", "status")


def changes_own_files(script: Script, settings: Sequence[str], folder: str) -> bool:
    own_names = {".gatebot", *map(program_of, settings)}
    if any(own_names & names_in(text) for text in (*script.unread, *script.code)):
        return True
    folders = _folders(script, folder)
    changed = [
        *(write.path for write in script.written),
        *(word for command in script.commands for word in changed_by(command)),
    ]
    named = [word for command in script.commands if not _only_reads(command) for word in command[1:]]
    entered = [word for command in script.commands if command[0] == "cd" and changed for word in command[1:]]
    # A run reads approved files from the bot's folder with any program, so there only a plain change counts.
    if any(".gatebot" in word.lower().replace("=", "/").split("/") for word in (*changed, *entered)):
        return True
    return any(
        _may_be(word.rpartition("=")[2], own, folders) for word in (*changed, *named) for own in settings
    )


def _only_reads(command: Sequence[str]) -> bool:
    program = program_of(command[0])
    if program == "sed":
        return not edits_in_place(command)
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
