"""The changes that an install makes, so that each can be printed, or only printed."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

HARNESSES = ("hermes", "claude", "codex")
_DONE = {"write": "Wrote", "create": "Created", "update": "Updated", "keep": "Kept", "remove": "Removed"}


@dataclass(frozen=True)
class Step:
    """`verb` is in the imperative. `take` is None when there is nothing to change."""

    verb: str
    subject: str
    take: Callable[[], None] | None = None


def take_steps(steps: Iterable[Step], dry_run: bool) -> None:
    for step in steps:
        if step.take and not dry_run:
            step.take()
        print(f"Would {step.verb} {step.subject}" if dry_run else f"{_DONE[step.verb]} {step.subject}")
