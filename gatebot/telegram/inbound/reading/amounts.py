"""Amounts, numbers and lists as people type them. A reading is only ever offered, or is the only one.

A message of more than MAX_LENGTH characters is never read as one. Digits are 0 to 9.
"""

import re
import unicodedata
from dataclasses import dataclass
from decimal import Decimal

from gatebot.core.money import EXACT, is_amount, parse_price, stands_for

MAX_LENGTH = 80
_NAMES = {"dollar": "$", "buck": "$", "euro": "EUR", "pound": "GBP", "rupee": "INR", "yen": "JPY", "¥": "JPY"}
_SIGN = r"us\$|[$€£₹¥₩₽₺₿]|(?:dollar|buck|euro|pound|rupee)s?|[a-z]{3}|usd[tc]"
_FIGURE = re.compile(
    rf"(?P<minus>-)?(?P<before>{_SIGN})? ?(?P<digits>[.,]?[0-9](?:[0-9.,'’ ]*[0-9])?)"
    rf"(?P<scale> ?[km])? ?(?P<after>{_SIGN})?"
)
_SCALES = {"k": 1000, "m": 1_000_000}
_AGREEING = "approved?|ok|okay|yes|sure|fine|but|only|just|please"
_SPENDING = "make it|spend|pay|do|go with|for|at most|up to|max|no more than|budget|amount|it|at"
_ENDING = r"(?:,? (?:only|max|instead|please|thanks))*[.!]*"
_ONLY_AN_AMOUNT = re.compile(rf"(?:(?:{_AGREEING}|{_SPENDING})[,:]? )*(.+?){_ENDING}")
_ONLY_A_LIST = re.compile(rf"(?:(?:{_AGREEING}|files?|numbers?)[,:]? )*(.+?){_ENDING}")
_BETWEEN = re.compile(r",? and | ?[,&] ?| ")
# Three letters beside a number are as often a word, as in "top 3", so in small letters only these are money.
_COMMON = re.compile(
    "usd[tc]?|eur|gbp|jpy|chf|cad|aud|nzd|inr|cny|sek|nok|dkk|pln|brl|mxn|zar|sgd|hkd|btc|eth"
)
_TIME = re.compile(r"\d{1,2}:\d\d|(?<![\d.,])\d{1,2} ?(?:am|pm|st|nd|rd|th)\b|\d{4}-\d\d-\d\d")
_SPELT = re.compile(
    r"\b(half|double|twice|ten|eleven|twelve|\w+teen|(twen|thir|for|fif|six|seven|eigh|nine)ty|hundred|thousand"
    r"|(one|two|three|four|five|six|seven|eight|nine|a) (dollar|buck|euro|pound|grand)s?)\b"
)


@dataclass(frozen=True)
class Figure:
    """`readings` are all that it may mean, likeliest first. `sign` is the currency written beside it."""

    readings: tuple[Decimal, ...]
    sign: str = ""

    def is_in(self, currency: str | None) -> bool:
        if not self.sign:
            return True
        if not currency or (len(self.sign) == 1 and self.sign not in "$€£₹"):
            return False
        return stands_for(self.sign, currency)


def read_number(text: str, currency: str | None = None) -> Figure | None:
    """A number and nothing else, but for a currency and a full stop."""
    found = _FIGURE.fullmatch(_plain(text).rstrip(".!"))
    if not found or (found["before"] and found["after"] and found["before"] != "$"):
        return None
    written = found["after"] or found["before"] or ""
    sign = _NAMES.get(written.removesuffix("s"), written.upper())
    is_code = written.isalpha() and written.removesuffix("s") not in _NAMES
    if is_code and not (_COMMON.fullmatch(written) or sign == currency or sign in text):
        return None
    readings = _readings(found["digits"])
    if found["scale"] and readings:
        readings = (EXACT.multiply(readings[-1], _SCALES[found["scale"].strip()]), readings[-1])
    if not readings or not all(map(is_amount, readings)):
        return None
    if found["minus"]:
        readings = tuple(map(EXACT.minus, readings))
    return Figure(tuple(dict.fromkeys(readings)), sign)


def read_amount(text: str, currency: str | None = None) -> Figure | None:
    """As in "80", "make it $90" and "ok but only spend 100"."""
    found = _ONLY_AN_AMOUNT.fullmatch(_plain(text))
    if not found:
        return None
    # A code in capitals has to stay so.
    rest = found[1].upper() if found[1].upper() in text else found[1]
    figure = read_number(rest, currency)
    return figure if figure and min(figure.readings) >= 0 else None


def read_positions(text: str) -> tuple[int, ...]:
    """As in "approve 1,2,4" and "only 1-3 and 5"."""
    found = _ONLY_A_LIST.fullmatch(_plain(text))
    positions: set[int] = set()
    for item in _BETWEEN.split(found[1]) if found else ():
        span = re.fullmatch(r"#?([1-9][0-9]?)(?:-([1-9][0-9]?))?", item)
        if not span or int(span[1]) > int(span[2] or span[1]):
            return ()
        positions.update(range(int(span[1]), int(span[2] or span[1]) + 1))
    return tuple(sorted(positions))


def names_another_amount(text: str, amount: Decimal, currency: str | None) -> bool:
    """In a message of any length. In doubt it does: only a time of day or a date is surely no amount."""
    text = _TIME.sub(" ", text.casefold())
    if _SPELT.search(text):
        return True
    for written in re.findall(r"[$€£₹¥]?\d(?:[\d.,]*\d)?(?:[km]\b)?[$€£₹¥]?", text):
        figure = read_number(written)
        if not figure or figure.readings != (amount,) or not figure.is_in(currency):
            return True
    signs = re.findall(rf"\b(?:{_COMMON.pattern}|dollar|euro|pound)(?=s?\b)", text)
    return not all(Figure((), _NAMES.get(sign, sign.upper())).is_in(currency) for sign in signs)


def number_text(number: Decimal) -> str:
    return format(number.normalize(EXACT), "f")


def _plain(text: str) -> str:
    if len(text) > MAX_LENGTH or "\n" in text.strip():
        return ""
    return " ".join(unicodedata.normalize("NFC", text).lower().replace("\u2212", "-").split())


def _readings(digits: str) -> tuple[Decimal, ...]:
    if re.fullmatch(r"[1-9][0-9]{0,2}[.,][0-9]{3}", digits):
        return Decimal(re.sub("[.,]", "", digits)), Decimal(digits.replace(",", "."))
    try:
        return (parse_price(digits)[0],)
    except ValueError:
        return ()
