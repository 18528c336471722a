"""Matching a path against the `paths` of a rule."""

import os
import re
from collections.abc import Sequence
from fnmatch import fnmatchcase


def path_forms(path: str, folder: str) -> set[str]:
    """As written and with links followed, in one letter case, as some file systems have only one."""
    full = os.path.join(folder, os.path.expanduser(path.replace("\0", "")))
    return {os.path.normpath(full).lower(), os.path.realpath(full).lower()}


def is_inside(path: str, folder: str) -> bool:
    return f"{path}/".startswith(f"{folder.rstrip('/')}/")


def rule_for(rules: Sequence[str], form: str, with_contents: bool = False) -> str | None:
    """`with_contents` is for a folder that goes with all that is in it."""
    for rule in rules:
        # A rule that is not a full path matches in any folder.
        patterns = {f"*/{os.path.normpath(rule).lower()}"}
        if rule.startswith(("/", "~")):
            patterns = path_forms(rule, "/")
        for pattern in patterns:
            if fnmatchcase(f"{form}/", f"{pattern}/*") or (with_contents and is_inside(pattern, form)):
                return rule
    return None


def may_name(rule: str, text: str) -> bool:
    """Whether the rule's last plain part stands in the text."""
    parts = re.findall(r"[^/*?~]+", rule.partition("[")[0].lower())
    return not parts or parts[-1] in text
