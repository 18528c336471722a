"""The ways in which a text can be read: as it is, without its escapes, and with its base64 decoded."""

import binascii
import html
import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from functools import partial

from gatebot.core.secrets.values import Span, compiled

# Those of JSON, an address and HTML; then a terminal's colours, and characters of no width.
_ESCAPE = (
    r"\\/|\\u00[2-7][\da-fA-F]|%[2-7][\da-fA-F]|&#?\w{2,8};"
    r"|\x1b\[[\d;:]{0,64}+[mK]|[\xad\u200b-\u200f\u2060\ufeff]"
)
_SHORTEST_BASE64 = 16
# Perhaps wrapped, as in an email.
_BASE64 = r"(?:[\w+/-]{60,}+\r?\n)++[\w+/-]*+|[\w+/-]{16,}+"
_READABLE = r"[ -~\t\r\n]{12,}+"


class Reading:
    """`source_of` gives the part of the original text that spells a part of this one."""

    def __init__(self, text: str, source_of: Callable[[Span], Span]) -> None:
        self.text = text
        self.source_of = source_of


def readings(text: str) -> Iterator[Reading]:
    yield Reading(text, lambda span: span)
    if not text.isascii() or any(mark in text for mark in "\\%&\x1b"):
        unescaped = _rewritten(text, _ESCAPE, _unescaped)
        if unescaped.text != text:
            yield unescaped
    if len(text) >= _SHORTEST_BASE64:
        for run in compiled(_BASE64).finditer(text):
            yield from _decoded(run)


def _rewritten(text: str, pattern: str, rewrite: Callable[[str], str]) -> Reading:
    parts = []
    # The places, in the new text and in the old, from which the two run side by side again.
    new, old = [0], [0]
    for found in compiled(pattern).finditer(text):
        plain = text[old[-1] : found.start()] + rewrite(found[0])
        parts.append(plain)
        new.append(new[-1] + len(plain))
        old.append(found.end())

    def source(position: int) -> int:
        index = bisect_right(new, position) - 1
        return old[index] + position - new[index]

    return Reading("".join(parts) + text[old[-1] :], lambda span: (source(span[0]), source(span[1])))


def _unescaped(escape: str) -> str:
    if escape == "\\/":
        return "/"
    if escape[0] in "\\%":
        return chr(int(escape[-2:], 16))
    if escape[0] == "&":
        return html.unescape(escape)
    return ""


def _decoded(run: re.Match[str]) -> Iterator[Reading]:
    """A path or a name may be joined to its start, so each of the four alignments is tried."""
    letters = _rewritten(run[0], r"\r?\n", lambda _: "")
    standard = letters.text.replace("-", "+").replace("_", "/")

    def source_of(skipped: int, offset: int, span: Span) -> Span:
        start = skipped + (offset + span[0]) * 4 // 3
        end = min(skipped + ((offset + span[1]) * 4 + 2) // 3, len(standard))
        start, end = letters.source_of((start, end))
        return run.start() + start, run.start() + end

    for skipped in range(4):
        aligned = standard[skipped:]
        data = binascii.a2b_base64(aligned + "A" * (-len(aligned) % 4))
        for words in compiled(_READABLE).finditer(data.decode("latin-1")):
            yield Reading(words[0], partial(source_of, skipped, words.start()))
