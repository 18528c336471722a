"""Amounts, read and added exactly."""

import re
from collections.abc import Iterable
from decimal import Context, Decimal
from functools import reduce

MAX_AMOUNT = Decimal(10) ** 18
MAX_DECIMALS = 30
EXACT = Context(prec=80)

_SYMBOLS = {"€": "EUR", "EURO": "EUR", "EUROS": "EUR", "£": "GBP", "₹": "INR", "US$": "USD"}
_WRITTEN_WITH_DOLLAR_SIGN = re.compile("..D.?|ARS|BRL|CLP|COP|DOP|MXN|UYU")
_CURRENCY = "|".join(("[A-Z]{3}", *map(re.escape, ("$", *_SYMBOLS))))
_PRICE = re.compile(
    rf"(?P<before>{_CURRENCY})? ?(?P<number>-?[0-9.,'’ ]*[0-9]) ?(?P<after>{_CURRENCY})?", re.IGNORECASE
)
_GROUPED = re.compile(r"([1-9]\d{0,2}([,.'’ ])\d{3}(?:\2\d{3})*)(?:(?!\2)[.,](\d+))?")


def parse_currency(value: object) -> str:
    written = str(value).strip().upper()
    code = _SYMBOLS.get(written, written)
    if not isinstance(value, str) or not re.fullmatch(r"[A-Z]{3,5}", code):
        raise ValueError("use a currency code such as USD")
    return code


def stands_for(sign: str, currency: str) -> bool:
    """Whether the code or symbol beside an amount can mean that currency."""
    if sign == "$":
        return bool(_WRITTEN_WITH_DOLLAR_SIGN.fullmatch(currency))
    return parse_currency(sign) == currency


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


def is_amount(number: Decimal) -> bool:
    try:
        _checked(number)
    except ValueError:
        return False
    return True


def total(amounts: Iterable[Decimal]) -> Decimal:
    return reduce(EXACT.add, amounts, Decimal(0))


def amount_text(amount: Decimal, grouped: bool = False) -> str:
    """At least two decimals, and never rounded."""
    whole, _, decimals = format(amount, ",f" if grouped else "f").partition(".")
    return f"{whole}.{decimals.rstrip('0').ljust(2, '0')}"


def money_text(amount: Decimal, currency: str | None) -> str:
    return f"{amount_text(amount, grouped=True)} {currency or '(no currency)'}"
