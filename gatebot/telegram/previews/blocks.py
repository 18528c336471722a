"""Cuts a masked document into the bodies of messages, within Telegram's limits."""

from collections.abc import Iterator
from functools import cache
from itertools import groupby

from jinja2 import Environment, PackageLoader, StrictUndefined
from jinja2.environment import TemplateModule
from markupsafe import Markup

from gatebot.core.text import chunks_of_masked, visible
from gatebot.telegram.previews.document import Document, Span

_MOST_BLOCKS = 3
# These leave room for the quote and the bot's lines, in 3,500 characters and 90 entities.
_WIDTH = 3400
_ENTITIES = 89
_FOLDED_ABOVE = 1000
_FOLDED_ABOVE_LINES = 25


def blocks(document: Document, unread: int) -> tuple[list[Markup], int]:
    """The bodies, and how many characters they leave out. What three cannot hold gets one."""
    spans = list(_shown(document))
    text = "".join(span.text for span in spans)
    start = text[: _MOST_BLOCKS * _WIDTH + 1]
    pieces = chunks_of_masked(start, _WIDTH)
    if len(pieces) > _MOST_BLOCKS and start == text:
        # Cutting at words wastes less room than cutting at lines.
        pieces = chunks_of_masked(start.replace("\n", " "), _WIDTH)
    if len(pieces) > _MOST_BLOCKS or unread:
        pieces = pieces[:1]
    more = len(text) - sum(map(len, pieces)) + unread
    bodies: list[Markup] = []
    position = 0
    for piece in pieces:
        piece_text = text[position : position + len(piece)]
        if piece.strip():
            first = position + len(piece_text) - len(piece_text.lstrip("\n"))
            body = _macros().block(  # type: ignore[attr-defined]
                spans=list(_between(spans, first, position + len(piece.rstrip()))),
                is_fixed_width=document.is_fixed_width,
                is_folded=len(text) > _FOLDED_ABOVE or text.count("\n") > _FOLDED_ABOVE_LINES,
                table=None if bodies else document.table,
                more=more,
            )
            bodies.append(body.strip())
        position += len(piece)
    return bodies, more


def _shown(document: Document) -> Iterator[Span]:
    for tags, group in groupby(document.spans, lambda span: span.tags):
        # Telegram turns a tab into one space.
        yield Span(visible("".join(span.text for span in group)).expandtabs(4), tags)


def _between(spans: list[Span], start: int, end: int) -> Iterator[Span]:
    """Text past the limit of entities is still shown, without its emphasis."""
    position = entities = 0
    for span in spans:
        if position >= end:
            return
        if text := span.text[max(start - position, 0) : end - position]:
            entities += len(span.tags)
            yield Span(text, span.tags if entities <= _ENTITIES else ())
        position += len(span.text)


@cache
def _macros() -> TemplateModule:
    environment = Environment(
        loader=PackageLoader("gatebot.telegram"), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    return environment.get_template("previews.html").module
