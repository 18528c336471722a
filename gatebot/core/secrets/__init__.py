"""The one masker. Whatever cuts text calls it first, and so does whatever sends or logs text.

Every pattern reads on without going back, or only a bounded way, so a search takes linear time.
"""

import re
from collections.abc import Iterable, Iterator

from gatebot.core.secrets import commands, encodings, keys, named
from gatebot.core.secrets.own import is_secret_variable, keep_secret, own_secrets_in
from gatebot.core.secrets.values import Span, without_syntax

__all__ = [
    "MASK",
    "holds_secret",
    "is_secret_name",
    "is_secret_variable",
    "keep_secret",
    "mask",
    "mask_if_sure",
]

MASK = "[secret]"

_OVERLAP = 8192
_UTF16_STARTS = (b"\xff\xfe", b"\xfe\xff")
_READABLE = rb"[ -~\t\r\n]{8,}+"
_MARKUP = r"<!--[^<>]{0,500}+>|</?[A-Za-z][^<>]{0,500}+>|[*`]"
# The start of a key can be enough to mask, and its rest then follows the markup.
_GOES_ON = rf"{re.escape(MASK)}(?:{_MARKUP})++\w{{4}}"


def mask(text: str) -> str:
    kept = []
    position = 0
    for start, end in sorted(_find(text)):
        if start >= position:
            kept += [text[position:start], MASK]
        position = max(position, end)
    return "".join(kept) + text[position:]


def mask_if_sure(text: str) -> str | None:
    """None if a secret is left that markup divides, as no mask covers that."""
    masked = mask(text)
    if _holds_divided_secret(masked) or re.search(_GOES_ON, masked):
        return None
    return masked


def holds_secret(pieces: Iterable[bytes]) -> bool:
    """Whether a file of any kind or size holds one. `pieces` are its bytes, in order."""
    before = b""
    is_utf16 = False
    for piece in pieces:
        if not before:
            is_utf16 = piece.startswith(_UTF16_STARTS)
        data = before + (piece.replace(b"\0", b"") if is_utf16 else piece)
        text = data.decode(errors="replace")
        if b"\0" in data:
            # Of a picture or a video, only the little that is readable needs the whole search.
            if any(own_secrets_in(text)):
                return True
            text = b"\n".join(re.findall(_READABLE, data)).decode()
        if any(_find(text)) or _holds_divided_secret(text):
            return True
        before = data[-_OVERLAP:]
    return False


def _holds_divided_secret(text: str) -> bool:
    words = re.sub(_MARKUP, "", text)
    return words != text and any(_find(words))


def _find(text: str) -> Iterator[Span]:
    for reading in encodings.readings(text):
        for span in (*own_secrets_in(reading.text), *keys.private_keys(reading.text)):
            yield reading.source_of(span)
        # These are guesses, so a command could be dressed up as one.
        for search in (keys.api_keys, named.values, named.columns, commands.addresses, commands.options):
            for span in search(reading.text):
                yield from without_syntax(text, reading.source_of(span))
