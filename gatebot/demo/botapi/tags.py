"""Reading one start or end tag. Error offsets count UTF-8 bytes."""

import re
import string
from dataclasses import dataclass

from gatebot.demo.botapi.errors import BadHtml
from gatebot.demo.botapi.references import decode_references

STYLES = {
    **dict.fromkeys(("b", "strong"), "bold"),
    **dict.fromkeys(("i", "em"), "italic"),
    **dict.fromkeys(("u", "ins"), "underline"),
    **dict.fromkeys(("s", "strike", "del"), "strikethrough"),
    **dict.fromkeys(("span", "tg-spoiler"), "spoiler"),
}
SUPPORTED = {*STYLES, "a", "code", "pre", "blockquote", "tg-emoji", "tg-time"}

SPACES = re.compile(r"[ \t\r\n\v]*")
TAG_NAME = re.compile(r"[^ \t\r\n\v\0>]*")
ATTRIBUTE_NAME = re.compile(r"""[^ \t\r\n\v\0>=/"']*""")
BARE_VALUE = re.compile(r"[A-Za-z0-9.-]*")
QUOTED_VALUE = {quote: re.compile(f"[^{quote}\0]*") for quote in "\"'"}
ASCII_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)
END = "\0"


@dataclass
class Cursor:
    source: str
    position: int = 0

    def peek(self) -> str:
        return self.source[self.position : self.position + 1] or END

    def skip(self, literal: str) -> bool:
        found = self.source.startswith(literal, self.position)
        self.position += len(literal) if found else 0
        return found

    def take(self, pattern: re.Pattern[str]) -> str:
        match = pattern.match(self.source, self.position)
        taken = match[0] if match else ""
        self.position += len(taken)
        return taken

    def error(self, what: str, position: int, suffix: str = "") -> BadHtml:
        return BadHtml(f"{what} at byte offset {len(self.source[:position].encode())}{suffix}")


def read_start_tag(cursor: Cursor) -> tuple[str, dict[str, str]]:
    start = cursor.position
    cursor.skip("<")
    name = cursor.take(TAG_NAME).translate(ASCII_LOWER)
    if cursor.peek() == END:
        raise cursor.error("Unclosed start tag", start)
    if name not in SUPPORTED:
        raise cursor.error(f'Unsupported start tag "{name}"', start)
    attributes = {}
    cursor.take(SPACES)
    while not cursor.skip(">"):
        key, value = _read_attribute(cursor, name, start)
        if value is not None or key == "expandable":
            attributes[key] = value or ""
        cursor.take(SPACES)
    if name == "span" and attributes.get("class") != "tg-spoiler":
        raise cursor.error('Tag "span" must have class "tg-spoiler"', start)
    return name, attributes


def read_end_tag(cursor: Cursor, expected: str) -> None:
    start = cursor.position
    cursor.skip("</")
    name = cursor.take(TAG_NAME).translate(ASCII_LOWER)
    cursor.take(SPACES)
    if not cursor.skip(">"):
        raise cursor.error("Unclosed end tag", start)
    if name and name != expected:
        raise cursor.error("Unmatched end tag", start, f', expected "</{expected}>", found "</{name}>"')


def _read_attribute(cursor: Cursor, tag: str, start: int) -> tuple[str, str | None]:
    key = cursor.take(ATTRIBUTE_NAME)
    if not key:
        raise cursor.error(f'Empty attribute name in the tag "{tag}"', start)
    cursor.take(SPACES)
    has_value = cursor.skip("=")
    cursor.take(SPACES)
    if cursor.peek() == END:
        raise cursor.error(f'Unclosed start tag "{tag}"', start)
    if not has_value:
        return key, None
    value = _read_value(cursor)
    if cursor.peek() == END:
        raise cursor.error("Unclosed start tag", start)
    return key, value


def _read_value(cursor: Cursor) -> str:
    start, quote = cursor.position, cursor.peek()
    if quote in QUOTED_VALUE:
        cursor.skip(quote)
        value = cursor.take(QUOTED_VALUE[quote])
        cursor.skip(quote)
        return decode_references(value)
    value = cursor.take(BARE_VALUE)
    if cursor.peek() not in " \t\r\n\v\0>":
        raise cursor.error("Unexpected end of name token", start)
    return value.lower()
