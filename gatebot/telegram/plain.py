"""A message without its formatting, for when Telegram refuses that. Other people's text stays set apart."""

from collections.abc import Sequence
from html import escape
from html.parser import HTMLParser
from itertools import groupby
from typing import NamedTuple

from gatebot.core.message import Button, Keyboard
from gatebot.core.text import chunks, one_line, visible, width

MAX_TEXT = 4096
MAX_CAPTION = 1024
_MAX_LABEL = 64
_BAR = "┃ "
_QUOTES = ("blockquote", "pre")


class Line(NamedTuple):
    text: str
    is_quoted: bool

    @property
    def marked(self) -> str:
        return _BAR + self.text if self.is_quoted else self.text


def plain_pieces(html: str, limit: int = MAX_TEXT) -> list[list[Line]]:
    """All of its lines, in as many messages as they need."""
    reader = _Reader()
    reader.feed(html)
    reader.close()
    pieces: list[list[Line]] = []
    room = 0
    for whole in reader.lines:
        for text in chunks(visible(whole.text), limit - width(_BAR)):
            line = Line(text, whole.is_quoted)
            if width(line.marked) > room or not pieces:
                pieces.append([])
                room = limit
            pieces[-1].append(line)
            room -= width(line.marked) + 1
    return [piece for piece in pieces if as_text(piece).strip()]


def as_quotes(lines: Sequence[Line]) -> str:
    """HTML with no tag but the quote, whose bar also runs beside a line that wraps."""
    blocks = []
    for is_quoted, block in groupby(lines, lambda line: line.is_quoted):
        text = escape("\n".join(line.text for line in block), quote=False)
        blocks.append(f"<blockquote>{text}</blockquote>" if is_quoted else text)
    return "\n".join(blocks)


def as_text(lines: Sequence[Line]) -> str:
    return "\n".join(line.marked for line in lines)


def plain_buttons(buttons: Keyboard) -> Keyboard:
    return tuple(
        tuple(Button(one_line(button.label, _MAX_LABEL), button.data) for button in row) for row in buttons
    )


class _Reader(HTMLParser):
    """Outside a quote, other people's text is code, which gets backticks and never starts a bare line."""

    def __init__(self) -> None:
        super().__init__()
        self.lines = [Line("", False)]
        self._quotes = 0
        self._is_in_code = False

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self._pass(tag, is_start=True)

    def handle_endtag(self, tag: str) -> None:
        self._pass(tag, is_start=False)

    def handle_data(self, data: str) -> None:
        first, *others = data.split("\n")
        self._add(first)
        self.lines += [Line(text, bool(self._quotes) or self._is_in_code) for text in others]

    def _pass(self, tag: str, is_start: bool) -> None:
        if tag in _QUOTES:
            self._quotes = max(self._quotes + (1 if is_start else -1), 0)
        elif tag == "s":
            self._add("~~")
        elif tag == "code" and not self._quotes:
            self._is_in_code = is_start
            self._add("`")

    def _add(self, text: str) -> None:
        if not text:
            return
        is_quoted, last = bool(self._quotes), self.lines[-1]
        if last.text and last.is_quoted != is_quoted and not self._is_in_code:
            self.lines.append(Line(text, is_quoted))
        else:
            self.lines[-1] = Line(last.text + text, last.is_quoted or is_quoted)
