"""Formatted messages as plain text. Only formatting that changes the meaning is spelled out."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

from gatebot.core.text import width
from gatebot.core.times import utc_text

# Both are above what Telegram lets anyone send: 16 levels of blocks and 32,768 characters.
MAX_DEPTH = 100
MAX_SIZE = 100_000
_QUOTATIONS = ("blockquote", "expandable_blockquote", "pullquote")
_MEDIA = ("photo", "video", "animation", "audio", "voice_note", "document")
# Where a part keeps its words, in the order of reading.
_TEXTS = ("summary", "text", "expression", "alternative_text")
_AFTERWORDS = ("caption", "credit")
_MARKDOWN = {"bold": "**", "italic": "__", "code": "`", "strikethrough": "~~", "spoiler": "||"}

Entity = dict[str, Any]


class TooLargeError(ValueError):
    pass


def with_entities(text: str, entities: list[Entity]) -> str:
    return _with_marks(text, entities, _marks)


def with_markdown(text: str, entities: list[Entity]) -> str:
    """The text as it was typed or pasted, before the app turned its marks into formatting."""
    # A text that is copied from a block of code may arrive as one.
    whole = {"offset": 0, "length": width(text)}.items()
    inner = [one for one in entities if not (one["type"] in ("pre", "code") and whole <= one.items())]
    return _with_marks(text, inner, _markdown_marks)


def _markdown_marks(entity: Entity) -> tuple[str, str]:
    if entity["type"] == "text_link":
        return "[", f"]({entity['url']})"
    if entity["type"] == "pre":
        return f"```{entity.get('language', '')}\n", "\n```"
    if entity["type"] in _QUOTATIONS:
        return "> ", ""
    mark = _MARKDOWN.get(entity["type"], "")
    return mark, mark


def _with_marks(text: str, entities: list[Entity], marks_of: Callable[[Entity], tuple[str, str]]) -> str:
    """Telegram counts an entity's place in UTF-16 units."""
    marks: dict[int, str] = defaultdict(str)
    for entity in sorted(entities, key=lambda entity: (entity["offset"], -entity["length"])):
        opening, closing = marks_of(entity)
        start, end = entity["offset"], entity["offset"] + entity["length"]
        marks[start] += opening
        marks[end] = closing + marks[end]
    pieces, position = [], 0
    for character in text:
        pieces += [marks.pop(position, ""), character]
        position += 1 + (ord(character) > 0xFFFF)
    return "".join([*pieces, *marks.values()])


def place_text(location: dict[str, Any]) -> str:
    return f"{location['latitude']}, {location['longitude']}"


def _marks(part: dict[str, Any]) -> tuple[str, str]:
    """What goes before and after an entity, or a part of a rich message."""
    kind = part.get("type")
    if kind == "strikethrough":
        return "~~", "~~"
    if kind in _QUOTATIONS:
        return "“", "”"
    if kind == "date_time" and part.get("unix_time"):
        return "", f" ({utc_text(part['unix_time'])})"
    for name in ("url", "email_address", "phone_number"):
        if part.get(name) and part[name] != part.get("text"):
            return "", f" ({part[name]})"
    return "", ""


class RichMessage:
    """Goes by a part's fields more than by its type, so that a new type keeps its words."""

    def __init__(self, message: object) -> None:
        self.has_media = False
        self._size = 0
        self.text = self._read(message, 0).strip()

    def _read(self, part: object, depth: int) -> str:
        self._count(1)
        if depth > MAX_DEPTH:
            raise TooLargeError
        if isinstance(part, str):
            self._count(len(part))
            return part
        if isinstance(part, list):
            return "".join(self._each(part, depth))
        if isinstance(part, dict):
            return self._read_object(part, depth)
        return ""

    def _read_object(self, part: dict[str, Any], depth: int) -> str:
        lines = self._each([part[name] for name in _TEXTS if name in part], depth)
        for name in ("blocks", "items"):
            lines += self._each(part.get(name, []), depth)
        for row in part.get("cells", []):
            lines.append(" | ".join(self._each(row, depth)))
        if part.get("type") in _MEDIA:
            self.has_media = True
            lines.append(f"[{part['type']}, not included]")
        if "location" in part:
            lines.append(f"Location: {place_text(part['location'])}")
        lines += self._each([part[name] for name in _AFTERWORDS if name in part], depth)
        opening, closing = _marks(part)
        self._count(len(closing))
        text = opening + "\n".join(filter(None, lines)) + closing
        if part.get("has_checkbox"):
            text = f"{checkbox(bool(part.get('is_checked')))} {text}"
        if "label" in part:
            self._count(2 * text.count("\n"))
            label = self._read(part["label"], depth + 1) or "-"
            text = f"{label} " + text.replace("\n", "\n  ")
        return text

    def _each(self, parts: list[Any], depth: int) -> list[str]:
        return [self._read(part, depth + 1) for part in parts]

    def _count(self, size: int) -> None:
        self._size += size
        if self._size > MAX_SIZE:
            raise TooLargeError


def checkbox(is_checked: bool) -> str:
    return "[x]" if is_checked else "[ ]"
