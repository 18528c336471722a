"""A hook's own note of each call that it let through, by which a later event finds the approval."""

import os
from typing import NamedTuple

from gatebot.folder import Folder
from gatebot.workspace.markers import marker_path

_MAX_BYTES = 4096


class Marker(NamedTuple):
    packet_id: str
    approval: str
    # The harness's id for the call.
    call_id: str


class Markers:
    def __init__(self, root: str | os.PathLike[str]) -> None:
        self._folder = Folder(os.path.realpath(root))

    def leave(self, marker: Marker) -> None:
        self._folder.write(marker_path(marker.call_id), "\n".join(marker).encode(), durable=False)

    def find(self, call_id: str) -> Marker | None:
        text = self._folder.read(marker_path(call_id), _MAX_BYTES).decode()
        marker = Marker(*text.split("\n", 2))
        return marker if marker.call_id == call_id else None

    def remove(self, call_id: str) -> None:
        self._folder.unlink(marker_path(call_id))
