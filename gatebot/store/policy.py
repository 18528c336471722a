"""HOME/actions.toml: the actions that the bot may run, the spending caps, and the team's rules."""

import re
import shutil
import tomllib
from collections.abc import Iterator, Sequence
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
from gatebot.core.names import applies_to, same_name
from gatebot.core.team import Delegate, SecondApproval
from gatebot.core.text import decode

# Names under these keys are the owner's own; all other keys match in any letter case.
_NAMED = ("actions", "caps", "params", "env", "workspaces", "delegates")
_NO_MONEY = {"USD": Decimal(0)}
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
    delegates: dict[Annotated[str, AfterValidator(_action_name)], Delegate] = {}
    second_approval: tuple[SecondApproval, ...] = ()

    def amount_limits(self, workspace: str) -> dict[str, Decimal]:
        """The lowest sum in each currency that a cap or a rule turns on."""
        tables = [{currency: cap.lowest for currency, cap in self.caps_for(workspace).items()}]
        rules: list[Delegate | SecondApproval] = [*self.delegates.values(), *self.second_approval]
        for rule in rules:
            if applies_to(rule.workspaces, workspace):
                tables.append((rule.up_to or _NO_MONEY) if isinstance(rule, Delegate) else rule.over or {})
        currencies = {currency for table in tables for currency in table}
        return {one: min(table[one] for table in tables if one in table) for one in currencies}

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
            return applies_to(action.workspaces, workspace)

        return {name: action for name, action in self.actions.items() if is_offered(action)}

    @property
    def workspace_names(self) -> list[str]:
        """Every one that the file mentions."""
        rules: list[Action | Delegate | SecondApproval] = [
            *self.actions.values(),
            *self.delegates.values(),
            *self.second_approval,
        ]
        named = [name for rule in rules for name in rule.workspaces or ()]
        return list(dict.fromkeys([*self.workspaces, *named]))

    @property
    def secret_variables(self) -> list[tuple[str, str]]:
        """What the actions put in an environment, bar the everyday variables."""
        variables = (variable for action in self.actions.values() for variable in action.env.items())
        return [(name, value) for name, value in variables if name not in EVERYDAY_VARIABLES]


def load_policy(path: Path) -> Policy:
    try:
        text = decode(path.read_bytes())
        if not text.strip():
            # A save that failed must not lift the caps and the rules.
            raise ValueError("it is empty. Delete it to have no actions, caps or rules")
        written = _folded(tomllib.loads(text, parse_float=Decimal))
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
    if isinstance(table, list):
        return [_folded(one) for one in table]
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


def team_problems(
    policy: Policy, owners: Sequence[int], chat_id: int | None, workspaces: Sequence[str]
) -> Iterator[str]:
    """Why a rule for delegates or second approvals cannot be met."""
    rules: dict[str, Delegate | SecondApproval] = {
        f"delegates.{name}": delegate for name, delegate in policy.delegates.items()
    }
    rules |= {f"second_approval {number}": rule for number, rule in enumerate(policy.second_approval, 1)}
    if rules and (chat_id or 0) >= 0:
        yield "delegates and second approvals need a group. Set GATEBOT_CHAT_ID to its id."
    if rules and len(set(owners)) < (2 if policy.second_approval else 1):
        yield "GATEBOT_OWNER_IDS names too few owners. A second approval takes two."
    ids = [*owners, *(delegate.id for delegate in policy.delegates.values())]
    for where, rule in rules.items():
        if isinstance(rule, Delegate) and ids.count(rule.id) > 1:
            yield f"{where}: {rule.id} is also an owner, or another delegate."
        for name in rule.workspaces or ():
            if not any(same_name(name, served) for served in workspaces):
                yield f'{where}: there is no workspace "{name}". See `gatebot workspace list`.'
        for name in rule.actions or ():
            if name not in policy.actions:
                yield f'{where}: there is no action "{name}".'
