"""Writes data much as Python would, with its types, and the same in every process."""

import json
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterator
from datetime import tzinfo
from enum import Enum
from numbers import Number
from pathlib import PurePath
from types import MappingProxyType
from typing import Any

from pydantic import Secret, SecretBytes, SecretStr
from pydantic_core import to_jsonable_python

from gatebot.client.guard.objects import attributes_of, is_record

_BRACKETS: dict[type, str] = {list: "[{}]", tuple: "({})"}


class Writer(ABC):
    """A `path` is how the code would reach the value, such as `self.account.name`."""

    @abstractmethod
    def type_name(self, value: Any) -> str: ...

    @abstractmethod
    def secret(self, path: str) -> str: ...

    @abstractmethod
    def other(self, path: str, value: Any) -> str:
        """For what is not plain data."""

    def part(self, path: str, name: str, value: Any) -> str:
        return self.write(f"{path}.{name}", value)

    def write(self, path: str, value: Any) -> str:
        kind = type(value)
        if kind is str:
            return json.dumps(value, ensure_ascii=False)
        if value is None or kind in (bool, int, float, bytes):
            return repr(value)
        if isinstance(value, Secret | SecretStr | SecretBytes):
            return self.secret(path)
        if isinstance(value, Enum):
            return f"{self.type_name(value)}.{value.name or value.value}"
        if is_record(value):
            return self.record(path, value, attributes_of(value))
        if isinstance(value, dict | MappingProxyType):
            return self._mapping(path, value)
        if isinstance(value, list | tuple | deque | set | frozenset):
            return self._collection(path, value)
        return self._single(path, value)

    def record(self, path: str, value: Any, attributes: dict[str, Any]) -> str:
        fields = []
        for name, field in attributes.items():
            # Extra fields can have any name, and none may pass for two.
            label = name if name.isidentifier() else json.dumps(name)
            fields.append(f"{label}={self.part(path, name, field)}")
        return f"{self.type_name(value)}({', '.join(fields)})"

    def _mapping(self, path: str, value: Any) -> str:
        pairs = [f"{self.write(path, key)}: {self.part(path, str(key), item)}" for key, item in value.items()]
        text = "{" + ", ".join(sorted(pairs)) + "}"
        return text if type(value) is dict else f"{self.type_name(value)}({text})"

    def _collection(self, path: str, value: Any) -> str:
        items = [self.write(path, item) for item in value]
        if isinstance(value, set | frozenset):
            items.sort()
        if type(value) in _BRACKETS:
            return _BRACKETS[type(value)].format(", ".join(items))
        return f"{self.type_name(value)}([{', '.join(items)}])"

    def _single(self, path: str, value: Any) -> str:
        """A date, a Decimal, a path, a UUID and their like."""
        # Showing an iterator would use it up.
        if isinstance(value, Iterator):
            return self.other(path, value)
        if isinstance(value, PurePath | Number | range | tzinfo):
            return f"{self.type_name(value)}({json.dumps(str(value), ensure_ascii=False)})"
        try:
            plain = to_jsonable_python(value, bytes_mode="base64")
        except (TypeError, ValueError):
            return self.other(path, value)
        if type(plain) is type(value):
            return f"{self.type_name(value)}({json.dumps(plain)})"
        return f"{self.type_name(value)}({self.write(path, plain)})"
