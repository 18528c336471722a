"""What format version 1 kept in a workspace: a ticket for each approval, and a receipt for each report."""

import json
from contextlib import suppress

from gatebot.core.packet import Event, Outcome, Report
from gatebot.folder import Folder
from gatebot.workspace.layout import PRIVATE

_TICKETS = f"{PRIVATE}/tickets"
_RECEIPTS = f"{PRIVATE}/receipts"


def take_ticket(folder: Folder, approval: str) -> None:
    """An older `gatebot claim` renames the same file, so only one of the two gets it."""
    with suppress(FileNotFoundError, NotADirectoryError):
        if folder.stat(f"{_TICKETS}/{approval}.open"):
            folder.rename(f"{_TICKETS}/{approval}.open", f"{_TICKETS}/{approval}.upgraded")


def ticket_event(folder: Folder, approval: str) -> Event | None:
    """What the ticket says happened to the approval, or None if it is unspent."""
    if any(folder.stat(f"{_TICKETS}/{approval}.{ending}") for ending in ("claimed", "reported")):
        return Event.CLAIM
    if any(folder.stat(f"{_TICKETS}/{approval}.{ending}") for ending in ("open", "upgraded")):
        return None
    return Event.LOSE_TRACK


def claimed_approvals(folder: Folder) -> list[str]:
    return [
        name.removesuffix(".claimed")
        for name in folder.names(_TICKETS)
        if name.isascii() and name.endswith(".claimed")
    ]


def receipts(folder: Folder) -> list[Report]:
    """Failures come first, so that a success reported after one has the last word."""
    names = folder.names(_RECEIPTS)
    reports = []
    for outcome in (Outcome.FAILED, Outcome.DONE):
        for name in names:
            if name.isascii() and name.endswith(f".{outcome}"):
                reports.append(Report(name.removesuffix(f".{outcome}"), outcome, _note(folder, name)))
    return reports


def remove_tickets(folder: Folder) -> None:
    for path in (_TICKETS, _RECEIPTS):
        with suppress(OSError):
            folder.remove(path)


def _note(folder: Folder, name: str) -> str:
    with suppress(OSError, ValueError, LookupError, TypeError, RecursionError):
        return str(json.loads(folder.read(f"{_RECEIPTS}/{name}", 2**16))["note"])
    return ""
