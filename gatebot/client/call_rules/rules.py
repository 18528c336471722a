"""The parts of calls.toml, and what they can say of a call."""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

from gatebot.client.call_rules.defaults import PATHS, Default
from gatebot.client.call_rules.paths import path_forms, rule_for

_MAX_MATCHED = 100
OWN_FILES = "the gate's own settings"


class Verdict(IntEnum):
    PASS = 0
    ASK = 1
    REFUSE = 2


class Judgement(NamedTuple):
    """`matched` is the part of the call that `rule` matched. `is_allowed`: [allow] names its tool."""

    verdict: Verdict
    reason: str = ""
    matched: str = ""
    is_allowed: bool = False
    rule: str = ""


class RuleSet(NamedTuple):
    commands: Sequence[str] = ()
    tools: Sequence[str] = ()
    paths: Sequence[str] = ()


class Rules(NamedTuple):
    """`settings` are the files that set the gate up, and `bot_folder` is the workspace's .gatebot.

    `defaults` is None if the file does not say.
    """

    ask: RuleSet
    allow: RuleSet
    refuse: RuleSet
    defaults: bool | None
    settings: Sequence[str]
    bot_folder: str

    def judge_path(self, path: str, folder: str, with_contents: bool = False) -> list[Judgement]:
        found = []
        for form in path_forms(path, folder):
            if rule := rule_for(self.refuse.paths, form, with_contents):
                found.append(refused(rule, path))
            elif rule := rule_for(self.allow.paths, form):
                found.append(allowed(rule))
            elif rule := rule_for(self.ask.paths, form, with_contents):
                found.append(asked(f"[ask] {rule}", path))
            elif self.defaults and (rule := rule_for(PATHS, form, with_contents)):
                found.append(asked(f"defaults: {rule}", path))
        return found

    def own_paths(self) -> list[str]:
        return [form for own in (*self.settings, self.bot_folder) for form in path_forms(own, "/")]


class Candidates(NamedTuple):
    """The rules that a shell text may match, going by its words."""

    refuse: list[str]
    ask: list[str]
    always: list[str]
    defaults: list[Default]
    own_names: set[str]
    path_names: set[str]


def asked(rule: str, matched: str) -> Judgement:
    line = " ".join(matched.replace("\\\n", " ").split())
    if len(line) > _MAX_MATCHED:
        line = f"{line[: _MAX_MATCHED - 1]}…"
    return Judgement(Verdict.ASK, matched=line, rule=rule)


def refused(rule: str, matched: str) -> Judgement:
    judged = asked(f"[refuse] {rule}", matched)
    return judged._replace(verdict=Verdict.REFUSE, reason=f"the owner's rules refuse “{rule}”.")


def allowed(rule: str) -> Judgement:
    return Judgement(Verdict.PASS, rule=f"[allow] {rule}")


def strictest(judgements: Sequence[Judgement]) -> Judgement:
    """The first of them, if several are as strict."""
    return max(judgements, key=lambda judged: judged.verdict, default=Judgement(Verdict.PASS))
