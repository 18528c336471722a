"""Long results in parts, since clients cut a long one, or show only its start."""

import json
import secrets
from typing import Any

from gatebot.core.errors import GateError

# Bytes of JSON. With the words that lead to the next part, a result stays under 10 kB.
PART_BYTES = 8000
_KEPT_RESULTS = 50
_ALWAYS_WHOLE = ("id", "state", "next", "granted")
_FILE = "texts/"


class Parts:
    """The rest of the latest long results."""

    def __init__(self) -> None:
        self._rests: dict[str, list[dict[str, str]]] = {}

    def fit_packet(self, facts: dict[str, Any]) -> dict[str, Any]:
        """Its longest fields are held back whole, so that none can be taken for complete when it is not."""
        fields = {name: value for name, value in facts.items() if name != "texts"}
        fields |= {_FILE + name: text for name, text in facts.get("texts", {}).items()}
        by_size = sorted(fields.keys() - _ALWAYS_WHOLE, key=lambda name: (_size(fields[name]), name))
        held = {}
        while by_size and _size(fields) > PART_BYTES:
            name = by_size.pop()
            value = fields.pop(name)
            held[name] = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        if not held:
            return facts
        first = {name: value for name, value in fields.items() if name in facts}
        if "texts" in facts:
            first["texts"] = {name: text for name, text in facts["texts"].items() if _FILE + name in fields}
        lead = self._keep(_split(dict(reversed(held.items()))))
        return first | lead | {"next": f"{lead['next']} Then: {facts['next']}"}

    def fit_text(self, text: str) -> dict[str, Any]:
        first, *rest = _split({"text": text})
        return first | self._keep(rest) if rest else first

    def get(self, cursor: str) -> dict[str, Any]:
        key, _, number = cursor.partition("-")
        rest = self._rests.get(key, [])
        for index, part in enumerate(rest):
            if number == str(index):
                return {"fields": part} | _lead(key, index + 1, len(rest))
        raise GateError(
            "There is no such part, or it is no longer kept. Repeat the tool that gave it; "
            "after a claim, read the files in its path instead."
        )

    def _keep(self, rest: list[dict[str, str]]) -> dict[str, Any]:
        key = secrets.token_hex(4)
        self._rests[key] = rest
        if len(self._rests) > _KEPT_RESULTS:
            del self._rests[next(iter(self._rests))]
        return _lead(key, 0, len(rest))


def _lead(key: str, index: int, count: int) -> dict[str, Any]:
    if index == count:
        return {"more": None, "next": "That was the last part. Do as the first one says."}
    cursor = f"{key}-{index}"
    step = f'This is part {index + 1} of {count + 1}. Before you act, call `more(cursor="{cursor}")`.'
    return {"more": cursor, "next": step}


def _split(fields: dict[str, str]) -> list[dict[str, str]]:
    parts: list[dict[str, str]] = []
    for name, text in fields.items():
        for piece in _pieces(text):
            if parts and name not in parts[-1] and _size(parts[-1] | {name: piece}) <= PART_BYTES:
                parts[-1][name] = piece
            else:
                parts.append({name: piece})
    return parts


def _pieces(text: str) -> list[str]:
    """Cut at the end of a line where possible, as a line's start says whose words it holds."""
    pieces: list[str] = []
    while True:
        piece = text[:PART_BYTES]
        while _size(piece) > PART_BYTES:
            piece = piece[: len(piece) * 9 // 10]
        if piece == text:
            return [*pieces, piece]
        piece = piece[: piece.rfind("\n") + 1] or piece
        pieces.append(piece)
        text = text[len(piece) :]


def _size(value: object) -> int:
    return len(json.dumps(value, ensure_ascii=False, indent=2).encode(errors="replace"))
