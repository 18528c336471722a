"""Amounts, read and added exactly."""

import re
from collections.abc import Iterable
from decimal import Context, Decimal
from functools import reduce

MAX_AMOUNT = Decimal(10) ** 18
MAX_DECIMALS = 30
EXACT = Context(prec=80)

_SYMBOLS = {"€": "EUR", "£": "GBP"}
_CURRENCY = r"[A-Za-z]{3}|[$€£]"
_PRICE = re.compile(rf"(?P<before>{_CURRENCY})? ?(?P<number>-?[\d.,' ]*\d) ?(?P<after>{_CURRENCY})?")
_GROUPED = re.compile(r"([1-9]\d{0,2}([,.' ])\d{3}(?:\2\d{3})*)(?:(?!\2)[.,](\d+))?")


def parse_currency(value: object) -> str:
    code = _SYMBOLS.get(str(value).strip(), str(value).strip().upper())
    if not isinstance(value, str) or not re.fullmatch(r"[A-Z]{3,5}", code):
        raise ValueError("use a currency code such as USD")
    return code


def parse_price(value: object) -> tuple[Decimal, str | None]:
    """An amount, and the code or symbol written beside it."""
    if isinstance(value, int | Decimal) and not isinstance(value, bool):
        return _checked(Decimal(value)), None
    found = _PRICE.fullmatch(" ".join(value.split())) if isinstance(value, str) and len(value) < 80 else None
    if not found or (found["before"] and found["after"] and found["before"] != "$"):
        raise ValueError("write a plain number such as 1250.50")
    return _checked(_parse_number(found["number"])), found["after"] or found["before"]


def _parse_number(text: str) -> Decimal:
    if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", text):
        whole, part = re.split("[.,]", text)
        raise ValueError(f"it reads two ways: write {whole}{part} or {whole}.{part}0")
    if grouped := _GROUPED.fullmatch(text):
        return Decimal(f"{grouped[1].replace(grouped[2], '')}.{grouped[3] or 0}")
    if re.fullmatch(r"-?(\d*[.,])?\d+", text):
        return Decimal(text.replace(",", "."))
    raise ValueError("write a plain number such as 1250.50")


def _checked(amount: Decimal) -> Decimal:
    if not amount.is_finite() or amount < 0:
        raise ValueError("it must be zero or more")
    if amount >= MAX_AMOUNT or abs(int(amount.as_tuple().exponent)) > MAX_DECIMALS:
        raise ValueError(f"the limit is 18 digits before the point and {MAX_DECIMALS} after it")
    return amount.copy_abs()


def total(amounts: Iterable[Decimal]) -> Decimal:
    return reduce(EXACT.add, amounts, Decimal(0))


def amount_text(amount: Decimal, grouped: bool = False) -> str:
    """At least two decimals, and never rounded."""
    whole, _, decimals = format(amount, ",f" if grouped else "f").partition(".")
    return f"{whole}.{decimals.rstrip('0').ljust(2, '0')}"


def money_text(amount: Decimal, currency: str | None) -> str:
    return f"{amount_text(amount, grouped=True)} {currency or '(no currency)'}"
