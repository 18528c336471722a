"""Looking through a file for secrets, a piece at a time."""

import gzip
import lzma
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from io import BufferedIOBase
from itertools import islice
from pathlib import Path
from typing import IO

from gatebot.core.secrets import holds_secret, is_secret_name

_PIECE = 2**18
# 64 MiB: more than Telegram takes, and a bound on what a small archive can unpack to.
_MAX_PIECES = 256
_MAX_MEMBERS = 5000
_CANNOT_UNPACK = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, OSError, EOFError, RuntimeError, ValueError)


def file_holds_secret(path: Path, own: Sequence[str]) -> bool:
    with path.open("rb") as file:
        start = file.read(2)
        file.seek(0)
        if holds_secret(_pieces(file), own):
            return True
    with suppress(*_CANNOT_UNPACK):
        if start == b"PK":
            return _zip_holds_secret(path, own)
        if start == b"\x1f\x8b":
            with gzip.open(path) as unpacked:
                return holds_secret(_pieces(unpacked), own)
    return False


def _zip_holds_secret(path: Path, own: Sequence[str]) -> bool:
    room = _MAX_PIECES * _PIECE
    with zipfile.ZipFile(path) as archive:
        for member in archive.infolist()[:_MAX_MEMBERS]:
            if is_secret_name(member.filename):
                return True
            if member.file_size <= room:
                room -= member.file_size
                with suppress(*_CANNOT_UNPACK), archive.open(member) as file:
                    if holds_secret(_pieces(file), own):
                        return True
    return False


def _pieces(file: IO[bytes] | BufferedIOBase) -> Iterator[bytes]:
    return islice(iter(partial(file.read, _PIECE), b""), _MAX_PIECES)
