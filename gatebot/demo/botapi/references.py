"""The few character references that Telegram's HTML knows."""

import re

REFERENCE = re.compile(r"&(?:#[xX](?P<hex>[0-9a-fA-F]*)|#(?P<decimal>[0-9]*)|(?P<name>[A-Za-z]*));?")
NAMED = {"lt": "<", "gt": ">", "amp": "&", "quot": '"'}
LONGEST_NUMERIC = 9


def decode_references(text: str) -> str:
    return REFERENCE.sub(_decode, text)


def _decode(match: re.Match[str]) -> str:
    if match["name"] is not None:
        return NAMED.get(match["name"], match[0])
    if len(match[0].rstrip(";")) > LONGEST_NUMERIC:
        return match[0]
    code = int(match["hex"], 16) if match["hex"] else int(match["decimal"] or 0)
    return chr(code) if 0 < code < 0x10FFFF else match[0]
