"""What the scripted agent understands of the owner's words. It reads a whole clause or none of it."""

import re
from dataclasses import dataclass
from decimal import Decimal

_NUMBER = r"\d{1,6}(?:\.\d\d)?"
_MONEY = rf"(?:\$ ?)?{_NUMBER}(?: ?(?:\$|usd|dollars))?"
_LEAD = (
    r"(?:make it|spend|use|with|only|(?:(?:set|change|cut|lower|raise|reduce|make) )?(?:it|(?:the )?budget))"
    rf"(?: from {_MONEY})?(?: (?:to|of|is))?"
)
_BUDGET = re.compile(rf"(?:please )?(?:{_LEAD} )?(?P<money>{_MONEY})(?: instead)?(?: please)?", re.I)
_REJECTED = re.compile(rf"(?:not|instead of|rather than) {_MONEY}", re.I)
_CLAUSE_END = re.compile(r"[,.](?!\d)|[;!\n]| (?:and|but) | (?=(?:instead of|rather than) )", re.I)
_DOUBT = re.compile(rf"\$|usd|dollar|budget|n['\u2019]t|\b(?:no|not|never|or|if|unless)\b|^{_NUMBER}$", re.I)
_ORDER = re.compile(r"(?:please )?(?:order|buy) (\d{1,5} (?:wicks|jars|labels|boxes))[.!]?", re.I)


@dataclass(frozen=True)
class Wish:
    budget: Decimal | None
    not_understood: str


def read_wish(words: str) -> Wish:
    budgets, others = set(), []
    for clause in filter(None, map(str.strip, _CLAUSE_END.split(words))):
        if found := _BUDGET.fullmatch(clause):
            budgets.add(Decimal(re.findall(_NUMBER, found["money"])[0]))
        elif not _REJECTED.fullmatch(clause):
            others.append(clause)
    # Another clause may take the figure back, or put a condition on it.
    if len(budgets) != 1 or any(_DOUBT.search(clause) for clause in others):
        return Wish(None, words.strip())
    return Wish(budgets.pop(), ", ".join(others))


def read_order(words: str) -> str | None:
    """The goods in an instruction such as "order 200 wicks"."""
    found = _ORDER.fullmatch(words.strip())
    return found[1].lower() if found else None
