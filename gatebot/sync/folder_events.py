"""Events from inside packets' folders. Watches are scarce, so only the latest folders get them."""

from collections.abc import Callable
from functools import partial

from gatebot.sync.file_events import FileEvents
from gatebot.workspace.layout import id_problem
from gatebot.workspace.packets import Packets

MAX_FOLDERS = 500


class FolderEvents:
    def __init__(self, events: FileEvents, packets: Packets, on_change: Callable[[str], object]) -> None:
        self._events = events
        self._packets = packets
        self._on_change = on_change
        # The oldest comes first.
        self._followed: dict[str, None] = {}

    def follow(self, packet_id: str) -> None:
        if id_problem(packet_id):
            return
        self._followed.pop(packet_id, None)
        self._followed[packet_id] = None
        self._events.watch(self._path(packet_id), partial(self._on_change, packet_id), is_polled=False)
        if len(self._followed) > MAX_FOLDERS:
            self.forget(next(iter(self._followed)))

    def forget(self, packet_id: str) -> None:
        self._followed.pop(packet_id, None)
        self._events.forget(self._path(packet_id))

    def close(self) -> None:
        for packet_id in list(self._followed):
            self.forget(packet_id)

    def _path(self, packet_id: str) -> str:
        return f"{self._packets.folder.root}/{self._packets.path(packet_id)}"
