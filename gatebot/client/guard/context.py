"""The plain data in `self`, a closure and a framework's context, as masked facts."""

import inspect
from collections.abc import Collection
from datetime import date
from enum import Enum
from functools import partial
from numbers import Number
from pathlib import PurePath
from typing import Any

from gatebot.client.covering import fact
from gatebot.client.guard.frameworks import inherited_fields, is_framework_object
from gatebot.client.guard.objects import attributes_of, full_name, is_library, is_record, variables_of
from gatebot.client.guard.writer import Writer


class ContextWriter(Writer):
    """It looks into the program's own objects. A library's are named only: their state comes and goes."""

    def __init__(self, function: Any, ignore: Collection[str]) -> None:
        self._package = _package_of(function)
        self._ignore = ignore
        # Each value is kept with its path, so that its id is not used again.
        self._open: dict[int, tuple[str, Any]] = {}

    def facts(self, surroundings: list[tuple[str, Any]]) -> tuple[tuple[str, str], ...]:
        facts: dict[str, str] = {}
        for name, value in surroundings:
            if name in self._ignore:
                continue
            for label, text in self._facts_of(name, value):
                # A decorator and the function under it may each have a variable of this name.
                while label in facts:
                    label += "'"
                facts[label] = text
        return tuple(sorted(facts.items()))

    def _facts_of(self, name: str, value: Any) -> list[tuple[str, str]]:
        if type(value) is dict and all(type(key) is str for key in value) and value:
            facts, parts = [], value
        elif self._has_attributes(name, value):
            facts, parts = [fact(name, self.type_name(value))], self._attributes(value)
        else:
            return [fact(name, self.write(name, value))]
        self._open[id(value)] = (name, value)
        for key, item in parts.items():
            path = f"{name}.{key}"
            if key not in self._ignore and path not in self._ignore:
                facts.append(fact(path, self.part(name, key, item)))
        return facts

    def _has_attributes(self, name: str, value: Any) -> bool:
        if inspect.isclass(value) or inspect.isroutine(value) or is_framework_object(value):
            return False
        if is_record(value):
            return True
        # These hold more than their attributes.
        is_ordinary = not isinstance(value, Collection | Enum | Number | PurePath | date | partial)
        return is_ordinary and (name == "self" or self._is_own(type(value)))

    def _attributes(self, value: Any) -> dict[str, Any]:
        """With those that an ordinary object has from its class."""
        if is_record(value):
            inherited = inherited_fields(value)
            return {name: item for name, item in attributes_of(value).items() if name not in inherited}
        shared = {}
        for kind in filter(self._is_own, reversed(type(value).__mro__)):
            for name, item in vars(kind).items():
                if not name.startswith(("__", "_abc_")) and not hasattr(item, "__get__"):
                    shared[name] = item
        return shared | attributes_of(value)

    def _is_own(self, definition: Any) -> bool:
        package = _package_of(definition)
        return package == self._package or not is_library(package)

    def type_name(self, value: Any) -> str:
        if self._is_own(type(value)):
            return full_name(type(value))
        return type(value).__name__

    def secret(self, path: str) -> str:
        return "<secret>"

    def part(self, path: str, name: str, value: Any) -> str:
        if f"{path}.{name}" in self._ignore:
            return "<ignored>"
        return fact(name, super().part(path, name, value))[1]

    def write(self, path: str, value: Any) -> str:
        if type(value) is str:
            # Before it is quoted, which would change how a credential looks.
            return super().write(path, fact("", value)[1])
        if id(value) in self._open:
            return f"<same as {self._open[id(value)][0]}>"
        if is_framework_object(value):
            return f"<{type(value).__name__}>"
        self._open[id(value)] = (path, value)
        text = super().write(path, value)
        # Objects that all refer to one another are each written once.
        if not self._has_attributes(path, value):
            del self._open[id(value)]
        return text

    def other(self, path: str, value: Any) -> str:
        if inspect.ismodule(value):
            return f"<{value.__name__}>"
        if inspect.isclass(value):
            return f"<{full_name(value)}>"
        if isinstance(value, partial):
            return self.record(path, value, {"func": value.func, "args": value.args} | value.keywords)
        if inspect.isroutine(value):
            variables = variables_of(value) if self._is_own(value) else []
            parts = [
                f" {name}={self.part(path, name, item)}"
                for name, item in variables
                if name not in self._ignore
            ]
            return f"<{full_name(value)}{''.join(parts)}>"
        if self._is_own(type(value)):
            return self.record(path, value, self._attributes(value))
        return f"<{type(value).__name__}>"


def _package_of(definition: Any) -> str:
    return (getattr(definition, "__module__", None) or "builtins").partition(".")[0]
