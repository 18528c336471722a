"""Spending that a manifest names without an `amount`, which is all that the caps count."""

import re
from collections.abc import Iterator
from decimal import Decimal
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


def under_caps(packet_id: str, reading: Reading) -> Reading:
    """The reading as a workspace with caps takes it."""
    content = reading.content
    name = _unstated(content) if content else None
    if not content or name is None:
        return reading
    cause = (
        f'packets/{packet_id}/{MANIFEST}: "{one_line(name, 60)}" looks like spending, which is capped. '
        'Add "amount" and "currency" for what an approval commits, or "amount": 0 if it commits nothing'
    )
    return Reading(status=reading.status, error=cause, refused=content.fingerprint)


def _unstated(content: Content) -> str | None:
    # Content from before this rule stays as valid as it was.
    if content.manifest.amount is not None or content.manifest.expects or content.version == 1:
        return None
    return next(_money_fields(content.fields, ""), None)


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
