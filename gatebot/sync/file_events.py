"""Tells a loop when a folder has changed. An event is only a hint to look now; stamps are the truth."""

import asyncio
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from inotify_simple import INotify, flags

from gatebot.folder import TEMPORARY, Stamp, stamp_of
from gatebot.runtime.worker import Worker

# How often the stamps are compared, where events arrive and where they do not.
_SELDOM = 1.0
_OFTEN = 0.1
_CHANGES = flags.CREATE | flags.MOVED_TO | flags.MOVED_FROM | flags.DELETE | flags.CLOSE_WRITE | flags.ATTRIB
_PLAIN_FOLDER = flags.ONLYDIR | flags.DONT_FOLLOW


@dataclass
class _Watched:
    on_change: Callable[[], object]
    is_polled: bool
    on_entry: Callable[[str], bool] | None
    stamp: Stamp = ()
    descriptor: int | None = None
    had_event: bool = False


class FileEvents(Worker):
    job = "watch the folders"

    def __init__(self) -> None:
        super().__init__()
        self._watched: dict[str, _Watched] = {}
        self._polled: dict[str, _Watched] = {}
        self._by_descriptor: dict[int, _Watched] = {}
        self._inotify: INotify | None = None
        # Only Linux has inotify, and it may have run out.
        with suppress(OSError, AttributeError):
            self._inotify = INotify(nonblocking=True)
            asyncio.get_running_loop().add_reader(self._inotify.fileno(), self._read_events)
        self._interval = _SELDOM if self._inotify else _OFTEN

    @property
    def are_arriving(self) -> bool:
        return self._interval == _SELDOM

    def close(self) -> None:
        if self._inotify:
            asyncio.get_running_loop().remove_reader(self._inotify.fileno())
            self._inotify.close()

    def watch(
        self,
        path: Path | str,
        on_change: Callable[[], object],
        *,
        is_polled: bool = True,
        on_entry: Callable[[str], bool] | None = None,
    ) -> None:
        """Watches the entries of one folder, and not what is in its subfolders. It need not exist yet.

        `on_entry` gets the name of the entry that changed, where the system gives it. It returns
        whether that is news, for which `on_change` is then called.
        """
        watched = self._watched.setdefault(str(path), _Watched(on_change, is_polled, on_entry))
        if is_polled:
            self._polled[str(path)] = watched
            watched.stamp = _stamp(str(path))
        self._subscribe(str(path), watched)

    def forget(self, path: Path | str) -> None:
        self._polled.pop(str(path), None)
        if watched := self._watched.pop(str(path), None):
            self._unsubscribe(watched)

    async def step(self) -> float:
        self._read_events()
        for path, watched in list(self._polled.items()):
            stamp = _stamp(path)
            if stamp != watched.stamp:
                if stamp[:1] != watched.stamp[:1]:
                    self._subscribe(path, watched)
                elif self._inotify:
                    # A mount that gives no events, such as a network share, shows itself this way.
                    self._read_events()
                    self._interval = _SELDOM if watched.had_event else _OFTEN
                watched.stamp, watched.had_event = stamp, False
                watched.on_change()
        return self._interval

    def _subscribe(self, path: str, watched: _Watched) -> None:
        if not self._inotify:
            return
        with suppress(OSError):
            descriptor = self._inotify.add_watch(path, _CHANGES | _PLAIN_FOLDER)
            if descriptor != watched.descriptor:
                self._unsubscribe(watched)
            watched.descriptor = descriptor
            self._by_descriptor[descriptor] = watched

    def _unsubscribe(self, watched: _Watched) -> None:
        descriptor, watched.descriptor = watched.descriptor, None
        # A folder that was renamed keeps its descriptor, which may now be another path's.
        if self._inotify and descriptor is not None and self._by_descriptor.get(descriptor) is watched:
            del self._by_descriptor[descriptor]
            with suppress(OSError):
                self._inotify.rm_watch(descriptor)

    def _read_events(self) -> None:
        if not self._inotify:
            return
        for descriptor, name in {(event.wd, event.name) for event in self._inotify.read(timeout=0)}:
            if watched := self._by_descriptor.get(descriptor):
                watched.had_event = True
                if name.startswith(TEMPORARY):
                    # Its rename follows, and has an event of its own.
                    continue
                if not watched.on_entry or not name or watched.on_entry(name):
                    watched.on_change()


def _stamp(path: str) -> Stamp:
    try:
        return stamp_of(os.lstat(path))
    except OSError:
        return ()
