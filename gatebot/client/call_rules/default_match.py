"""Whether a built-in rule asks about one command."""

import re
from collections.abc import Sequence
from itertools import takewhile

from gatebot.client.call_rules.checks import CHECKS
from gatebot.client.call_rules.defaults import Default, has_any
from gatebot.client.call_rules.inline_code import without_long_strings
from gatebot.client.call_rules.losses import Place
from gatebot.client.call_rules.script import Run
from gatebot.client.call_rules.spellings import implied_words, usual_name
from gatebot.client.call_rules.words import ANY_WORDS, SOME_TEXT, git_subcommand, is_known, program_of

_DRY_RUNS = frozenset({
    "--help", "-help", "--dry-run", "--dryrun", "--dry-run=client", "--dry-run=server", "--dry-run=true",
})  # fmt: skip
_REAL_RUNS = frozenset({"--no-dry-run", "--dry-run=none", "--dry-run=false", "--no-staged"})
# What follows one of these is its value, however much it looks like an option.
_TAKE_TEXT = ("-o", "-e", "-m", "--push-option", "--exclude", "--message", "--body", "--title", "--notes")


def asks(rule: Default, run: Run, place: Place) -> bool:
    program, arguments = program_of(run.words[0]), run.words[1:]
    if usual_name(program) not in rule.programs or not _has_words(rule, program, arguments):
        return False
    if _is_excepted(rule, arguments):
        return False
    if rule.says and not _says(rule.says, [*arguments, *run.command.input, *run.command.piped]):
        return False
    return not rule.when or CHECKS[rule.when](run, place)


def _has_words(rule: Default, program: str, arguments: Sequence[str]) -> bool:
    wanted = rule.words
    if not wanted:
        return True
    if program == "git":
        subcommand = git_subcommand(arguments)
        if is_known(subcommand) and not has_any(wanted[0], [subcommand]):
            return False
    else:
        pairs = zip(("", *arguments), arguments, strict=False)
        subcommand = next((word for before, word in pairs if "-" not in (before[:1], word[:1])), "")
    # A subcommand that only the shell knows may be the rule's.
    if subcommand in (SOME_TEXT, ANY_WORDS) and not set(wanted[0]) & set("*-") and not rule.says:
        wanted = wanted[1:]
    words = [*arguments, *implied_words(program, arguments)]
    return all(has_any(choices, words) for choices in wanted)


def _is_excepted(rule: Default, arguments: Sequence[str]) -> bool:
    own = list(takewhile(lambda word: word != "--", arguments))
    words = [word for before, word in zip(("", *own), own, strict=False) if before not in _TAKE_TEXT]
    if not _REAL_RUNS.isdisjoint(words):
        return False
    if not rule.when and not _DRY_RUNS.isdisjoint(words):
        return True
    return bool(rule.unless) and has_any(rule.unless, [word for word in words if ".." not in word])


def _says(pattern: str, texts: Sequence[str]) -> bool:
    """Each statement is put on a line of its own."""
    for text in texts:
        code = re.sub(r"(?m)^--?[a-z]+=|^-[ce](?=\w)|^\s*(--|#) .*", "", without_long_strings(text))
        statements = re.sub(r"(?m)^[ \t]+", "", code.replace(";", ";\n"))
        if re.search(pattern, statements, re.IGNORECASE | re.MULTILINE):
            return True
    return False
