"""JSON written with its numbers as they were read, and outlined for a person."""

import json
from decimal import Decimal
from typing import Any


def dumps(value: Any) -> str:
    """JSON that keeps each number as it was written, with a line for each top-level field."""
    lines = (f"  {inline(name)}: {inline(field)}" for name, field in value.items())
    return "{\n" + ",\n".join(lines) + "\n}\n"


def inline(value: Any) -> str:
    """JSON on one line."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{inline(name)}: {inline(field)}" for name, field in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(inline, value)) + "]"
    if isinstance(value, Decimal):
        return str(value)
    return json.dumps(value, ensure_ascii=False)


def outline(value: Any) -> str:
    """Any value as indented plain text."""
    if isinstance(value, dict) and value:
        return "\n".join(_outline_field(name, field) for name, field in value.items())
    if isinstance(value, list) and value:
        return "\n".join("• " + outline(item).replace("\n", "\n  ") for item in value)
    return value if isinstance(value, str) else inline(value)


def _outline_field(name: str, value: Any) -> str:
    if value and isinstance(value, dict | list):
        return f"{name}:\n  " + outline(value).replace("\n", "\n  ")
    return f"{name}: {outline(value)}"
