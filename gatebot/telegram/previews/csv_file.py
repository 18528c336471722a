"""Separated values: the table's size and its first rows."""

import csv
import io
import re
from collections import Counter
from itertools import islice

from gatebot.telegram.previews.document import Document, Span, TableSize, fixed_width
from gatebot.telegram.previews.tables import table

_SEPARATORS = "\t;,|"
_SAMPLE_ROWS = 50
_SHOWN_ROWS = 10
_SHOWN_CHARACTERS = 2400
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
    for count in range(min(_SHOWN_ROWS, len(rows) - 1), -1, -1):
        spans = table([[[Span(cell)] for cell in row] for row in rows[: count + 1]])
        if count <= 1 or sum(len(span.text) for span in spans) <= _SHOWN_CHARACTERS:
            break
    return Document(spans, table=TableSize(len(rows) - 1, columns, count))


def _rows(text: str, separator: str, limit: int | None = None) -> list[list[str]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, strict=limit is None)
    return list(islice(filter(None, reader), limit))


def _fit(text: str, separator: str) -> tuple[int, int]:
    """How many rows agree on a number of columns, and that number. csv.Sniffer can take minutes."""
    counts = Counter(len(row) for row in _rows(text, separator, _SAMPLE_ROWS) if len(row) > 1)
    return max(((rows, columns) for columns, rows in counts.items()), default=(0, 0))
