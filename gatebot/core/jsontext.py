"""JSON with exact numbers: read strictly, written back, and outlined for a person."""

import json
import re
from decimal import Decimal, InvalidOperation
from typing import Any, NoReturn

from gatebot.core.errors import PacketError
from gatebot.core.text import one_line

MAX_NESTING = 32
_TOO_DEEP = f"nested deeper than the limit of {MAX_NESTING} levels"
_HALF_CHARACTER = re.compile("[\ud800-\udfff]")


def parse_object(data: bytes | str) -> dict[str, Any]:
    try:
        value = json.loads(
            data, parse_float=Decimal, parse_int=Decimal, parse_constant=_refuse, object_pairs_hook=_unique
        )
    except json.JSONDecodeError as error:
        where = f"line {error.lineno}, column {error.colno}"
        raise PacketError(f"not valid JSON at {where}: {error.msg}", unfinished=True) from None
    except UnicodeDecodeError as error:
        raise PacketError(f"not UTF-8 at byte {error.start}; save it as UTF-8", unfinished=True) from None
    except RecursionError:
        raise PacketError(_TOO_DEEP) from None
    except InvalidOperation:
        raise PacketError("it holds a number too large to read") from None
    if not isinstance(value, dict):
        raise PacketError('it must be one JSON object, such as {"title": "…"}')
    for name, field in value.items():
        _check([name, field], name, depth=1)
    return value


def _refuse(constant: str) -> NoReturn:
    raise PacketError(f"{constant} is not a JSON number")


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for name, value in pairs:
        if name in fields:
            raise PacketError(f"{one_line(name, 60)}: given twice; keep one")
        fields[name] = value
    return fields


def _check(values: list[Any], field: str, depth: int) -> None:
    if depth > MAX_NESTING:
        raise PacketError(f"{one_line(field, 60)}: {_TOO_DEEP}")
    for value in values:
        if isinstance(value, str):
            if _HALF_CHARACTER.search(value):
                raise PacketError(f"{one_line(field, 60)}: holds half of a \\u surrogate pair")
        elif isinstance(value, dict | list):
            _check([*value, *value.values()] if isinstance(value, dict) else value, field, depth + 1)


def canonical(value: Any) -> str:
    """One spelling for each value, whatever its key order, spacing or trailing zeros."""
    if isinstance(value, dict):
        return "{" + ",".join(f"{json.dumps(name)}:{canonical(value[name])}" for name in sorted(value)) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(canonical, value)) + "]"
    if isinstance(value, Decimal):
        digits, _, exponent = format(value, "e").partition("e")
        return (
            f"{digits.rstrip('0').rstrip('.') if '.' in digits else digits}e{int(exponent)}" if value else "0"
        )
    return json.dumps(value)


def dumps(value: Any) -> str:
    """JSON that keeps each number as it was written, with a line for each top-level field."""
    lines = (f"  {_inline(name)}: {_inline(field)}" for name, field in value.items())
    return "{\n" + ",\n".join(lines) + "\n}\n"


def _inline(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_inline(name)}: {_inline(field)}" for name, field in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_inline, value)) + "]"
    return str(value) if isinstance(value, Decimal) else json.dumps(value, ensure_ascii=False)


def outline(value: Any) -> str:
    """Any value as indented plain text."""
    if isinstance(value, dict) and value:
        return "\n".join(_outline_field(name, field) for name, field in value.items())
    if isinstance(value, list) and value:
        return "\n".join("• " + outline(item).replace("\n", "\n  ") for item in value)
    return value if isinstance(value, str) else _inline(value)


def _outline_field(name: str, value: Any) -> str:
    if value and isinstance(value, dict | list):
        return f"{name}:\n  " + outline(value).replace("\n", "\n  ")
    return f"{name}: {outline(value)}"
