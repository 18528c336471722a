"""Readable previews of text files. Work is bounded by size, so one input always gives one result."""

import logging
import mimetypes
import re
from collections.abc import Callable
from dataclasses import dataclass

from markupsafe import Markup

from gatebot.core.secrets import MASK
from gatebot.core.text import visible, width, without_colour
from gatebot.telegram.previews import csv_file, json_file, markdown_file, notebook_file
from gatebot.telegram.previews.blocks import blocks
from gatebot.telegram.previews.document import Document, Span, fixed_width
from gatebot.telegram.previews.masking import masked
from gatebot.telegram.wording import plain

log = logging.getLogger(__name__)

# Of a longer text, only the start is given, so its length and a table's totals are not known.
MAX_CHARACTERS = 2**20
_MAX_READ = 2**17
# The parser is slow on runs of punctuation, and three messages hold no more than this.
_MAX_MARKDOWN = 14_000
_MAX_HTML_TAGS = 8000
# A secret that a cut divides is not found, so this much before a cut is masked and then left out.
_MARGIN = 8192

_READ_WHOLE = (csv_file.render, notebook_file.render)
_PROSE = ("txt", "text")
# Text that is meant to be opened in a program, so its source does not replace it.
_DRAWN = ("image/", "video/", "audio/", "message/", "application/rtf", "application/xhtml")
_PAGE = re.compile(r"\s*+<(?:!doctype html|html)", re.IGNORECASE)
_DIFF = re.compile(r"^@@ -\d|^diff --git ", re.MULTILINE)

Render = Callable[[str], Document]


@dataclass(frozen=True)
class Preview:
    """`blocks` are the bodies of messages. `is_whole` says that the file would add nothing to them."""

    blocks: tuple[Markup, ...]
    is_whole: bool
    width: int
    entities: int


def preview(path: str, text: str, mask: Callable[[str], str]) -> Preview | None:
    """None means that the file is only attached. `text` is best given unmasked."""
    unified = text.removeprefix("\ufeff").replace("\r\n", "\n")
    try:
        return _preview(path, unified, mask, is_start=len(text) > MAX_CHARACTERS)
    except Exception as error:
        # No file may hold up its card. The error's own words could quote the file.
        log.warning("A preview failed with %s, so the file is only attached.", type(error).__name__)
        return None


def _preview(path: str, text: str, mask: Callable[[str], str], is_start: bool) -> Preview | None:
    suffix = path.rpartition(".")[2].lower()
    source = without_colour(text)
    render = _format(suffix, source, is_coloured=source != text)
    if is_start and render in _READ_WHOLE:
        render = fixed_width
    read = source
    if (limit := _limit(render, source)) < len(source):
        start = mask(source[: limit + _MARGIN])
        if len(source) > limit + _MARGIN:
            start = start[:-_MARGIN]
        read = _whole_lines(start[:limit])
    document = masked(read, render, mask)
    if document is None:
        return None
    bodies, is_all = blocks(document, unread=max(len(source) - len(read), 0), is_length_known=not is_start)
    if not bodies:
        return None
    return Preview(
        blocks=tuple(bodies),
        is_whole=is_all and read == text and _holds_all(document, path, text),
        width=sum(width(plain(str(body))) for body in bodies),
        entities=sum(body.count("</") - body.count("</code></pre>") for body in bodies),
    )


def _holds_all(document: Document, path: str, text: str) -> bool:
    if (mimetypes.guess_type(path)[0] or "").startswith(_DRAWN):
        return False
    if document.is_partial or "\ufffd" in text or document.text.count(MASK) > text.count(MASK):
        return False
    # A parser may take a hidden character for a space, and drop it.
    return visible(document.text).count("‹U+") >= visible(text).count("‹U+")


def _format(suffix: str, text: str, is_coloured: bool) -> Render:
    match suffix:
        case "md" | "markdown":
            return markdown_file.render
        case "html" | "htm":
            return _html
        case "csv" | "tsv" | "psv":
            return csv_file.render
        case "json" | "jsonl" | "ndjson":
            return json_file.render
        case "ipynb":
            return notebook_file.render
    if suffix in ("diff", "patch") or _DIFF.search(text):
        return _diff
    if suffix not in _PROSE or is_coloured or text.startswith("#!"):
        return fixed_width
    return _html if _PAGE.match(text) else _prose


def _limit(render: Render, source: str) -> int:
    """How many characters the format reads."""
    if render in _READ_WHOLE:
        return MAX_CHARACTERS
    if render is markdown_file.render:
        return _MAX_MARKDOWN
    if render is _html:
        tags = source[:_MAX_READ].split("<")
        return len("<".join(tags[: _MAX_HTML_TAGS + 1]))
    return _MAX_READ


def _whole_lines(text: str) -> str:
    end = text.rfind("\n", len(text) * 3 // 4)
    return text[:end] if end > 0 else text


def _html(text: str) -> Document:
    # Imported here, so that a bot that sees no HTML does not hold the CSS library in memory.
    from gatebot.telegram.previews import html_file

    return html_file.render(text)


def _diff(text: str) -> Document:
    return Document([Span(text)], is_fixed_width=True, is_diff=True)


def _prose(text: str) -> Document:
    return Document([Span(text)])
