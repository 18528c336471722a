"""Showing other people's text exactly, with nothing hidden in it.

Text is cut only here, and masked first, since a part of a secret is not known for one.
"""

import json
import re
import unicodedata
from itertools import chain

_HIDDEN = (
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u00ad\u030a\u0333\u033f\u034f\u061c\u115f\u1160\u17b4\u17b5\u180e"
    "\u200b-\u200f\u2028-\u202e\u2060-\u206f\u3164\ud800-\udfff\ufe00-\ufe0f\ufeff\uffa0\ufff9-\ufffb"
    "\U0001bca0-\U0001bca3\U0001d173-\U0001d17a\U000e0000-\U000e0fff]"
)
# Invisible characters that spell something: regional flags, a variation selector after a symbol or an
# ideograph, and a joiner or direction mark inside emoji or a script that needs one.
_ORDINARY = (
    "\U0001f3f4\U000e0067\U000e0062[\U000e0061-\U000e007a]{3}\U000e007f"
    "|(?<=[#*0-9\u00a9\u00ae\u2070-\u3299\u203c\u2049\U0001f000-\U0001faff])"
    f"(?<!{_HIDDEN})[\ufe0e\ufe0f]\u200d?"
    "|(?<=[\u3400-\u9fff])[\ufe00-\ufe02\U000e0100-\U000e01ef]"
    "|(?<=[\u0590-\u1fff\u2070-\ud7ff\ufb1d-\ufefc\U0001f000-\U0001faff])"
    f"(?<!{_HIDDEN})[\u200c-\u200f]"
)
# Left for re to compile on first use, which takes longer than all the rest of a command.
_INVISIBLE = f"(?={_HIDDEN}|\U0001f3f4)(?:({_ORDINARY})|{_HIDDEN})"
# Telegram drops a combining ring, which is how macOS spells the letter å.
_RINGED = ".\u030a"
# Colours, and the "erase to the end of the line" that grep and gcc put after each one.
_COLOUR = r"\x1b\[[0-9;:]{0,64}m(?:\x1b\[K)?|\x1b\(B"
# Control sequences, strings such as a window's title, shorter escapes, and the bell.
_TERMINAL = r"\x1b(?:\[[0-?]*+[ -/]*+[@-~]|[\]PX^_][^\x07\x1b\n]*+(?:\x07|\x1b\\)|[ -/]*+[0-~])|\x07"


def _masked(text: str) -> str:
    if not text:
        return text
    # Imported here, since most runs of an agent's command cut no text.
    from gatebot.core.secrets import mask

    return mask(text)


def without_terminal_codes(output: str) -> str:
    """A program's output as plain lines. What a terminal would write over gets a line of its own."""
    lines = re.sub(_TERMINAL, "", output).split("\n")
    return "\n".join("\n".join(filter(None, line.split("\r"))) for line in lines)


def without_colour(text: str) -> str:
    """Drops a terminal's colour codes. Codes that move the cursor or erase text stay, to be shown."""
    return re.sub(_COLOUR, "", text)


def visible(text: str) -> str:
    """The text with each hidden character spelled out as its code point."""
    if text.isascii() and text.replace("\n", "").isprintable():
        return text
    text = re.sub(_RINGED, lambda found: unicodedata.normalize("NFC", found[0]), text.replace("\r\n", "\n"))
    return re.sub(_INVISIBLE, lambda found: found[1] or f"‹U+{ord(found[0]):04X}›", text)


def width(text: str) -> int:
    """Length in UTF-16 units, the stricter way in which Telegram may count."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def _head(text: str, limit: int) -> str:
    """The longest start of the text that is at most `limit` wide."""
    return text[:limit].encode("utf-16-le", "surrogatepass")[: limit * 2].decode("utf-16-le", "ignore")


def clip(text: str, limit: int) -> str:
    return _clip(_masked(text), limit)


def _clip(masked: str, limit: int) -> str:
    text = visible(masked[: limit * 2 + 2])
    return text if width(text) <= limit else _head(text, limit - 1).rstrip() + "…"


def tail(text: str, limit: int) -> str:
    text = visible(_masked(text).strip())
    return text if len(text) <= limit else f"…{text[-limit:]}"


def one_line(text: str, limit: int) -> str:
    text = _masked(text).strip()
    start = text[: limit * 8]
    return _clip(" ".join(visible(start).split()) + "…" * (start != text), limit)


def chunks(text: str, limit: int) -> list[str]:
    return chunks_of_masked(_masked(text), limit)


def chunks_of_masked(text: str, limit: int) -> list[str]:
    """The whole text in pieces at most `limit` wide, cut at a line or a word where there is one."""
    pieces = []
    while (piece := _head(text, limit)) != text:
        cuts = (piece.rfind(gap, limit // 2) + 1 for gap in "\n ")
        # A joiner or a selector stays with the character before it.
        whole = (cut for cut in range(len(piece), limit // 4, -1) if not re.match(_HIDDEN, text[cut]))
        cut = next(chain(filter(None, cuts), whole), len(piece))
        pieces.append(text[:cut])
        text = text[cut:]
    return [*pieces, text]


def decode(data: bytes) -> str:
    """A file's text. Raises UnicodeError, with the line and the fix, unless it is UTF-8."""
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise UnicodeError(f"line {line} is not UTF-8 text; save the file as UTF-8") from None
    if "\0" in text:
        raise UnicodeError("it holds zero bytes, so it is not UTF-8 text; save the file as UTF-8")
    return text


def as_text(data: bytes) -> str | None:
    try:
        return decode(data)
    except UnicodeError:
        return None


def as_readable(data: bytes) -> str | None:
    """Text to look at, with U+FFFD for each byte that is not UTF-8. None if the data is no text."""
    is_utf16 = data.startswith((b"\xff\xfe", b"\xfe\xff"))
    text = data.decode("utf-16" if is_utf16 else "utf-8-sig", errors="replace")
    if "\0" in text or text.startswith("%PDF") or text.count("\ufffd") > len(text) / 5:
        return None
    return text


def slug(text: str, limit: int) -> str:
    """The part of the text that is safe in a file name."""
    return re.sub(r"[^A-Za-z0-9._]+", "-", _masked(text)).strip("-.")[:limit]


def quoted(text: str, limit: int = 80) -> str:
    """Quoted and on one line, so that it can never start a line of its own as the owner's words do."""
    line = " ".join(visible(text).split())
    # This is for the agent, which needs the owner's answer as it was given. Only a cut calls for a mask.
    return json.dumps(line if width(line) <= limit else one_line(text, limit), ensure_ascii=False)


def prefixed(text: str, prefix: str) -> str:
    return "\n".join(prefix + line for line in visible(text).split("\n"))
