"""Wraps a function so that it runs only as the call that the owner approved."""

import asyncio
import functools
import inspect
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import Any

from gatebot.client.calls import CallChanged, claim_call, refusal_text
from gatebot.client.cancellable import run_cancellably
from gatebot.client.guard.frameworks import as_tool_result
from gatebot.client.guard.invocation import Invocation
from gatebot.client.operations import Operations
from gatebot.client.results import Claim, NotApproved
from gatebot.client.timer import Timer
from gatebot.core.call import Call
from gatebot.core.errors import GateError

_CHANGED = "It was not run: it had changed since it was approved."


def guarded(
    connect: Callable[[Timer], Operations],
    timer: Timer,
    wait: float,
    ignore: Collection[str],
    function: Callable[..., Any],
) -> Callable[..., Any]:
    """The refusal is returned, not raised: agent frameworks end the run on an exception, or hide its text."""
    if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
        raise TypeError(
            "guard cannot tell when a generator's work is done; guard a function that does the work"
        )
    if isinstance(ignore, str):
        raise TypeError("ignore takes a list of names")

    def claim(invocation: Invocation, give_up_at: float, timer: Timer) -> tuple[Call, Claim]:
        has_changed = False
        while True:
            call = invocation.call()
            title, seconds = call.tool.rpartition(".")[2], max(give_up_at - timer.monotonic(), 0)
            try:
                return call, claim_call(connect(timer), timer, call, (), title, seconds, invocation.call)
            except CallChanged:
                # The new values get their card even when the wait is over.
                if has_changed and not seconds:
                    raise
                has_changed = True

    async def claim_later(invocation: Invocation) -> Claim:
        attempt = functools.partial(claim, invocation, timer.monotonic() + wait)
        while True:
            call, claimed = await run_cancellably(timer, attempt)
            # Other tasks have run since the claim.
            if invocation.is_still(call):
                return claimed
            await asyncio.to_thread(claimed.done, outcome="failed", note=_CHANGED)

    @functools.wraps(function)
    def plain(*args: Any, **kwargs: Any) -> Any:
        try:
            _, claimed = claim(Invocation(function, args, kwargs, ignore), timer.monotonic() + wait, timer)
        except (NotApproved, GateError, OSError) as error:
            return as_tool_result(_refusal(error), function, args)
        try:
            result = function(*args, **kwargs)
        except BaseException as error:
            _report(claimed, error)
            raise
        _report(claimed, None)
        return result

    @functools.wraps(function)
    async def awaited(*args: Any, **kwargs: Any) -> Any:
        try:
            claimed = await claim_later(Invocation(function, args, kwargs, ignore))
        except (NotApproved, GateError, OSError) as error:
            return as_tool_result(_refusal(error), function, args)
        try:
            result = await function(*args, **kwargs)
        except BaseException as error:
            await asyncio.to_thread(_report, claimed, error)
            raise
        await asyncio.to_thread(_report, claimed, None)
        return result

    return awaited if inspect.iscoroutinefunction(function) else plain


def _refusal(error: Exception) -> str:
    if isinstance(error, NotApproved):
        return refusal_text(error.status)
    return f"Not run: this call needs the owner's approval, and the gate has a fault. {error}"


def _report(claim: Claim, error: BaseException | None) -> None:
    # The function has run, so its own result matters more than a report that cannot be left.
    with suppress(GateError, OSError):
        claim.__exit__(type(error) if error else None, error, None)
