"""decisions.json as bytes. Entries are kept serialised, as a long history is slow to serialise anew."""

import os

from gatebot.core.decision import DECISIONS
from gatebot.folder import READABLE, Folder, Stamp, stamp_of
from gatebot.workspace.layout import MAX_RECORD_BYTES

_END = b"\n]\n"
_PIECE = 2**18


class DecisionsText:
    def __init__(self) -> None:
        self._start = bytearray(b"[")

    def __len__(self) -> int:
        return len(self._start)

    def append(self, entry: str) -> None:
        self._start += (b",\n  " if len(self._start) > 1 else b"\n  ") + entry.encode()

    def begins_with(self, other: "DecisionsText") -> bool:
        return self._start.startswith(other._start)

    def is_in(self, folder: Folder, length: int) -> bool:
        """Whether the file holds exactly what this did at that length. Pieces spare memory."""
        try:
            with folder.open(DECISIONS) as file:
                pieces = (self._start[at : min(at + _PIECE, length)] for at in range(0, length, _PIECE))
                return all(file.read(len(piece)) == piece for piece in pieces) and file.read(_PIECE) == _END
        except OSError:
            return False

    def write(self, folder: Folder) -> Stamp:
        """Returns the new file's stamp, or none if something has changed it already."""
        with folder.replacing(DECISIONS, mode=READABLE) as file:
            file.writelines((self._start, _END))
            file.flush()
            written = stamp_of(os.fstat(file.fileno()))
        stamp = folder.hint(DECISIONS)
        # The rename itself moves the change time.
        return stamp if stamp[:3] == written[:3] else ()


def read_decisions(folder: Folder) -> bytes:
    try:
        return folder.read(DECISIONS, MAX_RECORD_BYTES)
    except FileNotFoundError:
        return b""
