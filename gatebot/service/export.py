"""The approvals and what became of them, as a CSV file for the chat and the command line alike."""

import csv
import io
import re
from dataclasses import dataclass
from datetime import datetime, tzinfo
from decimal import Decimal
from functools import cache
from pathlib import Path

from gatebot.core.money import amount_text
from gatebot.core.month import Month
from gatebot.core.packet import Event, State
from gatebot.core.secrets import mask
from gatebot.core.text import visible
from gatebot.store.export import read_approvals
from gatebot.store.records import Approval

_COLUMNS = (
    *("when", "workspace", "agent", "title", "who", "amount", "spent", "currency", "outcome"),
    *("packet_id", "approval_id", "who_id", "also_by", "also_by_id", "edited", "note"),
)
# In many countries a spreadsheet starts a new cell at each semicolon, quoted or not.
_FORMULA_START = re.compile(r'(?:^|(?<=;))(?=[ "]*[-=+@\uff0d\uff1d\uff0b\uff20])')
_RELEASES: dict[str, str] = {
    Event.UNDO: "taken back",
    Event.LAPSE: "lapsed",
    Event.CHANGE: "changed by the agent",
    Event.BREAK: "changed by the agent",
    Event.WITHDRAW: "withdrawn",
    Event.RETRY: "replaced by another try",
    Event.SUCCEED: "an earlier try succeeded",
    Event.REVOKE: "no longer allowed",
    Event.VOID: "void",
}
_STATES: dict[State | None, str] = {
    State.APPROVED: "not carried out yet",
    State.CLAIMED: "under way",
    State.UNCONFIRMED: "unconfirmed",
    State.DONE: "done",
    State.FAILED: "failed",
}


@dataclass(frozen=True)
class Export:
    name: str
    data: bytes
    count: int


def build_export(database: Path, month: Month | None, zone: tzinfo, only: str | None = None) -> Export:
    """It blocks, so the bot calls it in a thread. `only` is the id of the one workspace to take."""
    start, end = 0.0, float("inf")
    if month:
        start, end = month.start(zone), month.end(zone)
    approvals = [row for row in read_approvals(database, start, end) if only in (None, row.counted_under)]

    @cache
    def text(written: str) -> str:
        return _FORMULA_START.sub("'", " ".join(visible(mask(written)).split()))

    output = io.StringIO()
    writer = csv.writer(output)
    writer.writerow(_COLUMNS)
    for approval, workspace, _, is_standing_use in approvals:
        writer.writerow(
            (
                f"{datetime.fromtimestamp(approval.at, zone):%Y-%m-%d %H:%M:%S}",
                text(workspace),
                text(approval.agent),
                text(approval.title or approval.packet_id),
                text(f"{approval.by} (standing approval)" if is_standing_use else approval.by),
                _number(approval.amount),
                _number(approval.spent),
                text(approval.currency or ""),
                fate(approval),
                text(approval.packet_id),
                text(approval.id),
                approval.by_id,
                text(approval.also_by),
                approval.also_by_id,
                "yes" if approval.amended_to else "no",
                text(approval.note),
            )
        )
    # Without the byte order mark, Excel misreads accents.
    return Export(f"approvals-{month or 'all'}.csv", output.getvalue().encode("utf-8-sig"), len(approvals))


def _number(amount: Decimal | None) -> str:
    return "" if amount is None else amount_text(amount)


def fate(approval: Approval) -> str:
    """It begins with "released" exactly when the caps no longer count the approval."""
    if approval.released_by:
        return f"released: {_RELEASES.get(approval.released_by, 'void')}"
    if approval.is_plan:
        return "plan approved"
    if approval.event is Event.LET_THROUGH:
        return "let through"
    if approval.event is Event.UNREPORTED:
        return "unconfirmed"
    if approval.event is Event.DROP:
        return "dropped"
    # Format version 1 kept no outcome once a packet had moved on.
    return _STATES.get(approval.state, "not recorded")
