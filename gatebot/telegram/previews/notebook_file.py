"""A Jupyter notebook: its cells and what they printed. A chart is only named."""

import json
from collections.abc import Iterator
from typing import Any

from gatebot.core.text import without_colour
from gatebot.telegram.previews.document import Document, Span


def render(text: str) -> Document:
    try:
        shown = "\n\n".join(part for cell in json.loads(text)["cells"] for part in _parts(cell))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        shown = text
    return Document([Span(without_colour(shown))], is_fixed_width=True, is_partial=True)


def _parts(cell: dict[str, Any]) -> Iterator[str]:
    yield "".join(cell["source"]).rstrip()
    for output in cell.get("outputs", ()):
        data = output.get("data", {})
        printed = output.get("text") or data.get("text/plain") or output.get("evalue", "")
        kinds = [f"‹{kind}›" for kind in data if kind != "text/plain"]
        yield "\n".join(["‹output›", "".join(printed).rstrip(), *kinds])
