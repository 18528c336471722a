"""JSON, indented and with its escapes read. Repeated keys and the digits of numbers stay as written."""

import json
import re

from gatebot.telegram.previews.document import Document, fixed_width

_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*+"|\{\s*+\}|\[\s*+\]|[{}\[\],:]|[^\s{}\[\],:"]++')
_DEEPEST_INDENT = 8


def render(text: str) -> Document:
    if _is_json(text):
        return fixed_width(_indented(text))
    lines = [line for line in text.split("\n") if line.strip()]
    if all(map(_is_json, lines)):
        return fixed_width("\n".join(map(_indented, lines)))
    return fixed_width(text)


def _is_json(text: str) -> bool:
    try:
        json.loads(text, parse_int=str)
    except (ValueError, RecursionError):
        return False
    return True


def _indented(text: str) -> str:
    pieces = []
    depth = 0
    for token in _TOKEN.findall(text):
        if token in ("{", "["):
            depth += 1
            pieces += [token, _new_line(depth)]
        elif token in ("}", "]"):
            depth -= 1
            pieces += [_new_line(depth), token]
        elif token == ",":
            pieces += [token, _new_line(depth)]
        elif token == ":":
            pieces.append(": ")
        elif token.startswith('"') and "\\" in token:
            pieces.append(json.dumps(json.loads(token), ensure_ascii=False))
        else:
            pieces.append(token)
    return "".join(pieces)


def _new_line(depth: int) -> str:
    return "\n" + "  " * min(depth, _DEEPEST_INDENT)
