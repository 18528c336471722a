"""Readable previews of text files. Work is bounded by size, so one input always gives one result."""

import logging
import re
from collections.abc import Callable
from dataclasses import dataclass

from markupsafe import Markup

from gatebot.core.text import width, without_colour
from gatebot.telegram.previews import csv_file, html_file, json_file, markdown_file
from gatebot.telegram.previews.blocks import blocks
from gatebot.telegram.previews.document import Document, Span, fixed_width
from gatebot.telegram.previews.masking import masked
from gatebot.telegram.wording import plain

log = logging.getLogger(__name__)

MAX_CHARACTERS = 2**17
# The parser is slow on runs of punctuation, and three messages hold no more than this.
MAX_MARKDOWN_CHARACTERS = 11_000
MAX_HTML_TAGS = 8000

_FORMATS: dict[str, Callable[[str], Document]] = {
    **dict.fromkeys(("md", "markdown"), markdown_file.render),
    **dict.fromkeys(("html", "htm"), html_file.render),
    **dict.fromkeys(("csv", "tsv", "psv"), csv_file.render),
    **dict.fromkeys(("json", "jsonl", "ndjson"), json_file.render),
}
_PROSE = ("txt", "text")
_PAGE = re.compile(r"\s*+<(?:!doctype html|html)", re.IGNORECASE)
_PROGRAM_TEXT = re.compile(r"\A#!|^@@ -\d|^diff --git ", re.MULTILINE)


@dataclass(frozen=True)
class Preview:
    """`blocks` are the bodies of messages. `is_whole` says that the file would add nothing to them."""

    blocks: tuple[Markup, ...]
    is_whole: bool
    width: int
    entities: int


def preview(path: str, text: str, mask: Callable[[str], str]) -> Preview | None:
    """None means that the file is only attached. `text` is best given unmasked."""
    if len(text) > MAX_CHARACTERS:
        return None
    try:
        return _preview(path, text.removeprefix("\ufeff").replace("\r\n", "\n"), mask)
    except Exception as error:
        # No file may hold up its card. The error's own words could quote the file.
        log.warning("A preview failed with %s, so the file is only attached.", type(error).__name__)
        return None


def _preview(path: str, text: str, mask: Callable[[str], str]) -> Preview | None:
    suffix = path.rpartition(".")[2].lower()
    source = without_colour(text)
    render = _format(suffix, source, is_coloured=source != text)
    if render is html_file.render and source.count("<") > MAX_HTML_TAGS:
        return None
    read = source
    if render is markdown_file.render and len(source) > MAX_MARKDOWN_CHARACTERS:
        # Only one message of it is shown, so the cut lies well past the end of that.
        source = mask(source)
        read = source[:MAX_MARKDOWN_CHARACTERS].rpartition(" ")[0] or source[:MAX_MARKDOWN_CHARACTERS]
    document = masked(read, render, mask)
    if document is None:
        return None
    bodies, more = blocks(document, unread=len(source) - len(read))
    if not bodies:
        return None
    is_prose = render in (_prose, markdown_file.render)
    return Preview(
        blocks=tuple(bodies),
        is_whole=is_prose and not more and document.text.strip() == mask(text).strip(),
        width=sum(width(plain(str(body))) for body in bodies),
        entities=sum(body.count("</") for body in bodies),
    )


def _format(suffix: str, text: str, is_coloured: bool) -> Callable[[str], Document]:
    if suffix not in _PROSE:
        return _FORMATS.get(suffix, fixed_width)
    if _PAGE.match(text):
        return html_file.render
    if is_coloured or _PROGRAM_TEXT.search(text):
        return fixed_width
    return _prose


def _prose(text: str) -> Document:
    return Document([Span(text)])
