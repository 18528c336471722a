"""Separated values: all rows if they fit, and the totals of a table too long to take in at a glance."""

import csv
import io
import re
from collections import Counter
from itertools import islice

from gatebot.telegram.previews.document import Document, Span, TableSize, fixed_width
from gatebot.telegram.previews.tables import table
from gatebot.telegram.previews.totals import totals

_SEPARATORS = "\t;,|"
_SAMPLE_ROWS = 50
_FIRST_ROWS = 10
# What three messages hold, and what one does, with room to cut at a line.
_ROOM_FOR_ALL = 9600
_ROOM_FOR_FIRST = 2400
_MOST_COLUMNS = 200


def render(text: str) -> Document:
    body, separators = text, _SEPARATORS
    # Excel's way to name the separator.
    if named := re.match(r'(?i)sep=([^\r\n"])\n', text):
        body, separators = text[named.end() :], named[1]
    try:
        separator = max(separators, key=lambda candidate: _fit(body, candidate))
        rows = _rows(body, separator)
    except csv.Error:
        return fixed_width(text)
    columns = max(map(len, rows), default=0)
    if not 1 < columns <= _MOST_COLUMNS:
        return fixed_width(text)
    count = len(rows) - 1
    if len(body) <= 2 * _ROOM_FOR_ALL:
        summary = _summary(rows, separator) if count > _FIRST_ROWS else []
        spans = summary + _table(rows)
        if _length(spans) <= _ROOM_FOR_ALL:
            return Document(spans, table=TableSize(count, columns, count))
    shown = min(_FIRST_ROWS, count)
    while shown > 1 and _length(_table(rows[: shown + 1])) > _ROOM_FOR_FIRST:
        shown -= 1
    spans = _summary(rows, separator) + _table(rows[: shown + 1])
    return Document(spans, table=TableSize(count, columns, shown), is_partial=shown < count)


def _summary(rows: list[list[str]], separator: str) -> list[Span]:
    # Spreadsheets separate with semicolons where the comma is the decimal point.
    spans = totals(rows, likely_point="," if separator == ";" else ".")
    return [*spans, Span("\n")] if spans else []


def _table(rows: list[list[str]]) -> list[Span]:
    return table([[[Span(cell)] for cell in row] for row in rows])


def _length(spans: list[Span]) -> int:
    return sum(len(span.text) for span in spans)


def _rows(text: str, separator: str, limit: int | None = None) -> list[list[str]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, strict=limit is None)
    return list(islice(filter(None, reader), limit))


def _fit(text: str, separator: str) -> tuple[int, int]:
    """How many rows agree on a number of columns, and that number. csv.Sniffer can take minutes."""
    counts = Counter(len(row) for row in _rows(text, separator, _SAMPLE_ROWS) if len(row) > 1)
    return max(((rows, columns) for columns, rows in counts.items()), default=(0, 0))
