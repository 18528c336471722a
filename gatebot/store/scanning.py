"""Looking through a file, and the archives in it, for secrets."""

import bz2
import gzip
import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from functools import partial
from io import BufferedIOBase, BytesIO
from itertools import islice
from pathlib import Path
from typing import IO

from gatebot.core.secrets import holds_secret
from gatebot.core.secrets.file_names import is_secret_name

_PIECE = 2**18
# More than Telegram takes, and a bound on what a small archive can unpack to.
_MAX_BYTES = 2**26
_MAX_MEMBERS = 5000
_MAX_DEPTH = 6
_BZIP2 = re.compile(rb"BZh[1-9]1AY&SY")
# 7z, RAR, Zstandard and LZ4, which the standard library does not read.
_UNREADABLE = (b"7z\xbc\xaf\x27\x1c", b"Rar!\x1a\x07", b"\x28\xb5\x2f\xfd", b"\x04\x22\x4d\x18")
_CANNOT_UNPACK = (
    *(zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError),
    *(OSError, EOFError, RuntimeError, ValueError, OverflowError, MemoryError),
)

_Member = tuple[str, IO[bytes]]


class _UnsearchableError(Exception):
    pass


def file_holds_secret(path: Path) -> bool:
    """An archive that cannot be searched whole counts as holding one."""
    with path.open("rb") as file:
        return _Search().finds_secret(file, depth=0)


class _Search:
    """One file's search. The archives in it share one budget, however they are nested."""

    def __init__(self) -> None:
        self._bytes_left = _MAX_BYTES
        self._members_left = _MAX_MEMBERS

    def finds_secret(self, file: IO[bytes], depth: int) -> bool:
        pieces = islice(iter(partial(file.read, _PIECE), b""), _MAX_BYTES // _PIECE)
        if holds_secret(pieces):
            return True
        try:
            for name, member in self._members(file):
                if depth == _MAX_DEPTH or is_secret_name(name.replace("\\", "/")):
                    return True
                if self.finds_secret(member, depth + 1):
                    return True
        except (_UnsearchableError, *_CANNOT_UNPACK):
            return True
        return False

    def _members(self, file: IO[bytes]) -> Iterator[_Member]:
        file.seek(0)
        start = file.read(tarfile.BLOCKSIZE)
        file.seek(0)
        if _is_tar(start):
            yield from self._tar_members(file)
        elif start.startswith(b"PK\x03\x04"):
            yield from self._zip_members(file)
        elif start.startswith(b"\x1f\x8b\x08"):
            yield "", self._unpack(gzip.GzipFile(fileobj=file, mode="rb"))
        elif start.startswith(b"\xfd7zXZ\0"):
            with lzma.LZMAFile(file) as packed:
                yield "", self._unpack(packed)
        elif _BZIP2.match(start):
            yield "", self._unpack(bz2.BZ2File(file))
        elif start.startswith(_UNREADABLE):
            raise _UnsearchableError

    def _tar_members(self, file: IO[bytes]) -> Iterator[_Member]:
        # Without `ignore_zeros`, a damaged header would end the list in silence.
        with tarfile.open(fileobj=file, mode="r:", ignore_zeros=True) as archive:
            for entry in archive:
                self._spend(members=1)
                if not entry.isfile():
                    continue
                # The tar's own bytes are counted already, and only a sparse member is larger than those.
                if entry.issparse():
                    self._spend(size=entry.size)
                if member := archive.extractfile(entry):
                    yield entry.name, member
            if archive.offset > _MAX_BYTES:
                raise _UnsearchableError

    def _zip_members(self, file: IO[bytes]) -> Iterator[_Member]:
        with zipfile.ZipFile(file) as archive:
            for entry in archive.infolist():
                self._spend(members=1)
                # zipfile puts no bound on what one read of the other methods unpacks to.
                if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    raise _UnsearchableError
                yield entry.filename, self._unpack(archive.open(entry))

    def _unpack(self, packed: IO[bytes] | BufferedIOBase) -> BytesIO:
        unpacked = BytesIO()
        with packed:
            while piece := packed.read(_PIECE):
                self._spend(size=len(piece))
                unpacked.write(piece)
        unpacked.seek(0)
        return unpacked

    def _spend(self, size: int = 0, members: int = 0) -> None:
        self._bytes_left -= size
        self._members_left -= members
        if self._bytes_left < 0 or self._members_left < 0:
            raise _UnsearchableError


def _is_tar(start: bytes) -> bool:
    try:
        tarfile.TarInfo.frombuf(start, "utf-8", "replace")
    except tarfile.HeaderError:
        return False
    return True
