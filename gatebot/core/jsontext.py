"""JSON with exact numbers: read strictly, and spelled in one way for hashing."""

import json
import re
from decimal import Decimal, InvalidOperation
from typing import Any

from gatebot.core.errors import PacketError
from gatebot.core.text import decode, one_line

MAX_NESTING = 32
# 1 MiB of one-digit numbers would otherwise take seconds to hash and show.
MAX_VALUES = 100_000
_TOO_MANY = f"over the limit of {MAX_VALUES:,} names and values; put the data in a file"
_TOO_DEEP = f"nested deeper than the limit of {MAX_NESTING} levels"
_SLIPS = {
    ("```",): "remove the Markdown fence",
    ("//", "/*", "#"): "JSON has no comments",
    ("'", "“", "”"): "use straight double quotes",
}
_HALF_CHARACTER = "[\ud800-\udfff]"


def parse_object(data: bytes | str) -> dict[str, Any]:
    try:
        text = data if isinstance(data, str) else decode(data)
        value = json.loads(
            text, parse_float=Decimal, parse_int=Decimal, parse_constant=Decimal, object_pairs_hook=_unique
        )
    except json.JSONDecodeError as error:
        raise PacketError(syntax_problem(error), unfinished=True) from None
    except UnicodeError as error:
        raise PacketError(str(error), unfinished=True) from None
    except RecursionError:
        raise PacketError(_TOO_DEEP) from None
    except InvalidOperation:
        raise PacketError("it holds a number too large to read") from None
    if not isinstance(value, dict):
        raise PacketError('it must be one JSON object, such as {"title": "…"}')
    room = MAX_VALUES
    for name, field in value.items():
        room -= _checked_size(name, field, room)
    return value


def syntax_problem(error: json.JSONDecodeError) -> str:
    """The parser's complaint or, for the slips that people and models make most, their cause."""
    before, rest = error.doc[: error.pos].rstrip(), error.doc[error.pos :]
    cause = next((cause for starts, cause in _SLIPS.items() if rest.startswith(starts)), error.msg)
    if not rest:
        cause = "it ends too soon" if before else "it is empty"
    elif before.endswith(",") and rest[0] in "]}":
        cause = f"remove the comma before {rest[0]}"
    return f"not valid JSON at line {error.lineno}, column {error.colno}: {cause}"


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for name, value in pairs:
        if name in fields:
            raise PacketError(f"{one_line(name, 60)}: given twice; keep one")
        fields[name] = value
    return fields


def _checked_size(name: str, field: Any, room: int) -> int:
    """How many names and values a field holds, counted a level at a time."""
    level, size = [name, field], 0
    for _ in range(MAX_NESTING):
        if (size := size + len(level)) > room:
            raise PacketError(f"{one_line(name, 60)}: {_TOO_MANY}")
        if any(isinstance(value, str) and _has_half_a_character(value) for value in level):
            raise PacketError(f"{one_line(name, 60)}: holds half of a \\u surrogate pair")
        if any(isinstance(value, Decimal) and not value.is_finite() for value in level):
            raise PacketError(f"{one_line(name, 60)}: NaN and Infinity are not JSON numbers")
        groups = [value for value in level if isinstance(value, dict | list)]
        if not groups:
            return size
        level = [
            value
            for group in groups
            for value in ([*group, *group.values()] if isinstance(group, dict) else group)
        ]
    raise PacketError(f"{one_line(name, 60)}: {_TOO_DEEP}")


def _has_half_a_character(text: str) -> bool:
    return not text.isascii() and bool(re.search(_HALF_CHARACTER, text))


def canonical(value: Any) -> str:
    """One spelling for each value, whatever its key order, spacing or trailing zeros."""
    if isinstance(value, dict):
        return "{" + ",".join(f"{json.dumps(name)}:{canonical(value[name])}" for name in sorted(value)) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(canonical, value)) + "]"
    if isinstance(value, Decimal):
        digits, _, exponent = format(value, "e").partition("e")
        if value:
            return f"{digits.rstrip('0').rstrip('.') if '.' in digits else digits}e{int(exponent)}"
        return "0"
    return json.dumps(value)
