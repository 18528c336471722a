"""Whether a decisions.json is as the bot wrote it."""

import base64
import json
from dataclasses import dataclass
from typing import Any

from gatebot.core.decision import Entry, split_entries
from gatebot.core.errors import GateError
from gatebot.core.signature import is_signed
from gatebot.core.text import quoted

_SCHEME = "ed25519:"
_KEY_BYTES = 32
# Every entry of gatebot's has these. An earlier tool's may have one by chance.
_OWN_FIELDS = {"seq", "fingerprint", "owner_files", "signature"}


@dataclass(frozen=True)
class Verified:
    """`unverified` counts the leading entries from before gatebot. `last` is the last signed one."""

    unverified: int
    signed: int
    last: Entry | None


def is_public_key(text: str) -> bool:
    try:
        return len(base64.b64decode(text.removeprefix(_SCHEME), validate=True)) == _KEY_BYTES
    except ValueError:
        return False


def verify(data: bytes, public_key: str) -> Verified:
    """Raises GateError for the first bad entry. An entry's `seq` is its place in the file."""
    texts = split_entries(data)
    unverified, last = 0, None
    for place, text in enumerate(texts, 1):
        entry = json.loads(text)
        if last is None and not _is_gatebots(entry):
            unverified += 1
        elif fault := _fault(entry, text, place, public_key):
            raise GateError(f"{_name(entry, place)} is bad: {fault}.")
        else:
            last = entry
    return Verified(unverified, len(texts) - unverified, last)


def _is_gatebots(entry: object) -> bool:
    if not isinstance(entry, dict):
        return False
    return str(entry.get("signature")).startswith(_SCHEME) or len(_OWN_FIELDS & entry.keys()) > 1


def _fault(entry: object, text: str, place: int, public_key: str) -> str | None:
    if not isinstance(entry, dict) or not entry.get("signature"):
        return "it has no signature"
    if not is_signed(entry, public_key):
        return "it was changed, or signed with another key"
    try:
        json.loads(text, object_pairs_hook=_refuse_repeats)
    except ValueError:
        return "it gives a field twice, and only the second is signed"
    if entry.get("seq") != place:
        return f"it is numbered {entry.get('seq')}, so an entry was removed, added or moved"
    return None


def _refuse_repeats(fields: list[tuple[str, Any]]) -> None:
    if len(dict(fields)) < len(fields):
        raise ValueError


def _name(entry: object, place: int) -> str:
    if isinstance(entry, dict) and isinstance(entry.get("id"), str):
        return f"Entry {place} ({quoted(entry['id'])})"
    return f"Entry {place}"
