"""A manifest's field names: how they may be spelled, and which the fingerprint leaves out."""

import re
from typing import Any

from gatebot.core.errors import PacketError
from gatebot.core.jsontext import outline
from gatebot.core.text import one_line

MANIFEST = "manifest.json"
# Those that have a meaning to gatebot, in the order in which `gatebot submit` writes them.
FIELDS = (
    *("title", "summary", "status", "topic", "agent", "files", "options", "amount", "currency"),
    *("not_authorized", "expires_utc", "valid_for", "urgent", "action", "params"),
)
_SPELLINGS = {name.replace("_", ""): name for name in (*FIELDS, "packet_id", "id")} | {
    "attachments": "files",
    "expiresat": "expires_utc",
    "deadline": "expires_utc",
    "notauthorised": "not_authorized",
}
_STAMP_NAME = re.compile(r"(last|date)?(created|updated|modified)(at|on|time|date)?(utc)?")
_STAMP = re.compile(r"(?=.*(\d{4}|\d[-/.:]\d)).*")


def _letters(name: str) -> str:
    return re.sub(r"[\s_-]", "", name.lower())


def standard_name(name: str) -> str:
    return _SPELLINGS.get(_letters(name), name.lower())


def by_standard_name(fields: dict[str, Any]) -> dict[str, Any]:
    """The fields that are not null, each under its one lower-case name."""
    spelled: dict[str, str] = {}
    for name, value in fields.items():
        if value is not None and fields[first := spelled.setdefault(standard_name(name), name)] != value:
            raise PacketError(f"{one_line(name, 60)}: given twice, also as {one_line(first, 60)}; keep one")
    return {standard: fields[name] for standard, name in spelled.items()}


def covered(fields: dict[str, Any]) -> dict[str, Any]:
    """What an approval covers: all but the status, ids and time stamps."""
    return {name: value for name, value in fields.items() if value is not None and not _is_aside(name, value)}


def _is_aside(name: str, value: Any) -> bool:
    if not _STAMP_NAME.fullmatch(_letters(name)):
        return standard_name(name) in ("status", "packet_id", "id")
    # "updated": "doubled the budget" is news for the owner, not a time stamp.
    text = outline(value)
    return len(text) <= 40 and bool(_STAMP.fullmatch(text))


def status_of(fields: dict[str, Any]) -> str:
    return one_line(outline(by_standard_name(fields).get("status", "")), 200)


def with_status(fields: dict[str, Any], status: str) -> dict[str, Any]:
    names = [name for name in fields if standard_name(name) == "status"] or ["status"]
    return fields | dict.fromkeys(names, status)
