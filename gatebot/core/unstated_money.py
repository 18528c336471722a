"""Spending that a manifest names without an `amount`, which is all that the caps count."""

import re
from collections.abc import Iterator, Mapping
from decimal import Decimal
from itertools import chain
from typing import Any

from gatebot.core.content import Content, Reading
from gatebot.core.fields import MANIFEST
from gatebot.core.text import one_line

_SPENDING = {
    "amount",
    "budget",
    "budgets",
    "cost",
    "costs",
    "fee",
    "fees",
    "payment",
    "payout",
    "spend",
    "spending",
}
# With one of these in its name, a field counts something else.
_NOT_MONEY = {
    "code",
    "center",
    "centre",
    "date",
    "id",
    "method",
    "time",
    "token",
    "tokens",
    "minutes",
    "hours",
}
_PRICE = re.compile(
    r"[$€£¥₹] ?[1-9]|\d ?[$€£¥₹]|\d ?[A-Z]{3}\b|\b[A-Z]{3} ?[1-9]|\d ?(dollar|euro|usd|eur)"
    r"|^\D{0,12}[1-9]\S*$"
)
_CURRENCY = (
    r"(?:[$€£¥₹₩₽₺₪₫₱₦₴฿₿]|(?:usd|eur|gbp|jpy|inr|cad|aud|nzd|chf|cny|hkd|sgd|sek|nok|dkk|pln|czk|brl|mxn|zar|aed|krw"
    r"|uah|rub|btc|eth|usdt|usdc|dollars?|euros?|pounds?|rupees?|yen|bucks)(?![a-z]))"
)
_NUMBER = r"(?=[0.,]{0,12}+[1-9])\d(?:[.,'’]?\d){0,20}+"
_FIGURE = rf"(?:[a-z]{{0,2}}{_CURRENCY} ?{_NUMBER}|{_NUMBER}[km]? ?{_CURRENCY})"
_SCALES = {"thousand": 10**3, "million": 10**6, "billion": 10**9, "k": 10**3, "m": 10**6, "bn": 10**9}
_VERB = (
    r"(?:spend(?:ing)?|pay(?:ing|ment|out)?|buy(?:ing)?|purchase|budget|top[ -]?up|refund(?:ing)?"
    r"|transfer(?:ring)?|wire|donate|reimburse|invest|renew)"
)
# Anything short of the end of a sentence.
_BETWEEN = r"(?:(?![.!?]\s)[^\n])"
_PROPOSAL = re.compile(
    rf"\b{_VERB}\b(?P<between>{_BETWEEN}{{0,48}}?)(?<![\w.,]){_FIGURE}"
    rf"|(?<![\w.,]){_FIGURE}(?:/\w{{1,5}})? (?:(?:ads?|daily|weekly|monthly) )?"
    r"(?:budget|spend|refund|payment|payout|transfer|top[ -]?up)\b",
    re.IGNORECASE,
)
# What makes the figure a price on offer, or money that has gone already.
_NOT_PROPOSED = re.compile(
    r"\b(?:now|save|was|were|spent|paid|bought|refunded|transferred|received|had)\b", re.IGNORECASE
)
_REPORTED = re.compile(
    r"(?:\b(?:did|didn['’]t|spent|paid|received|customers|users|subscribers|they)(?: (?:an?|the|our|not))?"
    r"|\b(?:last \w+|yesterday)['’]s(?: ad)?) \Z",
    re.IGNORECASE,
)


def under_caps(packet_id: str, reading: Reading, limits: Mapping[str, Decimal]) -> Reading:
    """The reading as a workspace with caps takes it. `limits` has the lowest cap for each currency."""
    content = reading.content
    name = _unstated(content, limits) if content else None
    if not content or name is None:
        return reading
    cause = (
        f'packets/{packet_id}/{MANIFEST}: "{one_line(name, 60)}" looks like spending, which is limited. '
        'Add "amount" and "currency" for what an approval commits, or "amount": 0 if it commits nothing'
    )
    return Reading(status=reading.status, error=cause, refused=content.fingerprint)


def _unstated(content: Content, limits: Mapping[str, Decimal]) -> str | None:
    # Content from before this rule stays as valid as it was.
    if (
        content.manifest.amount is not None
        or content.manifest.expects
        or content.call
        or content.version == 1
    ):
        return None
    manifest = content.manifest
    headlines = [manifest.title, *(f"{option.name}\n{option.note}" for option in manifest.options)]
    names = chain(
        _money_fields(content.fields, ""),
        *(_proposals(text) for text in (*headlines, manifest.summary)),
        *(_sums_over(limits, text) for text in headlines),
    )
    return next(names, None)


def _sums_over(limits: Mapping[str, Decimal], text: str) -> Iterator[str]:
    """A sum with no cap in its own currency, or with a sign of several, is held against the lowest cap."""
    if not limits:
        return
    sign = "|".join((_CURRENCY, *(f"{code}(?![a-z])" for code in limits)))
    figure = rf"(?P<digits>\d(?:[.,'’]?\d|\s\d{{3}}(?!\d)){{0,20}}+)(?:\s?(?P<scale>{'|'.join(_SCALES)})\b)?"
    for pattern in (rf"(?P<sign>{sign})\s?{figure}", rf"(?<![\d.,]){figure}\s?(?P<sign>{sign})"):
        for found in re.finditer(pattern, text, re.IGNORECASE):
            limit = limits.get(found["sign"].upper(), min(limits.values()))
            if _largest_reading(found["digits"]) * _SCALES.get((found["scale"] or "").lower(), 1) > limit:
                yield found[0]


def _largest_reading(digits: str) -> Decimal:
    """A last group of three digits may be thousands."""
    whole, *groups = re.split(r"\D", digits)
    if groups and (len(groups[-1]) != 3 or not int(whole)):
        return Decimal(f"{whole}{''.join(groups[:-1])}.{groups[-1]}")
    return Decimal(whole + "".join(groups))


def _proposals(text: str) -> Iterator[str]:
    position = 0
    while found := _PROPOSAL.search(text, position):
        is_reported = _REPORTED.search(text, max(0, found.start() - 30), found.start())
        if not is_reported and not _NOT_PROPOSED.search(found["between"] or ""):
            yield found[0].replace(found["between"] or " ", " ")
        position = found.start() + 1


def _money_fields(value: Any, spending_name: str) -> Iterator[str]:
    """`spending_name` is the name above this value that speaks of spending, if one does."""
    if isinstance(value, dict):
        for name, inner in value.items():
            words = set(re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))
            if not words & _NOT_MONEY:
                yield from _money_fields(inner, name if words & _SPENDING else spending_name)
    elif isinstance(value, list):
        for inner in value:
            yield from _money_fields(inner, spending_name)
    elif spending_name and _is_money(value):
        yield spending_name


def _is_money(value: Any) -> bool:
    if isinstance(value, Decimal):
        return value > 0
    return isinstance(value, str) and bool(_PRICE.search(value[:200]))
