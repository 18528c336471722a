"""The total and the largest value of each column of numbers, so that one odd row cannot pass unseen."""

import re
from collections import defaultdict
from decimal import Decimal, localcontext

from gatebot.telegram.previews.document import Span

_UNIT = r"[A-Z]{3}|[A-Z]{0,2}[^\w\s.,()+-]|kr|zł"
_CELL = re.compile(rf"([-+(]?)({_UNIT})? ?(-?)([0-9.,][0-9.,' ]{{0,30}}?) ?({_UNIT})?\)?")
_NUMBER = {
    ".": re.compile(r"(?:[1-9]\d{0,2}(?:[,' ]\d\d)*(?:[,' ]\d{3})+|\d+)(?:\.\d+)?|\.\d+"),
    ",": re.compile(r"(?:[1-9]\d{0,2}(?:[.' ]\d{3})+|\d+)(?:,\d+)?"),
}

# Each value with the number of its row, by unit, since dollars and euros have no one total.
Numbers = dict[str, list[tuple[Decimal, int]]]


def totals(rows: list[list[str]], likely_point: str) -> list[Span]:
    """The first row is the header. `likely_point` decides a column such as 1,200 that reads both ways."""
    columns: dict[int, dict[int, str]] = defaultdict(dict)
    for number, row in enumerate(rows[1:], 1):
        for column, cell in enumerate(row):
            if cell.strip():
                columns[column][number] = cell
    labels = dict(enumerate(rows[0]))
    spans = []
    for column, cells in sorted(columns.items()):
        readings = {point: _numbers(cells, point) for point in ".,"}
        point = _point(cells, readings, likely_point)
        numbers = readings[point]
        others = len(cells) - _count(numbers)
        if others < len(cells) / 2:
            facts = [_facts(values, unit, point) for unit, values in numbers.items()]
            if _numbers({0: labels.get(column, "")}, point):
                facts.append("not counting the heading")
            if others:
                facts.append(f"{others:,} not read as a number")
            spans += [Span(f"{labels.get(column) or column + 1}: ", ("b",)), Span("; ".join(facts) + "\n")]
    return spans


def _point(cells: dict[int, str], readings: dict[str, Numbers], likely: str) -> str:
    """One odd cell must not change how those are read that could go both ways."""
    other = "," if likely == "." else "."
    gained = _count(readings[other]) - _count(readings[likely])
    unsure = sum(bool(re.search(r"^[^.,]*[.,]\d{3}(?![\d.,])", cell)) for cell in cells.values())
    return other if gained > unsure else likely


def _numbers(cells: dict[int, str], point: str) -> Numbers:
    numbers: Numbers = defaultdict(list)
    for row, cell in cells.items():
        found = _CELL.fullmatch(" ".join(cell.replace("−", "-").split()))
        if found and _NUMBER[point].fullmatch(found[4]):
            sign = "-" if found[1] in ("-", "(") or found[3] else ""
            digits = re.sub(f"[^0-9{point}]", "", found[4]).replace(",", ".")
            numbers[(found[2] or "") + (found[5] or "")].append((Decimal(sign + digits), row))
    return numbers


def _count(numbers: Numbers) -> int:
    return sum(map(len, numbers.values()))


def _facts(values: list[tuple[Decimal, int]], unit: str, point: str) -> str:
    def written(value: Decimal) -> str:
        return f"{value:f} {unit}".strip().replace(".", point)

    with localcontext(prec=80):
        total = sum((value for value, _ in values), Decimal(0))
    largest, row = max(values, key=lambda pair: pair[0])
    facts = f"total {written(total)}, largest {written(largest)} (row {row})"
    smallest, row = min(values)
    if smallest < 0:
        facts += f", smallest {written(smallest)} (row {row})"
    last, row = values[-1]
    if len(values) > 2 and last and last * 2 == total:
        # It may be the table's own total, or a payment, so it is counted and pointed out.
        facts += f", counting row {row}, which equals the sum of the others"
    return facts
