"""A table at the width of a phone: in columns if they fit, and otherwise a row at a time."""

from itertools import zip_longest

from gatebot.telegram.previews.document import Span

_PHONE_COLUMNS = 32
_LONGEST_LABEL = 40

Row = list[list[Span]]


def table(rows: list[Row]) -> list[Span]:
    """The first row is the header. No cell is cut short."""
    texts = [["".join(span.text for span in cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip_longest(*texts, fillvalue="")]
    has_breaks = any("\n" in cell for row in texts for cell in row)
    # Fixed-width text cannot be struck out.
    has_struck = any("s" in span.tags for row in rows for cell in row for span in cell)
    if sum(widths) + 2 * (len(widths) - 1) > _PHONE_COLUMNS or has_breaks or has_struck:
        return _records(rows, texts[0])
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in texts]
    lines.insert(1, "  ".join("─" * width for width in widths))
    return [Span("\n".join(lines), ("code",))]


def _records(rows: list[Row], labels: list[str]) -> list[Span]:
    body = rows[1:]
    filled = {column for row in body for column, cell in enumerate(row) if _has_text(cell)}
    # A header that cannot label the cells, or would not appear at all, is shown as a row.
    if max(map(len, labels)) > _LONGEST_LABEL or not filled.issuperset(range(len(labels))):
        body = rows
    spans = []
    for row in body:
        for column, cell in enumerate(row):
            if _has_text(cell):
                label = str(column + 1)
                if row is not rows[0] and column < len(labels) and 0 < len(labels[column]) <= _LONGEST_LABEL:
                    label = labels[column]
                spans += [Span(f"{label}: ", ("b",) if column == 0 else ()), *cell, Span("\n")]
        spans.append(Span("\n"))
    while spans and spans[-1].text == "\n":
        spans.pop()
    return spans


def _has_text(cell: list[Span]) -> bool:
    return any(span.text for span in cell)
