"""A check on calls.toml. One from before `defaults` has only its own rules, which never improve."""

from collections.abc import Iterator
from pathlib import Path

from gatebot.client.call_rules import RULES_FILE, load_rules
from gatebot.ops.doctor.finding import Finding, warn


def check_rules(workspace: Path) -> Iterator[Finding]:
    if load_rules(workspace).defaults is None:
        yield warn(
            "Rules",
            f"{workspace / RULES_FILE} lacks the default rules, so only its own apply. "
            "Put `defaults = true` on its first line and delete the rules that you did not write, "
            "or put `defaults = false` to keep it as it is.",
        )
