"""Actions: commands that the owner declares, and the checked arguments that a packet may give them."""

import re
from decimal import Decimal
from itertools import pairwise
from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints, model_validator

from gatebot.core.errors import PacketError
from gatebot.core.json_writing import outline
from gatebot.core.manifest import Manifest
from gatebot.core.money import amount_text
from gatebot.core.text import one_line, visible
from gatebot.core.times import MINUTE, parse_duration

MAX_VALUE_LENGTH = 1000
# Known only once the owner has answered, so they stay placeholders on the card.
_FROM_APPROVAL = ("choice", "approval_id")
_BUILT_IN = ("amount", "currency", *_FROM_APPROVAL)
# `${name}` is left for a shell that the owner may have named.
_PLACEHOLDER = re.compile(r"(?<!\$)\{(\w+)\}")
_INTERPRETER = re.compile(r"(.*/)?((ba|da|k|z|fi)?sh|python[\d.]*)")
_Scalar = Annotated[str, BeforeValidator(lambda v: outline(v) if isinstance(v, int | Decimal) else v)]


class Param(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    choices: Annotated[tuple[_Scalar, ...], Field(min_length=1)] | None = None
    pattern: re.Pattern[str] | None = None
    min: Decimal | None = None
    max: Decimal | None = None

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        is_range = self.min is not None or self.max is not None
        if sum((self.choices is not None, self.pattern is not None, is_range)) != 1:
            raise ValueError("give one of: choices, pattern, or min and max")
        if is_range and (self.min is None or self.max is None or self.min > self.max):
            raise ValueError("a range needs both min and max, with min the smaller")
        return self

    def __str__(self) -> str:
        if self.choices:
            return "one of " + ", ".join(self.choices)
        if self.pattern:
            return f"text matching {self.pattern.pattern}"
        return f"a number from {self.min} to {self.max}"

    def accepts(self, text: str) -> bool:
        if self.choices:
            return text in self.choices
        if self.pattern:
            return bool(self.pattern.fullmatch(text))
        assert self.min is not None
        assert self.max is not None
        # No leading zero, which some programs read as octal.
        is_plain = re.fullmatch(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?", text)
        return bool(is_plain) and self.min <= Decimal(text) <= self.max


class Action(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    command: Annotated[tuple[_Scalar, ...], Field(min_length=1)]
    description: str = ""
    workspaces: tuple[str, ...] | None = None
    params: dict[str, Param] = {}
    env: dict[Annotated[str, StringConstraints(pattern=r"^[\w-]+$")], _Scalar] = Field({}, repr=False)
    timeout: Annotated[float, BeforeValidator(parse_duration), Field(gt=0)] = 5 * MINUTE

    @model_validator(mode="after")
    def _placeholders_are_declared(self) -> Self:
        if _PLACEHOLDER.search(self.command[0]):
            raise ValueError("command: the program itself cannot be a placeholder")
        if unknown := self.placeholders - {*self.params, *_BUILT_IN}:
            raise ValueError(f"command: {{{min(unknown)}}} is not declared in params")
        if taken := set(self.params) & set(_BUILT_IN):
            raise ValueError(f"params.{min(taken)}: that name is filled in from the approval; leave it out")
        if unused := set(self.params) - self.placeholders:
            raise ValueError(f"params.{min(unused)}: the command has no {{{min(unused)}}}")
        return self

    @model_validator(mode="after")
    def _can_be_run_safely(self) -> Self:
        if any("\0" in text for text in (*self.command, *self.env.values())):
            raise ValueError("a program cannot be given a zero character")
        # An option's text is the agent's own, and nothing but its place as an argument keeps it text.
        scripts = (script for flag, script in pairwise(self.command) if re.fullmatch("-[a-z]*c", flag))
        if any(map(_INTERPRETER.fullmatch, self.command)) and any(
            "choice" in _PLACEHOLDER.findall(script) for script in scripts
        ):
            raise ValueError("command: {choice} inside a script would run as code; pass it as an argument")
        return self

    @property
    def placeholders(self) -> set[str]:
        return {name for argument in self.command for name in _PLACEHOLDER.findall(argument)}

    @property
    def needs(self) -> dict[str, str]:
        """What a packet must give, in words. It holds neither the command nor a secret."""
        fields = {"amount": "amount", "currency": "currency", "choice": "options"}
        return {f"params.{name}": str(param) for name, param in self.params.items()} | {
            field: "required" for name, field in fields.items() if name in self.placeholders
        }

    def shown_command(self, manifest: Manifest) -> tuple[str, ...]:
        """The command for the card. Raises PacketError if the manifest does not fit the action."""
        if "choice" in self.placeholders:
            if not manifest.options:
                raise PacketError(f"options: the action {manifest.action} needs them")
            for option in manifest.options:
                self.command_for(manifest, _argument("options", option.name), "id")
        return self.command_for(manifest, "{choice}", "{approval_id}")

    def command_for(self, manifest: Manifest, choice: str, approval_id: str) -> tuple[str, ...]:
        values = self._checked_params(manifest) | {"choice": choice, "approval_id": approval_id}
        if manifest.amount is not None:
            values["amount"] = amount_text(manifest.amount)
        if manifest.currency:
            values["currency"] = manifest.currency
        if missing := self.placeholders - set(values):
            raise PacketError(f"{min(missing)}: the action {manifest.action} needs it")
        return tuple(_fill(argument, values) for argument in self.command)

    def _checked_params(self, manifest: Manifest) -> dict[str, str]:
        given = {} if manifest.params is None else manifest.params
        if not isinstance(given, dict):
            raise PacketError('params: give an object, such as {"name": "value"}')
        names = {name.lower(): name for name in self.params}
        values: dict[str, str] = {}
        for written, value in given.items():
            field = f"params.{one_line(written, 60)}"
            if (name := names.get(written.lower())) is None or name in values:
                raise PacketError(f"{field}: {manifest.action} takes {', '.join(self.params) or 'no params'}")
            values[name] = _argument(field, value)
            if not self.params[name].accepts(values[name]):
                raise PacketError(f'{field}: "{one_line(values[name], 60)}" is not {self.params[name]}')
        if missing := [name for name in self.params if name not in values]:
            raise PacketError(f"params.{missing[0]}: missing; give {self.params[missing[0]]}")
        return values


def _argument(field: str, value: Any) -> str:
    text = outline(value)
    if value is None or isinstance(value, dict | list) or len(text) > MAX_VALUE_LENGTH:
        raise PacketError(f"{field}: give one value of at most {MAX_VALUE_LENGTH} characters")
    if visible(text) != text or "\n" in text:
        raise PacketError(f"{field}: holds a line break or a hidden character")
    return text


def _fill(template: str, values: dict[str, str]) -> str:
    # One pass, so that a value which looks like a placeholder stays text.
    argument = _PLACEHOLDER.sub(lambda found: values[found[1]], template)
    if argument.startswith("-") and not template.startswith("-"):
        raise PacketError(f'{template}: "{one_line(argument, 60)}" starts with "-" and would be an option')
    return argument


def shown_command(actions: dict[str, Action], manifest: Manifest) -> tuple[str, ...]:
    if not manifest.action:
        return ()
    if manifest.action not in actions:
        on_offer = f"choose from {', '.join(actions)}" if actions else "the owner offers none; leave it out"
        raise PacketError(f'action: there is no action "{one_line(manifest.action, 60)}"; {on_offer}')
    return actions[manifest.action].shown_command(manifest)
