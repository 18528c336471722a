"""Tickets and receipts: how an approval is used once, and reported on."""

import json
from typing import NamedTuple

from gatebot.core.lifecycle import Ticket
from gatebot.core.packet import Receipt
from gatebot.core.text import clip
from gatebot.workspace.folder import Folder
from gatebot.workspace.layout import RECEIPTS, TICKETS

MAX_NOTE = 2000


class Holder(NamedTuple):
    """What became of a ticket. `owner_id` is who undid it."""

    ticket: Ticket
    owner_id: int | None = None


class Tickets:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder

    def issue(self, approval: str) -> None:
        self._folder.write(_path(approval, Holder(Ticket.OPEN)), b"")

    def take(self, approval: str, holder: Holder) -> bool:
        """Renaming is atomic, so of any number of rivals exactly one gets True."""
        try:
            self._folder.rename(_path(approval, Holder(Ticket.OPEN)), _path(approval, holder))
        except (FileNotFoundError, NotADirectoryError):
            return False
        return True

    def still_open(self) -> set[str]:
        ending = f".{Ticket.OPEN}"
        return {name.removesuffix(ending) for name in self._folder.names(TICKETS) if name.endswith(ending)}

    def holder(self, approval: str) -> Holder:
        for ticket in (Ticket.OPEN, Ticket.CLAIMED):
            if self._folder.stat(_path(approval, Holder(ticket))):
                return Holder(ticket)
        for name in self._folder.names(TICKETS):
            if name.startswith(f"{approval}."):
                purpose, _, owner_id = name.removeprefix(f"{approval}.").partition("-by-")
                if purpose in tuple(Ticket):
                    return Holder(Ticket(purpose), int(owner_id) if owner_id.isdecimal() else None)
        return Holder(Ticket.GONE)


def _path(approval: str, holder: Holder) -> str:
    return f"{TICKETS}/{approval}.{holder.ticket}" + (f"-by-{holder.owner_id}" if holder.owner_id else "")


class Receipts:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder

    def leave(self, receipt: Receipt) -> None:
        note = json.dumps({"note": clip(receipt.note, MAX_NOTE)})
        self._folder.write(_receipt_path(receipt), note.encode())

    def all(self) -> list[Receipt]:
        """Failures come first, so that a success reported after one has the last word."""
        names = (name.rpartition(".") for name in self._folder.names(RECEIPTS) if name.isascii())
        found = [
            Receipt(approval, end == "failed") for approval, _, end in names if end in ("done", "failed")
        ]
        return [self._with_note(receipt) for receipt in sorted(found, key=lambda receipt: not receipt.failed)]

    def remove(self, receipt: Receipt) -> None:
        self._folder.remove(_receipt_path(receipt))

    def _with_note(self, receipt: Receipt) -> Receipt:
        try:
            note = str(json.loads(self._folder.read(_receipt_path(receipt), 2**16))["note"])
        except (OSError, ValueError, LookupError, TypeError, RecursionError):
            note = ""
        return Receipt(receipt.approval, receipt.failed, clip(note, MAX_NOTE))


def _receipt_path(receipt: Receipt) -> str:
    return f"{RECEIPTS}/{receipt.approval}.{'failed' if receipt.failed else 'done'}"
