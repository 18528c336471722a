"""What the rules say of one call."""

import os
from collections.abc import Iterable, Sequence
from enum import IntEnum
from fnmatch import fnmatchcase
from typing import NamedTuple

from gatebot.client.call_rules.words import Match, match_rule, may_occur, names_in, program_of

# The agent must not take its own gate down.
_ALWAYS_ASKED = ("gatebot hook install", "gatebot hook uninstall")


class Verdict(IntEnum):
    PASS = 0
    ASK = 1
    REFUSE = 2


class Judgement(NamedTuple):
    """`matched` is the part of the call that a rule matched. `is_allowed` means that [allow] covers it."""

    verdict: Verdict
    reason: str = ""
    matched: str = ""
    is_allowed: bool = False


class RuleSet(NamedTuple):
    commands: Sequence[str] = ()
    tools: Sequence[str] = ()
    paths: Sequence[str] = ()


_PASS, _ASK = Judgement(Verdict.PASS), Judgement(Verdict.ASK)


class CallRules(NamedTuple):
    """`settings` are the files that set the gate up, and `bot_folder` is the workspace's .gatebot."""

    ask: RuleSet
    refuse: RuleSet
    settings: Sequence[str]
    bot_folder: str

    def judge(self, tool: str, command: str | None, paths: Sequence[str], folder: str) -> Judgement:
        """`command` is a shell's text, and `paths` are the files that the tool writes."""
        written = [form for path in paths for form in path_forms(path, folder)]
        if rule := _matching(self.refuse, tool, written, folder):
            return _refused(rule)
        judged = self.judge_command(command, folder) if command else _PASS
        if _matching(self.ask, tool, written, folder) or any(map(self._is_own, written)):
            return max(judged, _ASK)
        return judged

    def judge_command(self, text: str, folder: str) -> Judgement:
        names = names_in(text)
        refuse = [rule for rule in self.refuse.commands if may_occur(rule.split(), text, names)]
        ask = [rule for rule in self.ask.commands if may_occur(rule.split(), text, names)]
        ask += [rule for rule in _ALWAYS_ASKED if names.issuperset(rule.split())]
        own_names = names & {program_of(path) for path in (*self.settings, self.bot_folder)}
        if not (refuse or ask or own_names):
            return _PASS
        from gatebot.client.call_rules.own_files import changes_own_files
        from gatebot.client.call_rules.script import read_script

        script = read_script(text, own_names | {program_of(rule.split()[0]) for rule in (*refuse, *ask)})
        judged = _PASS if script.is_understood else _ASK
        for rule in refuse:
            found = _best(rule, (*script.commands, *script.asking_for_themselves))
            if found is Match.YES:
                return _refused(rule)
            if found is Match.PERHAPS:
                judged = _ASK
        if any(_best(rule, script.commands) for rule in ask):
            return _ASK
        return _ASK if own_names and changes_own_files(script, self.settings, folder) else judged

    def _is_own(self, path: str) -> bool:
        return any(
            _is_inside(path, form)
            for own in (*self.settings, self.bot_folder)
            for form in path_forms(own, "/")
        )


def path_forms(path: str, folder: str) -> set[str]:
    """As written and with links followed, in one letter case, as some file systems have only one."""
    full = os.path.join(folder, os.path.expanduser(path))
    return {os.path.normpath(full).lower(), os.path.realpath(full).lower()}


def _is_inside(path: str, folder: str) -> bool:
    return f"{path}/".startswith(f"{folder}/")


def _best(rule: str, commands: Iterable[Sequence[str]]) -> Match:
    words = rule.split()
    return max((match_rule(words, command) for command in commands), default=Match.NO)


def _matching(rules: RuleSet, tool: str, written: Sequence[str], folder: str) -> str | None:
    for rule in rules.tools:
        if fnmatchcase(tool.lower(), rule.lower()):
            return rule
    for rule in rules.paths if written else ():
        # A rule that is not a full path matches in any folder.
        patterns = (
            path_forms(rule, folder)
            if rule.startswith(("/", "~"))
            else {f"*/{os.path.normpath(rule).lower()}"}
        )
        if any(fnmatchcase(f"{path}/", f"{pattern}/*") for path in written for pattern in patterns):
            return rule
    return None


def _refused(rule: str) -> Judgement:
    return Judgement(Verdict.REFUSE, f"the owner's rules refuse “{rule}”.")
