"""A calendar month, or a year of them, read as people type it."""

import re
from dataclasses import dataclass
from datetime import date, datetime, tzinfo

_NAMES = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_YEAR = r"(?:19[7-9]|2\d\d)\d"


@dataclass(frozen=True)
class Month:
    year: int
    number: int
    # It stands for the twelve months that it begins.
    is_whole_year: bool = False

    def __str__(self) -> str:
        if self.is_whole_year:
            return str(self.year)
        return f"{self.year}-{self.number:02}"

    def plus(self, months: int) -> "Month":
        year, index = divmod(self.year * 12 + self.number - 1 + months, 12)
        return Month(year, index + 1)

    def start(self, zone: tzinfo) -> float:
        return datetime(self.year, self.number, 1, tzinfo=zone).timestamp()

    def end(self, zone: tzinfo) -> float:
        return self.plus(12 if self.is_whole_year else 1).start(zone)


def parse_month(text: str, today: date) -> Month | None:
    """None for no words, or "all". A name with no year is the latest such month that has begun."""
    current = Month(today.year, today.month)
    words = re.sub(r"[-–/.,\[\]]", " ", text.casefold()).split()
    if not text.strip() or words == ["all"]:
        return None
    if words == ["this", "month"]:
        return current
    if words == ["last", "month"]:
        return current.plus(-1)
    if words == ["this", "year"]:
        return Month(today.year, 1, is_whole_year=True)
    if words == ["last", "year"]:
        return Month(today.year - 1, 1, is_whole_year=True)
    if len(words) == 1 and re.fullmatch(_YEAR, words[0]):
        return Month(int(words[0]), 1, is_whole_year=True)
    if len(words) == 1 and (number := _named(words[0])):
        return current.plus(-((current.number - number) % 12))
    if len(words) == 2:
        for year, month in (words, words[::-1]):
            number = int(month) if re.fullmatch(r"0?[1-9]|1[0-2]", month) else _named(month)
            if number and re.fullmatch(_YEAR, year):
                return Month(int(year), number)
    raise ValueError(f"write a month such as {current} or a year such as {today.year}")


def _named(word: str) -> int | None:
    numbers = (number for number, name in enumerate(_NAMES, 1) if len(word) >= 3 and name.startswith(word))
    return next(numbers, None)
