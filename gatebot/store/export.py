"""Reading the approvals on a connection of their own, so that the bot never waits for an export."""

import sqlite3
from pathlib import Path
from typing import NamedTuple

from gatebot.core.errors import GateError
from gatebot.core.names import default_name
from gatebot.core.packet import FIRST_WORKSPACE
from gatebot.store.database import read_meta, read_only
from gatebot.store.decision_tables import IS_STANDING_USE, ApprovalTable
from gatebot.store.records import Approval


class ExportRow(NamedTuple):
    approval: Approval
    workspace_name: str
    # The workspace whose caps it counts against now.
    counted_under: str
    # A standing approval gave it unasked.
    is_standing_use: bool


def read_approvals(path: Path, start: float, end: float) -> list[ExportRow]:
    """Oldest first. Those of a removed workspace are among them."""
    names = {FIRST_WORKSPACE: default_name(read_meta(path).workspace)}
    try:
        with read_only(path) as connection:
            query = (
                f"SELECT data, {IS_STANDING_USE} FROM approvals WHERE at >= ? AND at < ? ORDER BY at, rowid"
            )
            rows = connection.execute(query, (start, end)).fetchall()
            names.update(connection.execute("SELECT id, json_extract(data, '$.name') FROM workspaces"))
            successors = dict(
                connection.execute("SELECT workspace, json_extract(data, '$.successor') FROM progress")
            )
    except sqlite3.DatabaseError as error:
        raise GateError(f"Cannot read {path}: {error}.") from None
    found = []
    for data, is_standing_use in rows:
        approval = ApprovalTable.adapter.validate_json(data)
        last = approval.workspace
        while successors.get(last) is not None:
            last = successors[last]
        found.append(ExportRow(approval, names[approval.workspace], last, bool(is_standing_use)))
    return found
