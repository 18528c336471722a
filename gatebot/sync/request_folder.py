"""Finds the requests that wait, and clears away whatever else is among them."""

import os
import time
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice

from gatebot.folder import TEMPORARY, Folder
from gatebot.workspace.layout import REQUESTS, require_packets
from gatebot.workspace.requests import REPORT, REQUEST, TAKEN, parse_name

# Past this many, the oldest requests are dropped. A command whose request has gone asks again.
MAX_REQUESTS = 100
# A command gives up on an unseen request sooner than this, so an older one has nobody waiting for it.
REQUEST_LIFE = 10
_LEFTOVER_LIFE = 300
MAX_LISTED = 20_000


@dataclass
class Waiting:
    """Names, each list in the order in which it is to be served."""

    reports: list[str] = field(default_factory=list)
    taken: list[str] = field(default_factory=list)
    requests: list[str] = field(default_factory=list)
    junk: list[str] = field(default_factory=list)
    listed: int = 0


def list_waiting(folder: Folder, in_hand: set[str], limit: int) -> Waiting:
    """Looks at up to `limit` entries. `in_hand` names the requests that are being served."""
    _make_folder(folder)
    waiting, now = Waiting(), time.time()
    requests: list[tuple[float, str]] = []
    with folder.scan(REQUESTS) as entries:
        for entry in islice(entries, limit):
            waiting.listed += 1
            name, ending = parse_name(entry.name) or ("", "")
            if name in in_hand:
                continue
            if not entry.is_file(follow_symlinks=False) or not (name or entry.name.startswith(TEMPORARY)):
                waiting.junk.append(entry.name)
            elif ending == REPORT:
                waiting.reports.append(name)
            elif ending == TAKEN:
                waiting.taken.append(name)
            elif (age := _age(entry, now)) > (REQUEST_LIFE if ending == REQUEST else _LEFTOVER_LIFE):
                waiting.junk.append(entry.name)
            elif ending == REQUEST:
                requests.append((age, name))
    waiting.reports.sort()
    requests.sort()
    waiting.requests = [name for _, name in requests[:MAX_REQUESTS]]
    waiting.junk += [f"{name}.{REQUEST}" for _, name in requests[MAX_REQUESTS:]]
    return waiting


def remove_junk(folder: Folder, names: list[str]) -> None:
    for name in names:
        with suppress(OSError, RecursionError):
            folder.remove(f"{REQUESTS}/{name}")


def _make_folder(folder: Folder) -> None:
    require_packets(folder)
    try:
        folder.make(REQUESTS)
    except NotADirectoryError:
        folder.unlink(REQUESTS)
        folder.make(REQUESTS)


def _age(entry: os.DirEntry[str], now: float) -> float:
    try:
        return abs(now - entry.stat(follow_symlinks=False).st_mtime)
    except OSError:
        return float("inf")
