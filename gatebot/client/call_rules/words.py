"""Matching one rule against the words of one command."""

import re
from collections.abc import Sequence
from enum import IntEnum

from gatebot.client.call_rules.spellings import implied_words, usual_name

# In a word, what only the shell can know: some text, and, outside quotes, any number of words.
SOME_TEXT, ANY_WORDS = "\ue000", "\ue001"
# A longer text that names a rule's program asks unread.
MAX_TEXT = 50_000
_GIT_OPTIONS_WITH_A_VALUE = (
    "-C",
    "-c",
    "--git-dir",
    "--work-tree",
    "--namespace",
    "--config-env",
    "--attr-source",
)
_TAKE_A_NAME = (*_GIT_OPTIONS_WITH_A_VALUE, "-n", "--context", "--profile", "--project", "--region")
_NO_QUOTES = str.maketrans("", "", "'\"\\$")


class Match(IntEnum):
    NO = 0
    PERHAPS = 1
    YES = 2


def names_in(text: str) -> set[str]:
    """Every program or file that the text may name, however it is quoted."""
    names = set(re.findall(r"[\w.+][\w.+-]*", f"{text} {unquoted(text)}".lower()))
    return names | set(map(usual_name, names))


def unquoted(text: str) -> str:
    return text.replace("\\\n", "").translate(_NO_QUOTES)


def may_gain_words(text: str, names: set[str]) -> bool:
    """Whether a command in the text may get words that do not stand in it."""
    return any(sign in text for sign in "$`{") or not names.isdisjoint(("xargs", "alias", "hash"))


def may_occur(rule: Sequence[str], text: str, names: set[str]) -> bool:
    """Whether the text is worth parsing for this rule. With nothing to expand, its words must stand in it."""
    if usual_name(program_of(rule[0])) not in names:
        return False
    plain = unquoted(text)
    return may_gain_words(text, names) or all(word.startswith("-") or word in plain for word in rule[1:])


def program_of(word: str) -> str:
    """npx and the like take a version after the name."""
    return word.rpartition("/")[2].partition("@")[0].lower()


def is_known(word: str) -> bool:
    return SOME_TEXT not in word and ANY_WORDS not in word


def match_rule(rule: Sequence[str], command: Sequence[str]) -> Match:
    program, arguments = program_of(command[0]), command[1:]
    if usual_name(program) != usual_name(program_of(rule[0])):
        return Match.NO
    if program == "git" and len(rule) > 1 and not rule[1].startswith("-"):
        # "git stash push" and "git commit -m push" push nothing.
        subcommand = git_subcommand(arguments)
        if is_known(subcommand) and subcommand != rule[1]:
            return Match.NO
    arguments = [*arguments, *implied_words(program, arguments)]
    return min((_has(word, arguments, rule) for word in rule[1:]), default=Match.YES)


def git_subcommand(arguments: Sequence[str]) -> str:
    for before, word in zip(("", *arguments), arguments, strict=False):
        if before == "-c" and word.lower().startswith("alias."):
            return ANY_WORDS
        if not word.startswith("-") and before not in _GIT_OPTIONS_WITH_A_VALUE:
            return word
    return ""


def _has(wanted: str, arguments: Sequence[str], rule: Sequence[str]) -> Match:
    if any(is_word(wanted, word) for word in arguments):
        return Match.YES
    for before, word in zip(("", *arguments), arguments, strict=False):
        # In quotes it is one word, as in `kubectl -n "$ns" get` or `find "$dir" -name x`.
        is_value = ANY_WORDS not in word and (before in _TAKE_A_NAME or program_of(rule[0]) == "find")
        if not is_value and _may_be(wanted, word):
            return Match.PERHAPS
        is_operand = not word.startswith("-") and not before.startswith("-")
        # What follows another subcommand, as in "npm run $TASK", is not the rule's subcommand.
        is_past = word == "--" if wanted.startswith("-") else is_operand and word not in rule
        if is_past:
            break
    return Match.NO


def is_word(wanted: str, word: str) -> bool:
    if word == wanted:
        return True
    if wanted.startswith("--"):
        # A long option may have a value, and most programs take the start of one.
        name = word.partition("=")[0]
        return name == wanted or (len(name) > 2 and wanted.startswith(name))
    is_short_option = wanted.startswith("-") and len(wanted) <= 4
    return is_short_option and bool(re.fullmatch(r"-[A-Za-z0-9]+", word)) and set(wanted) <= set(word)


def _may_be(wanted: str, word: str) -> bool:
    if is_known(word):
        return False
    start, *_, end = re.split(f"[{SOME_TEXT}{ANY_WORDS}]", word)
    if wanted.startswith("-") and start.startswith("-"):
        return True
    return wanted.startswith(start) and (
        wanted.endswith(end) or (ANY_WORDS in word and not end.startswith("/"))
    )
