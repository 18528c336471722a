"""Finds the packets that may have changed. Stamps are the truth; the folder's own time is only a hint."""

from collections.abc import Collection, Iterable
from itertools import chain

from gatebot.folder import Stamp
from gatebot.workspace.layout import PACKETS, require_packets
from gatebot.workspace.packets import Packets, Watch

ROUND = 1.0
_RELIST = 30
_SOON = 5
# Each round checks this many live packets, so that a thousand take five rounds.
_LIVE_A_ROUND = 200
# It also checks a fiftieth of all packets or 25 of them, if that is more.
_SHARE = 50
_FEWEST = 25


class _Ring:
    """Goes round a changing collection, a few at a time."""

    def __init__(self) -> None:
        self._left: list[str] = []

    def take(self, ids: Collection[str], count: int) -> list[str]:
        if len(ids) <= count:
            return list(ids)
        self._left = self._left or list(ids)
        taken = self._left[-count:]
        del self._left[-count:]
        return taken


class Scanner:
    def __init__(self, packets: Packets) -> None:
        self.live: set[str] = set()
        self._packets = packets
        self._watches: dict[str, Watch] = {}
        # Most packets have the same few file names.
        self._paths: dict[tuple[str, ...], tuple[str, ...]] = {}
        self._inodes: dict[str, int] = {}
        self._hint: Stamp | None = None
        self._relist_at = 0.0
        self._round_at = 0.0
        self._is_told = False
        self._live_ring, self._full_ring = _Ring(), _Ring()

    def watch(self, packet_id: str, watch: Watch | None) -> None:
        if watch:
            paths = self._paths.setdefault(watch.paths, watch.paths)
            self._watches[packet_id] = Watch(paths, watch.stamp)
        else:
            self._watches.pop(packet_id, None)

    @property
    def checks_all_live_in_a_round(self) -> bool:
        return len(self.live) <= _LIVE_A_ROUND

    def note_told(self) -> None:
        """An event has named what changed in packets/, so it need not be listed just now."""
        self._is_told = True

    def relist(self) -> None:
        self._relist_at = 0

    def is_unchanged(self, packet_id: str) -> bool:
        watch = self._watches.get(packet_id)
        return watch is not None and self._packets.stamp(packet_id, watch.paths) == watch.stamp

    def changed(self, now: float) -> set[str]:
        found = self._relisted(now)
        if now >= self._round_at:
            self._round_at = now // ROUND * ROUND + ROUND
            share = max(_FEWEST, len(self._watches) // _SHARE)
            found |= self.stale(
                [*self._live_ring.take(self.live, _LIVE_A_ROUND), *self._full_ring.take(self._watches, share)]
            )
        return found

    def _relisted(self, now: float) -> set[str]:
        hint = self._packets.folder.hint(PACKETS)
        if hint == self._hint and now < self._relist_at:
            return set()
        if self._is_told and now < self._relist_at:
            self._hint, self._is_told, self._relist_at = hint, False, min(self._relist_at, now + _SOON)
            return set()
        require_packets(self._packets.folder)
        inodes, self._is_told = self._packets.ids(), False
        # A change in the same clock tick leaves the hint as it is, so each change is looked at twice.
        self._relist_at = now + (_RELIST if hint == self._hint else ROUND)
        # No sets of every id: with a long history, they would add megabytes to the bot for good.
        moved = [name for name, inode in inodes.items() if inode != self._inodes.get(name)]
        # One that an event told of has a watch before any listing has had it.
        moved += (name for name in chain(self._inodes, self._watches) if name not in inodes)
        self._hint, self._inodes = hint, inodes
        return self.stale(moved) | {name for name in moved if name not in self._watches}

    def stale(self, ids: Iterable[str]) -> set[str]:
        return {name for name in ids if name in self._watches and not self.is_unchanged(name)}
