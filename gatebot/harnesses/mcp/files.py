"""Text files given and returned inline, as an MCP client may share no disk with the server."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from gatebot.client.files import File, not_a_file_name
from gatebot.client.results import Claim
from gatebot.folder import Folder

MAX_RETURNED = 2**21


def as_files(texts: Mapping[str, str]) -> list[File]:
    for name in texts:
        if not name.isprintable():
            raise not_a_file_name(name)
    return [File.of_bytes(name, text.encode(errors="replace")) for name, text in texts.items()]


def texts_of(claim: Claim) -> dict[str, str]:
    """Those of the approved files that are text and fit. No file is cut."""
    texts, room = {}, MAX_RETURNED
    for name in ("manifest.json", *claim.files):
        with suppress(OSError, UnicodeDecodeError):
            texts[name] = Folder(Path(claim.path)).read(name, room).decode()
            room -= len(texts[name].encode())
    return texts
