"""Entities in the Bot API's own shape. Offsets and lengths count UTF-16 units."""

import re
from collections.abc import Iterable

from gatebot.demo.botapi.model import Json

COMMAND = re.compile(r"(?<![\w/<>])/[A-Za-z0-9_]{1,64}+(?:@(?P<bot>[A-Za-z0-9_]{3,32}))?+(?![\w/<>])")
MONOSPACE = ("code", "pre")
QUOTES = ("blockquote", "expandable_blockquote")


def utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def end_of(entity: Json) -> int:
    return int(entity["offset"] + entity["length"])


def outermost_first(entities: Iterable[Json]) -> list[Json]:
    return sorted(entities, key=lambda e: (e["offset"], -e["length"], e["type"] not in QUOTES))


def without_forbidden_nesting(entities: list[Json]) -> list[Json]:
    """Nothing takes effect inside code, and a quote takes no effect inside a quote."""
    kept = []
    code_end = quote_end = 0
    for entity in outermost_first(entities):
        is_quote = entity["type"] in QUOTES
        if entity["offset"] < code_end or (is_quote and entity["offset"] < quote_end):
            continue
        if is_quote:
            quote_end = end_of(entity)
        elif entity["type"] in MONOSPACE:
            code_end = end_of(entity)
        kept.append(entity)
    return kept


def with_commands(text: str, entities: list[Json]) -> list[Json]:
    """Add an entity for each /command that is not in code or in a link."""
    shields = [e for e in entities if e["type"] in (*MONOSPACE, "text_link", "text_mention")]
    commands = []
    for match in COMMAND.finditer(text):
        start, length = utf16_length(text[: match.start()]), len(match[0])
        if not any(e["offset"] < start + length and start < end_of(e) for e in shields):
            commands.append({"type": "bot_command", "offset": start, "length": length})
    return outermost_first(entities + commands)
