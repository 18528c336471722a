"""HOME/actions.toml: the actions that the bot may run, and the spending caps."""

import shutil
import tomllib
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, StringConstraints, ValidationError

from gatebot.core.actions import Action
from gatebot.core.caps import Cap
from gatebot.core.errors import GateError, validation_cause
from gatebot.core.money import parse_currency
from gatebot.core.text import decode

# Names under these keys are the owner's own; all other keys match in any letter case.
_NAMED = ("actions", "caps", "params", "env")


class Policy(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    actions: dict[Annotated[str, StringConstraints(pattern=r"^[\w-]{1,60}$")], Action] = {}
    caps: dict[Annotated[str, BeforeValidator(parse_currency)], Cap] = {}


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
    if len(policy.caps) < len(written.get("caps", ())):
        raise GateError(f"{path}: caps: one currency is given twice")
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
