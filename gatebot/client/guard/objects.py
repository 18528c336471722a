"""What a Python object is called, and what it holds."""

import dataclasses
import inspect
import os
import sys
from contextlib import suppress
from types import MemberDescriptorType, SimpleNamespace
from typing import Any

from pydantic import BaseModel


def full_name(value: Any) -> str:
    """Of a class or a function, or else of the value's class."""
    if not inspect.isclass(value) and not inspect.isroutine(value):
        value = type(value)
    module = getattr(value, "__module__", None)
    # Every script is called __main__.
    if module == "__main__":
        module = os.path.basename(sys.argv[0])
    return f"{module}.{value.__qualname__}"


def is_record(value: Any) -> bool:
    kind = type(value)
    if issubclass(kind, BaseModel | SimpleNamespace) or _is_named_tuple(value):
        return True
    return dataclasses.is_dataclass(kind) or hasattr(kind, "__attrs_attrs__")


def attributes_of(value: Any) -> dict[str, Any]:
    """What is stored in it. No property is run, and no serializer can leave a field out."""
    if _is_named_tuple(value):
        return dict(value._asdict())
    found = dict(getattr(value, "__dict__", {}))
    for kind in type(value).__mro__:
        for name, slot in vars(kind).items():
            if isinstance(slot, MemberDescriptorType) and not name.startswith("__"):
                with suppress(AttributeError):
                    found[name] = slot.__get__(value)
    if isinstance(value, BaseModel):
        found |= (value.__pydantic_extra__ or {}) | (value.__pydantic_private__ or {})
    return found


def variables_of(function: Any) -> list[tuple[str, Any]]:
    """What a function brings with it: its `self`, and the variables of its closure."""
    if inspect.ismethod(function):
        return [("self", function.__self__), *variables_of(function.__func__)]
    if inspect.isbuiltin(function) and not inspect.ismodule(function.__self__):
        return [("self", function.__self__)]
    wrapped = getattr(function, "__wrapped__", None)
    variables = variables_of(wrapped) if wrapped else []
    if not inspect.isfunction(function):
        return variables if wrapped or inspect.isroutine(function) else [("self", function)]
    if wrapped and is_library(function.__globals__.get("__name__", "")):
        return variables
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        # A variable that has no value yet.
        with suppress(ValueError):
            if name != "__class__" and (not wrapped or cell.cell_contents is not wrapped):
                variables.append((name, cell.cell_contents))
    return variables


def is_library(module: str) -> bool:
    package = module.partition(".")[0]
    if package in sys.stdlib_module_names or package == "gatebot":
        return True
    loaded = sys.modules.get(package)
    # A namespace package has no file.
    places = [getattr(loaded, "__file__", None) or "", *getattr(loaded, "__path__", ())]
    folders = os.sep.join(places).split(os.sep)
    return "site-packages" in folders or "dist-packages" in folders


def _is_named_tuple(value: Any) -> bool:
    return isinstance(value, tuple) and hasattr(value, "_asdict")
