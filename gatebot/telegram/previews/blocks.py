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


def blocks(document: Document, unread: int, is_length_known: bool) -> tuple[list[Markup], bool]:
    """The bodies, and whether they show all of the text."""
    spans = list(_shown(document))
    text = "".join(span.text for span in spans)
    start = text[: _MOST_BLOCKS * _WIDTH + 1]
    pieces = chunks_of_masked(start, _WIDTH)
    if len(pieces) > _MOST_BLOCKS and start == text:
        # Cutting at words wastes less room than cutting at lines.
        pieces = chunks_of_masked(start.replace("\n", " "), _WIDTH)
    pieces = pieces[:_MOST_BLOCKS]
    more = len(text) - sum(map(len, pieces)) + unread
    bodies: list[Markup] = []
    position = 0
    last = max((number for number, piece in enumerate(pieces) if piece.strip()), default=0)
    for number, piece in enumerate(pieces):
        piece_text = text[position : position + len(piece)]
        if piece.strip():
            first = position + len(piece_text) - len(piece_text.lstrip("\n"))
            body = _macros().block(  # type: ignore[attr-defined]
                spans=list(_between(spans, first, position + len(piece.rstrip()))),
                is_fixed_width=document.is_fixed_width,
                is_diff=document.is_diff,
                is_folded=len(text) > _FOLDED_ABOVE or text.count("\n") > _FOLDED_ABOVE_LINES,
                table=None if bodies else document.table,
                more=more if number == last else 0,
                is_length_known=is_length_known and not document.table,
            )
            bodies.append(body.strip())
        position += len(piece)
    return bodies, not more


def _shown(document: Document) -> Iterator[Span]:
    # Struck text must never pass for standing text, so it keeps its tildes where entities could run out.
    has_room = sum(len(span.tags) for span in document.spans) <= _ENTITIES
    for tags, group in groupby(document.spans, lambda span: span.tags):
        # Telegram turns a tab into one space.
        text = visible("".join(span.text for span in group)).expandtabs(4)
        yield Span(f"~~{text}~~" if "s" in tags and not has_room else text, tags)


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
