"""What the rules say of one call. A shell text is parsed only if it may match one."""

from collections.abc import Sequence
from fnmatch import fnmatchcase

from gatebot.client.call_rules.defaults import PATH_PARTS, defaults_for
from gatebot.client.call_rules.paths import is_inside, may_name, path_forms
from gatebot.client.call_rules.rules import (
    OWN_FILES,
    Candidates,
    Judgement,
    Rules,
    RuleSet,
    Verdict,
    allowed,
    asked,
    refused,
    strictest,
)
from gatebot.client.call_rules.words import (
    MAX_TEXT,
    may_gain_words,
    may_occur,
    names_in,
    program_of,
    unquoted,
)

# The agent must not take its own gate down.
_ALWAYS_ASKED = ("gatebot hook install", "gatebot hook uninstall")


class CallRules(Rules):
    def judge(self, tool: str, command: str | None, paths: Sequence[str], folder: str) -> Judgement:
        """`command` is a shell's text, and `paths` are the files that the tool writes."""
        if rule := _tool_rule(self.refuse, tool):
            return refused(rule, tool)
        if rule := _tool_rule(self.allow, tool):
            rest = self._replace(ask=RuleSet(), defaults=False)._judge_parts(command, paths, folder)
            return strictest([allowed(rule)._replace(is_allowed=True), *rest])
        found = self._judge_parts(command, paths, folder)
        if rule := _tool_rule(self.ask, tool):
            found.append(asked(f"[ask] {rule}", "" if command else tool))
        return strictest(found)

    def judge_command(self, text: str, folder: str) -> Judgement:
        candidates = self._candidates(text, folder)
        if not any(candidates):
            return Judgement(Verdict.PASS)
        from gatebot.client.call_rules.shell import judge_shell

        return judge_shell(self, candidates, text, folder)

    def _judge_parts(self, command: str | None, paths: Sequence[str], folder: str) -> list[Judgement]:
        found = [self.judge_command(command, folder)] if command else []
        for path in paths:
            found += self.judge_path(path, folder)
            if any(is_inside(form, own) for form in path_forms(path, folder) for own in self.own_paths()):
                found.append(asked(OWN_FILES, path))
        return found

    def _candidates(self, text: str, folder: str) -> Candidates:
        names = names_in(text)
        is_open = may_gain_words(text, names)
        defaults = defaults_for(names) if self.defaults else []
        if len(text) <= MAX_TEXT:
            defaults = [
                rule for rule in defaults if (is_open and rule.may_be_said(text)) or rule.is_spelled_out(text)
            ]
        return Candidates(
            [rule for rule in self.refuse.commands if may_occur(rule.split(), text, names)],
            [rule for rule in self.ask.commands if may_occur(rule.split(), text, names)],
            [rule for rule in _ALWAYS_ASKED if names.issuperset(rule.split())],
            defaults,
            names & {program_of(path) for path in (*self.settings, self.bot_folder)},
            names if self._may_change_a_path(text, names, folder) else set(),
        )

    def _may_change_a_path(self, text: str, names: set[str], folder: str) -> bool:
        rules = [*self.refuse.paths, *self.ask.paths]
        if rules and not names.isdisjoint(("rm", "mv")):
            return True
        plain = f"{folder} {unquoted(text)}".lower()
        if self.defaults and any(part in plain for part in PATH_PARTS):
            return True
        return any(may_name(rule, plain) for rule in rules)


def _tool_rule(rules: RuleSet, tool: str) -> str | None:
    return next((rule for rule in rules.tools if fnmatchcase(tool.lower(), rule.lower())), None)
