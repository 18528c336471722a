"""`@client.guard`: each call of a function is a call that the owner must approve."""

import asyncio
import functools
import inspect
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from pydantic_core import PydanticSerializationError, to_jsonable_python

from gatebot.client.calls import claim_call, refusal_text
from gatebot.client.cancellable import run_cancellably
from gatebot.client.operations import Operations
from gatebot.client.results import Claim, NotApproved
from gatebot.client.timer import Timer
from gatebot.core.call import PYTHON, Call
from gatebot.core.errors import GateError

# How pydantic shows a SecretStr.
_MASKED = "*" * 10


def guarded(
    connect: Callable[[Timer], Operations], timer: Timer, wait: float, function: Callable[..., Any]
) -> Callable[..., Any]:
    """The refusal is returned, not raised: agent frameworks end the run on an exception, or hide its text."""
    if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
        raise TypeError(
            "guard cannot tell when a generator's work is done; guard a function that does the work"
        )

    def claim(timer: Timer, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Claim | str:
        try:
            call = _call_of(function, args, kwargs)
            return claim_call(connect(timer), timer, call, (), function.__name__, wait)
        except NotApproved as refusal:
            return refusal_text(refusal.status)
        except (GateError, OSError) as error:
            return f"Not run: this call needs the owner's approval, and the gate has a fault. {error}"

    @functools.wraps(function)
    def plain(*args: Any, **kwargs: Any) -> Any:
        claimed = claim(timer, args, kwargs)
        if isinstance(claimed, str):
            return claimed
        try:
            result = function(*args, **kwargs)
        except BaseException as error:
            _report(claimed, error)
            raise
        _report(claimed, None)
        return result

    @functools.wraps(function)
    async def awaited(*args: Any, **kwargs: Any) -> Any:
        claimed = await run_cancellably(timer, lambda own: claim(own, args, kwargs))
        if isinstance(claimed, str):
            return claimed
        try:
            result = await function(*args, **kwargs)
        except BaseException as error:
            await asyncio.to_thread(_report, claimed, error)
            raise
        await asyncio.to_thread(_report, claimed, None)
        return result

    return awaited if inspect.iscoroutinefunction(function) else plain


def _report(claim: Claim, error: BaseException | None) -> None:
    # The function has run, so its own result matters more than a report that cannot be left.
    with suppress(GateError, OSError):
        claim.__exit__(type(error) if error else None, error, None)


def _call_of(function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Call:
    bound = inspect.signature(function).bind(*args, **kwargs)
    bound.apply_defaults()
    arguments = {}
    for name, value in bound.arguments.items():
        if name in ("self", "cls"):
            continue
        try:
            arguments[name] = to_jsonable_python(_repeatable(name, value), bytes_mode="base64")
        except (PydanticSerializationError, RecursionError, TypeError, ValueError):
            raise GateError(f"The argument {name} cannot be shown to the owner; pass plain data.") from None
    # Every script is called __main__.
    module = os.path.basename(sys.argv[0]) if function.__module__ == "__main__" else function.__module__
    return Call(PYTHON, f"{module}.{function.__qualname__}", arguments, os.path.realpath("."))


def _repeatable(name: str, value: Any) -> Any:
    """Showing an iterator would use it up, and a set has another order in each process."""
    if isinstance(value, Iterator):
        raise GateError(f"The argument {name} can be read only once; pass a list.")
    if isinstance(value, dict):
        return {key: _repeatable(name, item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_repeatable(name, item) for item in value]
    if isinstance(value, set | frozenset):
        return sorted((_repeatable(name, item) for item in value), key=repr)
    if not isinstance(value, str) and _MASKED in str(to_jsonable_python(value, bytes_mode="base64")):
        raise GateError(
            f"The argument {name} hides a secret, so an approval could not cover it; pass its name."
        )
    return value
