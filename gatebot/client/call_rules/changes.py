"""The files that a command plainly writes or deletes."""

import os
from collections.abc import Sequence
from itertools import pairwise

from gatebot.client.call_rules.syntax import Move
from gatebot.client.call_rules.words import SOME_TEXT, is_known, program_of

_CHANGE_ALL = ("chmod", "chown", "ln", "mv", "rm", "rmdir", "shred", "tee", "touch", "truncate", "unlink")
_CHANGE_THE_LAST = ("cp", "install", "rsync", "scp")
_OUTPUT_OPTIONS = {"curl": ("-o", "--output"), "wget": ("-O",), "ssh-keygen": ("-f",), "sort": ("-o",)}
WRITERS = frozenset({*_CHANGE_ALL, *_CHANGE_THE_LAST, *_OUTPUT_OPTIONS, "dd", "perl", "sed"})
_MAX_FOLDERS = 16


def changed_by(command: Sequence[str]) -> list[str]:
    program, files = program_of(command[0]), operands(command)
    if program in (*_CHANGE_THE_LAST, "mv") and files:
        target = next(iter(values_of(command, ("-t", "--target-directory"))), files[-1])
        sources = [file for file in files if file != target]
        # The target may be a folder.
        written = [target, *(os.path.join(target, os.path.basename(file)) for file in sources)]
        return [*written, *sources] if program == "mv" else written
    if program in _CHANGE_ALL or (program in ("sed", "perl") and edits_in_place(command)):
        return files
    if program == "dd":
        return values_of(command, ("of",))
    if program == "ssh-keygen" and not {"-l", "-y", "-F"}.isdisjoint(command):
        return []
    return values_of(command, _OUTPUT_OPTIONS.get(program, ()))


def edits_in_place(command: Sequence[str]) -> bool:
    return any(word.startswith(("-i", "-Ei", "-ni", "-pi", "-ri", "--in")) for word in command[1:])


def operands(command: Sequence[str]) -> list[str]:
    end = command.index("--") if "--" in command else len(command)
    return [*(word for word in command[1:end] if not word.startswith("-")), *command[end + 1 :]]


def values_of(command: Sequence[str], options: Sequence[str]) -> list[str]:
    values = []
    for before, word in pairwise(command):
        name, equals, value = word.partition("=")
        if before in options:
            values.append(word)
        elif equals and name in options:
            values.append(value)
    return values


def folders_after(moves: Sequence[Move], start: str) -> set[str]:
    """Where a command may run. A `cd` that fails leaves the shell where it was."""
    folders = {start}
    for move in moves:
        reached = {os.path.normpath(os.path.join(folder, expanded(move.target))) for folder in folders}
        is_there = all(os.path.isdir(folder) or folder.endswith(".XXXXXXXXXX") for folder in reached)
        if not is_known(move.target):
            reached = {f"/{SOME_TEXT}"}
        if move.has_worked or (move.has_run and is_there):
            folders = reached
        else:
            folders |= reached
        if len(folders) > _MAX_FOLDERS:
            folders = {start, f"/{SOME_TEXT}"}
    return folders


def expanded(path: str) -> str:
    """With no character that a file system would refuse."""
    return os.path.expanduser(path.replace("\0", ""))
