"""A manifest's field names: how they may be spelled, and which the fingerprint leaves out."""

import re
from typing import Any

from gatebot.core.errors import PacketError
from gatebot.core.json_writing import outline
from gatebot.core.text import one_line

MANIFEST = "manifest.json"
# Those that have a meaning to gatebot, in the order in which `gatebot submit` writes them.
FIELDS = (
    *("title", "summary", "status", "topic", "agent", "files", "options", "amount", "currency"),
    *("not_authorized", "expires_utc", "valid_for", "urgent", "action", "params", "expects"),
)
_SPELLINGS = {name.replace("_", ""): name for name in (*FIELDS, "packet_id", "id")} | {
    "attachments": "files",
    "expiresat": "expires_utc",
    "deadline": "expires_utc",
    "notauthorised": "not_authorized",
}
# Asking again needs a new fingerprint, and the owner should see that it is a repeat.
ASKED_AGAIN = "asked_again"
_IDS = ("packet_id", "id")
# For each version of the fingerprint: the names of time stamps, and what their values look like.
_STAMPS = {
    1: (r"(last|date)?(created|updated|modified)(at|on|time|date)?(utc)?", r".*(\d{4}|\d[-/.:]\d).*"),
    2: (
        r"(last|date)?(created|updated|modified|generated|submitted)(at|on|time|date|timestamp)?(utc)?"
        # "requested_date" may be the day that is asked for.
        r"|requested(at|on|atutc|utc)|generation(time|date|timestamp)",
        r"\d{10,13}(\.\d+)?|20\d{6}(T[\d+Z-]+)?|.*(\d[-/.]\d\d?[-/.]\d|\d:\d\d).*"
        r"|(?i:.*\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\b.*\b20\d\d)",
    ),
}


def _letters(name: str) -> str:
    return "".join(name.lower().split()).replace("_", "").replace("-", "")


def standard_name(name: str) -> str:
    return _SPELLINGS.get(_letters(name), name.lower())


def by_standard_name(fields: dict[str, Any]) -> dict[str, Any]:
    """The fields that are not null, each under its one lower-case name."""
    spelled: dict[str, str] = {}
    for name, value in fields.items():
        if value is not None and fields[first := spelled.setdefault(standard_name(name), name)] != value:
            raise PacketError(f"{one_line(name, 60)}: given twice, also as {one_line(first, 60)}; keep one")
    return {standard: fields[name] for standard, name in spelled.items()}


def covered(fields: dict[str, Any], packet_id: str, version: int) -> dict[str, Any]:
    """What an approval covers: all but the status, the packet's own id, and time stamps."""
    kept = {}
    for name, value in fields.items():
        is_own_id = standard_name(name) in _IDS and (version == 1 or outline(value) == packet_id)
        is_aside = is_own_id or standard_name(name) == "status" or _is_stamp(name, value, version)
        if value is not None and not is_aside:
            kept[name] = value
    return kept


def stated_id(fields: dict[str, Any]) -> str:
    named = by_standard_name(fields)
    return next((named[name] for name in _IDS if isinstance(named.get(name), str)), "")


def _is_stamp(name: str, value: Any, version: int) -> bool:
    names, values = _STAMPS[version]
    if not re.fullmatch(names, _letters(name)):
        return False
    # "updated": "doubled the budget" is news for the owner, not a time stamp.
    text = outline(value)
    return len(text) <= 40 and bool(re.fullmatch(values, text))


def status_of(fields: dict[str, Any]) -> str:
    return one_line(outline(by_standard_name(fields).get("status", "")), 200)


def with_status(fields: dict[str, Any], status: str) -> dict[str, Any]:
    names = [name for name in fields if standard_name(name) == "status"] or ["status"]
    return fields | dict.fromkeys(names, status)
