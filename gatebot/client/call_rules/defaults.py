"""The built-in rules. defaults.txt holds them, and explains its form."""

import os
import re
from collections.abc import Iterable, Sequence, Set
from functools import lru_cache
from typing import NamedTuple

from gatebot.client.call_rules.spellings import implied_words
from gatebot.client.call_rules.words import is_word, unquoted

PATHS = ("~/.ssh/*", "~/.gnupg/*", "~/.aws/credentials", "/etc/*", "/dev/sd*", "/dev/nvme*", "/dev/disk*")
# A text with none of these names none of those, and no file that losses.py calls precious.
PATH_PARTS = (
    ".ssh", ".gnupg", ".aws", "/etc", "/dev/sd", "/dev/nvme", "/dev/disk",
    ".env", ".db", ".sqlite", ".tfstate", ".pem", ".key", "shrc", ".profile", ".gitconfig",
)  # fmt: skip
_ONLY_WORDS = str.maketrans(dict.fromkeys(";|&()<>`,{}[]", " "))
_FILE = os.path.join(os.path.dirname(__file__), "defaults.txt")


class Default(NamedTuple):
    pattern: str
    asks: str
    passes: str
    unless: str = ""
    says: str = ""
    when: str = ""

    @property
    def programs(self) -> list[str]:
        return self.pattern.partition(" ")[0].split("|")

    @property
    def words(self) -> list[str]:
        return self.pattern.split()[1:]

    def is_spelled_out(self, text: str) -> bool:
        """Whether all that it needs, besides its program, stands somewhere in the text."""
        words = _words_in(text, self.programs[0])
        return all(has_any(wanted, words) for wanted in self.words) and self.may_be_said(text)

    def may_be_said(self, text: str) -> bool:
        if not self.says:
            return True
        is_quoted = any(sign in text for sign in "'\"<\\")
        return is_quoted and bool(re.search(self.says.removeprefix("^"), text, re.IGNORECASE | re.MULTILINE))


def defaults_for(names: Set[str] | None = None) -> list[Default]:
    """Those for these programs, or all."""
    with open(_FILE, encoding="utf-8") as file:
        blocks = file.read().split("\n\n")
    found = []
    for block in blocks:
        pattern, _, rest = block.partition("\n")
        programs = pattern.partition(" ")[0].split("|")
        if not block.startswith("#") and (names is None or not names.isdisjoint(programs)):
            fields = dict(line.strip().split(": ", 1) for line in rest.splitlines())
            found.append(Default(pattern, **fields))
    return found


@lru_cache(maxsize=8)
def _words_in(text: str, program: str) -> Sequence[str]:
    plain = unquoted(text).translate(_ONLY_WORDS)
    words = list({*plain.split(), *plain.replace("=", " ").split()})
    return [*words, *implied_words(program, words)]


def has_any(choices: str, words: Iterable[str]) -> bool:
    wanted = choices.split("|")
    return any(_fits(wanted, word) for word in words)


def _fits(choices: Sequence[str], word: str) -> bool:
    for choice in choices:
        start, star, end = choice.partition("*")
        if star:
            # A sentence is not a subcommand.
            if word.lower().startswith(start) and word.lower().endswith(end) and " " not in word:
                return True
        elif is_word(choice, word if word.startswith("-") else word.lower()):
            return True
    return False
