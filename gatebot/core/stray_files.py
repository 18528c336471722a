"""What editors, systems and sync tools leave in a folder. It is no part of a packet unless it is listed."""

import re

_STRAY = re.compile(
    r".*~|#.*#|~\$.*|4913|icon\r"
    r"|(eh)?thumbs\.db|desktop\.ini|__macosx|__pycache__|@eadir|\$recycle\.bin|.*[:\uf03a]zone\.identifier"
    r"|.*\.(bak|orig|rej|swp|swo|tmp|save|kate-swp|crswap|crdownload|part)"
    r"|.*\.sync-conflict-\d.*|.*conflicted copy.*",
    re.IGNORECASE | re.DOTALL,
)


def is_stray(name: str, version: int) -> bool:
    """`version` is the fingerprint's."""
    return name.startswith(".") or (version > 1 and bool(_STRAY.fullmatch(name)))
