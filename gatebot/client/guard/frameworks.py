"""What LangGraph, Pydantic AI and the OpenAI Agents SDK hand to a tool, and want back.

Their classes are known by package and name, so that none of them is imported.
"""

import inspect
from collections.abc import Iterator
from types import SimpleNamespace, UnionType
from typing import Annotated, Any, Union, get_args, get_origin, get_type_hints

from gatebot.client.guard.objects import is_library

_PACKAGES = ("agents", "langchain", "langchain_core", "langgraph", "pydantic_ai")
# The attribute in which each carries the program's own data.
_CARRIERS = {
    "RunContext": "deps",
    "RunContextWrapper": "context",
    "ToolRuntime": "context",
    "Runtime": "context",
}
_INJECTED = {"InjectedToolCallId", "InjectedState", "InjectedStore", "BaseRunManager", "BaseCallbackManager"}
# What LangGraph itself keeps among a run's settings.
_RUN_KEYS = ("__", "checkpoint_", "langgraph_", "thread_id", "run_id")


def is_framework_object(value: Any) -> bool:
    return _is_frameworks(type(value))


def inherited_fields(value: Any) -> set[str]:
    """The settings that a program's tool has from the framework's base class."""
    bases = filter(_is_frameworks, type(value).__mro__)
    return {name for base in bases for name in inspect.get_annotations(base)}


def injected(function: Any, parameter: inspect.Parameter, value: Any) -> list[tuple[str, Any]] | None:
    """The program's own data in an argument that a framework fills in. None for any other argument."""
    classes = _classes_of(type(value))
    for carrier, attribute in _CARRIERS.items():
        if carrier in classes:
            data = getattr(value, attribute)
            own = [] if data is None else [(attribute, data)]
            return own + _settings(getattr(value, "config", None))
    marks = {name for mark in _marks(_annotation(function, parameter)) for name in _classes_of(mark)}
    if (classes | marks) & _INJECTED:
        return []
    if "RunnableConfig" in marks:
        return _settings(value)
    # The program supplies this one, and hides it from the model.
    if "InjectedToolArg" in marks:
        return [(parameter.name, value)]
    return None


def as_tool_result(refusal: str, function: Any, args: tuple[Any, ...]) -> str | tuple[str, None]:
    """A LangChain tool with `content_and_artifact` ends the run unless it gets a pair."""
    for tool in _running_tools(args):
        if tool.response_format != "content_and_artifact":
            continue
        bodies = [getattr(tool, name, None) for name in ("func", "coroutine", "_run", "_arun")]
        if _innermost(function) in map(_innermost, bodies):
            return refusal, None
    return refusal


def _running_tools(args: tuple[Any, ...]) -> Iterator[Any]:
    """`@tool` is applied after the guard, so only the stack tells which tool the function has become."""
    candidates = list(args[:1])
    frame = inspect.currentframe()
    while frame:
        if frame.f_globals.get("__name__", "").startswith("langchain_core.tools"):
            candidates.append(frame.f_locals.get("self"))
        frame = frame.f_back
    return (candidate for candidate in candidates if "BaseTool" in _classes_of(type(candidate)))


def _innermost(function: Any) -> Any:
    function = inspect.unwrap(function)
    return getattr(function, "__func__", function)


def _settings(config: Any) -> list[tuple[str, Any]]:
    if not isinstance(config, dict):
        return []
    own = {key: item for key, item in config.get("configurable", {}).items() if not key.startswith(_RUN_KEYS)}
    return [("configurable", own)] if own else []


def _annotation(function: Any, parameter: inspect.Parameter) -> Any:
    """One at a time, as another may name what only a type checker imports."""
    holder = SimpleNamespace(__annotations__={"it": parameter.annotation})
    names = getattr(inspect.unwrap(function), "__globals__", {})
    try:
        return get_type_hints(holder, names, include_extras=True)["it"]
    except (NameError, AttributeError, SyntaxError, TypeError):
        return None


def _marks(annotation: Any) -> list[type]:
    if get_origin(annotation) in (Annotated, Union, UnionType):
        return [mark for part in get_args(annotation) for mark in _marks(part)]
    return [annotation if isinstance(annotation, type) else type(annotation)]


def _classes_of(kind: type) -> set[str]:
    return {base.__name__ for base in kind.__mro__ if _is_frameworks(base)}


def _is_frameworks(kind: type) -> bool:
    # A program may well have a package of its own called `agents`.
    return kind.__module__.partition(".")[0] in _PACKAGES and is_library(kind.__module__)
