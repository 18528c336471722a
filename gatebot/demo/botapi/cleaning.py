"""What Telegram does to a text after parsing it: characters replaced or removed, ends trimmed."""

import re
from bisect import bisect_left

from gatebot.demo.botapi.entities import end_of, utf16_length
from gatebot.demo.botapi.model import Json

BECOMES_SPACE = re.compile("[\x00-\x09\x0b\x0c\x0e-\x1f]")
REMOVED = re.compile("[\r\u2028-\u202e\u030a\u0333\u033f]")
REPEATED_DIRECTION_MARK = re.compile("[\u200e\u200f](?=[\u200e\u200f])")
BLANK = re.compile("[ \n\xa0\u1680\u180e\u2000-\u200f\u202f\u205f\u2800\u3000\ufeff\ufffc]*")


def clean(text: str, entities: list[Json]) -> tuple[str, list[Json]]:
    gaps = [utf16_length(text[: match.start()]) for match in REMOVED.finditer(text)]
    text = REPEATED_DIRECTION_MARK.sub("\u200c", REMOVED.sub("", BECOMES_SPACE.sub(" ", text)))
    moved = []
    for entity in entities:
        start, end = (edge - bisect_left(gaps, edge) for edge in (entity["offset"], end_of(entity)))
        moved += _placed(entity, start, end)
    return text, moved


def trim(text: str, entities: list[Json]) -> tuple[str, list[Json]]:
    """Leading space is trimmed only as far as the first entity."""
    text = text.rstrip(" \n")
    length = utf16_length(text)
    cut = min([len(text) - len(text.lstrip(" \n")), *(entity["offset"] for entity in entities)])
    moved = []
    for entity in entities:
        moved += _placed(entity, entity["offset"] - cut, min(end_of(entity), length) - cut)
    return text[cut:], moved


def is_blank(text: str) -> bool:
    return BLANK.fullmatch(text) is not None


def _placed(entity: Json, start: int, end: int) -> list[Json]:
    return [{**entity, "offset": start, "length": end - start}] if end > start else []
