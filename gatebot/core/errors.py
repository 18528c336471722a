"""Failures that reach a person as one plain message, never as a traceback."""

from collections.abc import Mapping
from typing import Any

_PLAINER = {
    "bool_parsing": "write true or false",
    "bool_type": "write true or false",
    "dict_type": "give a table, such as { name = … }",
    "extra_forbidden": "no such key",
    "int_parsing": "give a whole number",
    "missing": "missing",
    "model_type": "give a table, such as { name = … }",
    "string_pattern_mismatch": "a name has only letters, digits, _ and -",
    "too_short": "give at least one",
    "tuple_type": 'give a list, such as ["a", "b"]',
}


class GateError(Exception):
    """A fault or a mistake. Its text gives the cause and the next step."""


class WrongKindOfClaim(GateError):
    """A call's approval is spent only by its caller, who may spend no other."""


class PacketError(GateError):
    """Why a packet cannot be sent. `unfinished` marks what a writer at work would also cause."""

    def __init__(self, message: str, *, unfinished: bool = False) -> None:
        super().__init__(message)
        self.unfinished = unfinished


def validation_cause(problem: Mapping[str, Any]) -> str:
    """One of pydantic's validation errors in plain words."""
    return _PLAINER.get(problem["type"]) or str(problem["msg"]).removeprefix("Value error, ")
