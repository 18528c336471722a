"""A folder of packets, such as `packets/archive/`. It is no packet itself, and none in it is sent."""

import time
from contextlib import suppress
from itertools import islice

from gatebot.core.briefing import NEWS_LIFE
from gatebot.core.errors import PacketError
from gatebot.core.fields import MANIFEST, status_of
from gatebot.core.jsontext import parse_object
from gatebot.core.status import Status, classify
from gatebot.folder import Folder
from gatebot.workspace.layout import MAX_MANIFEST_BYTES, id_problem

_DEPTH = 3
_MAX_FOLDERS = 5000
_MAX_READ = 50


def nested_packets(folder: Folder, path: str) -> list[str]:
    """The folders below this one that have a manifest, as paths from it."""
    found, level, room = [], [""], _MAX_FOLDERS
    for _ in range(_DEPTH):
        below = []
        for parent in level:
            with suppress(OSError), folder.scan(f"{path}/{parent}") as entries:
                names = [entry.name for entry in islice(entries, room) if entry.is_dir(follow_symlinks=False)]
                room -= len(names)
                below += [f"{parent}{name}" for name in names if not id_problem(name)]
        level = []
        for inner in below:
            if folder.hint(f"{path}/{inner}/{MANIFEST}"):
                found.append(inner)
            else:
                level.append(f"{inner}/")
    return found


def asking_lately(folder: Folder, path: str, nested: list[str]) -> tuple[str, ...]:
    """Those of them that were written in the last week, with a status that asks for an answer."""
    recent = []
    for inner in nested:
        stamp = folder.hint(f"{path}/{inner}/{MANIFEST}")
        if stamp and time.time() - stamp[2] / 1e9 < NEWS_LIFE:
            recent.append((stamp[2], inner))
    asking = []
    for _, inner in sorted(recent)[-_MAX_READ:]:
        with suppress(OSError, PacketError):
            fields = parse_object(folder.read(f"{path}/{inner}/{MANIFEST}", MAX_MANIFEST_BYTES))
            if classify(status_of(fields)) is Status.WAITING:
                asking.append(inner)
    return tuple(asking)
