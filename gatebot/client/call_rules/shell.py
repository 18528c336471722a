"""What the rules say of a shell text, once it is worth parsing."""

import os
from collections.abc import Iterator, Sequence

from gatebot.client.call_rules.allow import allows
from gatebot.client.call_rules.changes import WRITERS, changed_by, folders_after, operands
from gatebot.client.call_rules.default_match import asks
from gatebot.client.call_rules.losses import Place, is_precious
from gatebot.client.call_rules.own_files import changes_own_files
from gatebot.client.call_rules.paths import is_inside, path_forms, rule_for
from gatebot.client.call_rules.rules import (
    OWN_FILES,
    Candidates,
    Judgement,
    Rules,
    Verdict,
    allowed,
    asked,
    refused,
    strictest,
)
from gatebot.client.call_rules.script import Run, Script, read_script
from gatebot.client.call_rules.spellings import usual_name
from gatebot.client.call_rules.syntax import Move, Write
from gatebot.client.call_rules.words import Match, match_rule, names_in, program_of

_UNREAD = "it names a rule's program, and cannot be understood"


def judge_shell(rules: Rules, candidates: Candidates, text: str, folder: str) -> Judgement:
    return strictest(list(_Shell(rules, candidates, folder).judge(text)))


class _Shell:
    def __init__(self, rules: Rules, candidates: Candidates, folder: str) -> None:
        self._rules = rules
        self._candidates = candidates
        self._folder = folder
        written = (*candidates.refuse, *candidates.ask, *candidates.always)
        self._programs = {usual_name(program_of(rule.split()[0])) for rule in written}

    def judge(self, text: str) -> Iterator[Judgement]:
        candidates = self._candidates
        names = self._programs | candidates.own_names
        names |= {program for rule in candidates.defaults for program in rule.programs}
        if candidates.path_names:
            names |= WRITERS | {name for name in candidates.path_names if name.startswith(".")}
        script = read_script(text, names)
        for run in script.runs:
            yield from self._refusals(run)
            yield from self._judge_run(run)
        for run in script.asking_for_themselves:
            yield from self._refusals(run)
        for write in script.written:
            yield from self._judge_write(write)
        if candidates.own_names and changes_own_files(script, self._rules.settings, self._folder):
            yield asked(OWN_FILES, "")
        if self._may_hide_a_match(script):
            yield asked(_UNREAD, "")

    def _refusals(self, run: Run) -> Iterator[Judgement]:
        for rule in self._candidates.refuse:
            found = match_rule(rule.split(), run.words)
            if found is Match.YES:
                yield refused(rule, run.command.text)
            elif found is Match.PERHAPS:
                yield asked(f"perhaps [refuse] {rule}", run.command.text)
        yield from (judged for judged in self._judge_changes(run) if judged.verdict is Verdict.REFUSE)

    def _judge_run(self, run: Run) -> Iterator[Judgement]:
        text = run.line.text
        if any(match_rule(rule.split(), run.words) for rule in self._candidates.always):
            yield asked(OWN_FILES, text)
        for rule in self._rules.allow.commands:
            if allows(rule, run.line.given):
                yield asked(OWN_FILES, text) if self._removes_own_files(run) else allowed(rule)
                return
        for rule in self._candidates.ask:
            if match_rule(rule.split(), run.words):
                yield asked(f"[ask] {rule}", text)
        place = self._place(run.command.moves)
        for default in self._candidates.defaults:
            if asks(default, run, place):
                yield asked(f"defaults: {default.pattern}", text)
        yield from self._judge_changes(run)
        if program_of(run.words[0]) in ("cp", "mv") and not {"-n", "--no-clobber"} & set(run.words):
            for target in operands(run.words)[-1:]:
                yield from self._judge_replacing(target, text, place)

    def _judge_changes(self, run: Run) -> Iterator[Judgement]:
        for path in changed_by(run.words):
            for folder in folders_after(run.command.moves, self._folder):
                for judged in self._rules.judge_path(path, folder, path in _removed_by(run)):
                    yield judged._replace(matched=asked("", run.line.text).matched)

    def _judge_write(self, write: Write) -> Iterator[Judgement]:
        for folder in folders_after(write.moves, self._folder):
            yield from self._rules.judge_path(write.path, folder)
        if write.replaces:
            yield from self._judge_replacing(write.path, write.text, self._place(write.moves))

    def _judge_replacing(self, path: str, text: str, place: Place) -> Iterator[Judgement]:
        if (
            self._rules.defaults
            and is_precious(path)
            and place.exists(path)
            and not place.is_disposable(path)
        ):
            yield asked("defaults: it replaces a file of secrets, settings or data", text)

    def _removes_own_files(self, run: Run) -> bool:
        folders = folders_after(run.command.moves, self._folder)
        forms = [form for path in _removed_by(run) for folder in folders for form in path_forms(path, folder)]
        return any(map(self._holds_own_files, forms))

    def _holds_own_files(self, form: str) -> bool:
        return any(is_inside(own, form) or is_inside(form, own) for own in self._rules.own_paths())

    def _place(self, moves: Sequence[Move]) -> Place:
        workspace = os.path.dirname(self._rules.bot_folder)
        return Place(self._folder, folders_after(moves, self._folder), [workspace], self._is_allowed_path)

    def _is_allowed_path(self, path: str) -> bool:
        form = path.lower()
        return bool(rule_for(self._rules.allow.paths, form)) and not self._holds_own_files(form.rstrip("*"))

    def _may_hide_a_match(self, script: Script) -> bool:
        if script.is_too_big and (self._programs or self._candidates.defaults or self._candidates.own_names):
            return True
        for unread in set(script.unread):
            names = names_in(unread)
            if self._programs & names:
                return True
            for rule in self._candidates.defaults:
                if not names.isdisjoint(rule.programs) and rule.is_spelled_out(unread):
                    return True
        return False


def _removed_by(run: Run) -> list[str]:
    program = program_of(run.words[0])
    if program == "mv":
        return operands(run.words)[:-1]
    return operands(run.words) if program == "rm" else []
