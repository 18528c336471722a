"""An argument as a call holds it: plain JSON as it is, and anything else with its types."""

import math
from collections.abc import Iterator
from typing import Any

from gatebot.client.guard.objects import full_name
from gatebot.client.guard.writer import Writer
from gatebot.core.errors import GateError


def as_argument(name: str, value: Any) -> Any:
    writer = _ArgumentWriter()
    typed = {"python": writer.write(name, value), "types": writer.types}
    # Data that looks like a typed argument must not share its approval.
    if isinstance(value, dict) and value.keys() == typed.keys():
        return typed
    try:
        return _copy_of_json(value)
    except TypeError:
        return typed


def _copy_of_json(value: Any) -> Any:
    """A copy, because the caller's own list may change while the owner is asked."""
    if value is None or type(value) in (str, bool, int):
        return value
    # To JSON, 1.0 is 1.
    if type(value) is float and math.isfinite(value) and not value.is_integer():
        return value
    if type(value) is list:
        return [_copy_of_json(item) for item in value]
    if type(value) is dict and all(type(key) is str for key in value):
        return {key: _copy_of_json(item) for key, item in value.items()}
    raise TypeError


class _ArgumentWriter(Writer):
    """A type goes by its short name, and `types` tells apart those that share one."""

    def __init__(self) -> None:
        self.types: dict[str, str] = {}

    def type_name(self, value: Any) -> str:
        short, full = type(value).__name__, full_name(type(value))
        return short if self.types.setdefault(short, full) == full else full

    def secret(self, path: str) -> str:
        raise GateError(
            f"The argument {path} hides a secret, so an approval could not cover it; pass its name."
        )

    def other(self, path: str, value: Any) -> str:
        if isinstance(value, Iterator):
            raise GateError(f"The argument {path} can be read only once; pass a list.")
        raise GateError(
            f"The argument {path} cannot be shown to the owner; "
            "pass plain data, or name it in guard(ignore=[…])."
        )
