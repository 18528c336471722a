"""The names of workspaces. An owner types them, as in `trader/budget`, so they match in any letter case."""

import re
from collections.abc import Sequence

MAX_NAME = 40


def default_name(path: str) -> str:
    """The folder's own name, less what could not be typed before a "/" or a ":"."""
    name = re.sub(r"[^\w.-]+", "-", path.rpartition("/")[2])
    return name.strip("-.")[:MAX_NAME].strip("-.") or "workspace"


def is_name(text: str) -> bool:
    return default_name(text) == text


def same_name(one: str, other: str) -> bool:
    return one.casefold() == other.casefold()


def is_among(names: Sequence[str], name: str) -> bool:
    return any(same_name(one.strip(), name.strip()) for one in names)


def applies_to(names: Sequence[str] | None, name: str) -> bool:
    """For a rule's list of names. A rule with no list is about all of them."""
    return names is None or is_among(names, name)
