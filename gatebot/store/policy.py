"""HOME/actions.toml: the actions that the bot may run, and the spending caps."""

import re
import shutil
import tomllib
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    ValidationError,
    ValidatorFunctionWrapHandler,
    WrapValidator,
)

from gatebot.core.actions import Action
from gatebot.core.caps import Cap
from gatebot.core.errors import GateError, validation_cause
from gatebot.core.money import parse_currency
from gatebot.core.names import same_name
from gatebot.core.text import decode

# Names under these keys are the owner's own; all other keys match in any letter case.
_NAMED = ("actions", "caps", "params", "env", "workspaces")
EVERYDAY_VARIABLES = ("PATH", "HOME", "LANG", "LC_ALL", "TZ")


def _action_name(name: str) -> str:
    if not re.fullmatch(r"[\w-]{1,60}", name):
        raise ValueError("a name has only letters, digits, _ and -")
    return name


def _each_currency_once(written: Any, validate: ValidatorFunctionWrapHandler) -> Any:
    caps = validate(written)
    if len(caps) < len(written):
        raise ValueError("one currency is given twice")
    return caps


def _each_workspace_once(tables: dict[str, "WorkspacePolicy"]) -> dict[str, "WorkspacePolicy"]:
    if len({name.casefold() for name in tables}) < len(tables):
        raise ValueError("one workspace is given twice")
    return tables


Caps = Annotated[
    dict[Annotated[str, BeforeValidator(parse_currency)], Cap], WrapValidator(_each_currency_once)
]


class WorkspacePolicy(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    caps: Caps = {}


class Policy(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    actions: dict[Annotated[str, AfterValidator(_action_name)], Action] = {}
    caps: Caps = {}
    workspaces: Annotated[dict[str, WorkspacePolicy], AfterValidator(_each_workspace_once)] = {}

    def own_caps(self, workspace: str) -> dict[str, Cap]:
        for name, table in self.workspaces.items():
            if same_name(name, workspace):
                return table.caps
        return {}

    def caps_for(self, workspace: str) -> dict[str, Cap]:
        return self.own_caps(workspace) or self.caps

    def actions_for(self, workspace: str, is_first: bool) -> dict[str, Action]:
        def is_offered(action: Action) -> bool:
            if action.workspaces is None:
                return is_first
            return any(same_name(name, workspace) for name in action.workspaces)

        return {name: action for name, action in self.actions.items() if is_offered(action)}

    @property
    def workspace_names(self) -> list[str]:
        """Every one that the file mentions."""
        offered_to = [name for action in self.actions.values() for name in action.workspaces or ()]
        return list(dict.fromkeys([*self.workspaces, *offered_to]))

    @property
    def secret_variables(self) -> list[tuple[str, str]]:
        """What the actions put in an environment, bar the everyday variables."""
        variables = (variable for action in self.actions.values() for variable in action.env.items())
        return [(name, value) for name, value in variables if name not in EVERYDAY_VARIABLES]


def load_policy(path: Path) -> Policy:
    try:
        written = _folded(tomllib.loads(decode(path.read_bytes()), parse_float=Decimal))
        policy = Policy.model_validate(written)
    except FileNotFoundError:
        return Policy()
    except ValidationError as error:
        # pydantic's own text quotes the input, which may be a secret.
        raise GateError(
            "\n".join(f"{path}: {_describe(dict(problem))}" for problem in error.errors())
        ) from None
    except OSError as error:
        raise GateError(f"Cannot read {path}: {error.strerror}.") from None
    except (ValueError, RecursionError) as error:
        raise GateError(f"{path}: {error}") from None
    for name, action in policy.actions.items():
        program = action.command[0]
        if ("/" in program and not program.startswith("/")) or not shutil.which(
            program, path=action.env.get("PATH")
        ):
            raise GateError(
                f"{path}: actions.{name}.command: cannot run {program}; give a program's full path"
            )
    return policy


def _folded(table: Any, keep_case: bool = False) -> Any:
    if not isinstance(table, dict):
        return table
    folded = {}
    for written, value in table.items():
        if (key := written if keep_case else written.lower()) in folded:
            raise ValueError(f"{written}: given twice")
        folded[key] = _folded(value, keep_case=not keep_case and key in _NAMED)
    return folded


def _describe(problem: dict[str, Any]) -> str:
    key = ".".join(str(part) for part in problem["loc"] if part != "[key]")
    return f"{key}: {validation_cause(problem)}"
