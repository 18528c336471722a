"""Whether an [allow] rule is a whole command, as it was given."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase


def allows(rule: str, given: Sequence[str]) -> bool:
    wanted = rule.split()
    return len(wanted) == len(given) and all(map(_fits, wanted, given))


def _fits(wanted: str, word: str) -> bool:
    if "*" not in wanted:
        return word == wanted
    if set(word) & set("*?[{") or word.count("..") > wanted.count(".."):
        return False
    if wanted.startswith("*") and word.startswith(("-", "+", ":", "~")):
        return False
    # "old/*" is for what is in the folder, and not for the folder.
    if wanted.endswith("/*") and re.fullmatch(r"[./]*", word[len(wanted) - 1 :]):
        return False
    return fnmatchcase(word, re.sub(r"[?\[]", r"[\g<0>]", wanted))
