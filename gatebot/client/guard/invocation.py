"""Works out the call that a function would make with these arguments."""

import inspect
import os
from collections.abc import Callable, Collection
from functools import partial
from typing import Any

from gatebot.client.guard import frameworks
from gatebot.client.guard.arguments import as_argument
from gatebot.client.guard.context import ContextWriter
from gatebot.client.guard.objects import full_name, variables_of
from gatebot.core.call import PYTHON, Call
from gatebot.core.errors import GateError


class Invocation:
    def __init__(
        self,
        function: Callable[..., Any],
        args: tuple[Any, ...],
        kwargs: dict[str, Any],
        ignore: Collection[str] = (),
    ) -> None:
        while isinstance(function, partial):
            args, kwargs = function.args + args, function.keywords | kwargs
            function = function.func
        self._function = function
        self._ignore = ignore
        self._bound = inspect.signature(function).bind(*args, **kwargs)
        self._bound.apply_defaults()

    def call(self) -> Call:
        """The call, from the values as they are now."""
        try:
            arguments, surroundings = self._sort()
            context = ContextWriter(self._function, self._ignore).facts(surroundings)
        except RuntimeError:
            raise GateError("Its values are nested too deeply, or changed as they were read.") from None
        return Call(PYTHON, full_name(self._function), arguments, os.path.realpath("."), context=context)

    def is_still(self, approved: Call) -> bool:
        try:
            call = self.call()
        except (GateError, OSError):
            return False
        return (call.id, call.covers) == (approved.id, approved.covers)

    def _sort(self) -> tuple[dict[str, Any], list[tuple[str, Any]]]:
        """The caller's arguments, and all else that the function works from."""
        arguments = {}
        surroundings = variables_of(self._function)
        for name, value in self._bound.arguments.items():
            if name in self._ignore:
                continue
            parameter = self._bound.signature.parameters[name]
            injected = frameworks.injected(self._function, parameter, value)
            if injected is not None:
                surroundings += injected
            elif name in ("self", "cls"):
                surroundings.append((name, value))
            elif parameter.kind is parameter.VAR_POSITIONAL:
                arguments[name] = as_argument(name, list(value))
            elif parameter.kind is parameter.VAR_KEYWORD:
                kept = {key: item for key, item in value.items() if key not in self._ignore}
                arguments[name] = as_argument(name, kept)
            else:
                arguments[name] = as_argument(name, value)
        return arguments, surroundings
