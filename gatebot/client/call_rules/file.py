"""Reading calls.toml. A hook does this before every tool call, so it is checked without pydantic."""

import os
import re
import tomllib
from collections.abc import Iterable, Sequence
from typing import Any

from gatebot.client.call_rules.judge import CallRules
from gatebot.client.call_rules.rules import RuleSet
from gatebot.core.errors import GateError

RULES_FILE = "calls.toml"
MAX_BYTES = 64 * 1024
# tomllib's time and memory grow with the square of the parts in a dotted key. No rule needs over two.
_LONG_KEY = r"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){32}"""
_TABLES = ("ask", "allow", "refuse")
_DEFAULT = os.path.join(os.path.dirname(__file__), "default.toml")


def default_rules() -> str:
    return _read(_DEFAULT)


def load_rules(workspace: str | os.PathLike[str], own_files: Sequence[str] = ()) -> CallRules:
    """Without the file, the default rules apply, so that deleting it does not open the gate."""
    path = os.path.join(workspace, RULES_FILE)
    try:
        tables: dict[str, Any] = {"defaults": True}
        if os.path.lexists(path):
            tables = _by_name(tomllib.loads(_read(path)), ("defaults", *_TABLES))
        if not tables:
            # A save that failed must not open the gate.
            raise ValueError(
                "it is empty. Delete it for the default rules, or write defaults = false for none"
            )
        ask, allow, refuse = (_rule_set(name, tables.get(name, {})) for name in _TABLES)
        defaults = tables.get("defaults")
        if not isinstance(defaults, bool | None):
            raise ValueError("defaults: give true or false, with no quotes")
    except UnicodeDecodeError:
        raise GateError(f"{path}: save it as UTF-8.") from None
    except RecursionError:
        raise GateError(f"{path}: it is nested too deeply.") from None
    except ValueError as error:
        raise GateError(f"{path}: {error}.") from None
    return CallRules(ask, allow, refuse, defaults, [path, *own_files], os.path.join(workspace, ".gatebot"))


def _read(path: str) -> str:
    # Opening a pipe would outlast the hook's time.
    if not os.path.isfile(path) or os.path.getsize(path) > MAX_BYTES:
        raise ValueError(f"it must be a plain file of at most {MAX_BYTES // 1024} KiB")
    with open(path, encoding="utf-8-sig") as file:
        text = file.read()
    if text.count(".") >= 32 and re.search(_LONG_KEY, text):
        raise ValueError("a name has more than 32 parts joined by dots")
    return text


def _by_name(table: dict[str, Any], names: Iterable[str], prefix: str = "") -> dict[str, Any]:
    found = {}
    for key, value in table.items():
        if key.lower() not in names:
            raise ValueError(f"{prefix}{key}: no such key. The keys are {', '.join(names)}")
        if key.lower() in found:
            raise ValueError(f"{prefix}{key}: it is given twice")
        found[key.lower()] = value
    return found


def _rule_set(name: str, table: object) -> RuleSet:
    if not isinstance(table, dict):
        raise ValueError(f"{name}: give a table, as in [{name}]")
    if "defaults" in map(str.lower, table):
        raise ValueError(f"{name}.defaults: move that line to the top, above every [table]")
    lists = _by_name(table, RuleSet._fields, f"{name}.")
    for key, rules in lists.items():
        if not isinstance(rules, list) or not all(isinstance(rule, str) and rule.strip() for rule in rules):
            raise ValueError(f'{name}.{key}: give a list of texts, such as ["a", "b"]')
    for rule in lists.get("commands", ()):
        if set(rule) & set("|&;<>'\"`$"):
            raise ValueError(
                f"{name}.commands: {rule!r} must be a program and plain words, with no shell syntax"
            )
        if "*" in rule and name != "allow":
            raise ValueError(
                f"{name}.commands: {rule!r} needs no *, as a rule matches whatever else is given"
            )
    return RuleSet(**{key: [rule.strip() for rule in rules] for key, rules in lists.items()})
