"""Checks on this user's hooks. A harness runs every call when its hook is off."""

import importlib
from collections.abc import Iterator

from gatebot.ops.doctor.finding import Finding, fail, ok, warn


def check_hook(harness: str) -> Iterator[Finding]:
    installer = importlib.import_module(f"gatebot.harnesses.{harness}.hook_install")
    problems = installer.problems()
    if problems:
        yield from (fail("Hook", f"{harness}: {problem}") for problem in problems)
    elif problems is not None:
        yield ok("Hook", f"{harness}: It is active, and a fault refuses the call.")
        yield from (warn("Hook", f"{harness}: {warning}") for warning in installer.warnings())
