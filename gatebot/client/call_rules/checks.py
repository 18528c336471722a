"""What a default rule looks at when words alone do not tell. Each says whether to ask."""

import re
from collections.abc import Callable, Sequence
from itertools import takewhile

from gatebot.client.call_rules.changes import operands, values_of
from gatebot.client.call_rules.losses import Place, is_generated, is_precious
from gatebot.client.call_rules.script import LAUNCHERS, Run
from gatebot.client.call_rules.words import ANY_WORDS, SOME_TEXT, is_known, is_word, program_of

_MANY_FILES = 10
_DELETERS = ("rm", "rimraf", "shred", "unlink")


def _rm(run: Run, place: Place) -> bool:
    # What `find` gives it is judged with the `find`, and "docker rm" is another program.
    is_found = "find" in map(program_of, run.before)
    if run.before and program_of(run.before[0]) == "docker" and not {"exec", "run"} & set(run.before):
        return False
    files = [word for word in operands(run.words) if not (is_found and word in ("{}", ";", "+"))]
    lost = [word for word in files if not place.is_disposable(word)]
    options = list(takewhile(lambda word: word != "--", run.words[1:]))
    if any(_may_be_recursive(word) for word in options):
        return bool(lost)
    return len(lost) >= _MANY_FILES or any(
        _is_many(word) or is_precious(word) or place.is_elsewhere(word) for word in lost
    )


def _may_be_recursive(word: str) -> bool:
    if word.startswith("-") and not is_known(word):
        return True
    return word in (SOME_TEXT, ANY_WORDS) or any(is_word(one, word) for one in ("-r", "-R", "--recursive"))


def _is_many(word: str) -> bool:
    return word == ANY_WORDS or any(sign in word for sign in "*?[")


def _find(run: Run, place: Place) -> bool:
    words = run.words[1:]
    if "-delete" not in words and not _runs_a_deleter(words):
        return False
    roots = list(takewhile(lambda word: not word.startswith(("-", "(", "!")), words)) or ["."]
    if not {"-L", "-follow"} & set(words) and all(map(place.is_disposable, roots)):
        return False
    tests = list(takewhile(lambda word: word not in ("-delete", "-exec", "-execdir"), words))
    if {"!", "-not", ","} & set(tests) or {"-o", "-or"} & set(words[len(tests) :]):
        return True
    # Each side of an "or" must pick only what tools make.
    sides: list[list[str]] = [[]]
    for word in tests:
        if word in ("-o", "-or"):
            sides.append([])
        sides[-1].append(word)
    return not all(any(map(is_generated, values_of(side, ("-name", "-iname")))) for side in sides)


def _runs_a_deleter(words: Sequence[str]) -> bool:
    return any(program_of(word) in _DELETERS for word in values_of(words, ("-exec", "-execdir", "sudo")))


def _any_path(run: Run, place: Place) -> bool:
    sizes = values_of(run.words, ("-s", "-n"))
    return not all(place.is_disposable(word) for word in operands(run.words) if word not in sizes)


def _last_path(run: Run, place: Place) -> bool:
    # An option's value may come last, so the copy is spared only if it ends in its source and target.
    if len(run.words) < 3 or run.words[-2].startswith("-") or ":" in run.words[-1]:
        return True
    return not place.is_disposable(run.words[-1])


def _outside(run: Run, place: Place) -> bool:
    return any(place.is_elsewhere(word) and not place.is_disposable(word) for word in operands(run.words)[1:])


def _output(run: Run, place: Place) -> bool:
    return any(
        word != "/dev/null" and not place.is_disposable(word) for word in values_of(run.words, ("of",))
    )


def _checkout_of_files(run: Run, place: Place) -> bool:
    words = run.words[run.words.index("checkout") :] if "checkout" in run.words else run.words
    names = operands(words)
    if "--" in words[:-1] or len(names) > 1:
        return True
    # A branch's name seldom ends as a file's does.
    return any(
        name in (".", ":/") or "*" in name or name.endswith("/") or place.exists(name) or _has_suffix(name)
        for name in names
    )


def _has_suffix(name: str) -> bool:
    _, dot, suffix = name.rpartition(".")
    return bool(dot) and suffix.isalpha() and suffix != "x"


def _started(run: Run, place: Place) -> bool:
    """For a program whose name is also an ordinary word or file."""
    before = [program_of(word) for word in run.before if not word.startswith("-") and "=" not in word]
    if "-n" in run.before or not {"--help", "--dry-run", "--version"}.isdisjoint(run.words):
        return False
    return not before or before[-1] in LAUNCHERS or before[0] in ("ssh", "timeout")


def _only_options(run: Run, place: Place) -> bool:
    return _started(run, place) and operands(run.words) in ([], ["."])


def _not_local(run: Run, place: Place) -> bool:
    """A server that is being built is tried on this machine. 9200 and 6333 are ports of data stores."""
    local = r"(https?://)?(localhost|127\.0\.0\.1):(?!9200|6333)\d+(/.*)?"
    addresses = [word for word in run.words if "://" in word or re.fullmatch(local, word)]
    return not addresses or not all(re.fullmatch(local, word) for word in addresses)


CHECKS: dict[str, Callable[[Run, Place], bool]] = {
    "rm": _rm,
    "find": _find,
    "any path is a loss": _any_path,
    "the target is a loss": _last_path,
    "the output is a loss": _output,
    "a path is outside the project": _outside,
    "it names files": _checkout_of_files,
    "it is not local": _not_local,
    "it is started": _started,
    "it has no subcommand": _only_options,
    "even in a dry run": lambda run, place: True,
}
