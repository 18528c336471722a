"""Adding a signed entry to a workspace's decisions."""

import secrets
from dataclasses import replace

from gatebot.core.decision import Entry, entry_id, entry_text
from gatebot.core.lifecycle import Decision
from gatebot.core.signature import sign
from gatebot.core.times import utc_text
from gatebot.service.unit import Unit
from gatebot.service.workspaces import Workspace
from gatebot.store.records import EntryRow
from gatebot.workspace.layout import WorkspaceError


def new_entry_id(subject: str, decision: Decision, now: float) -> str:
    return entry_id(subject, decision, now, secrets.token_hex(4))


async def append_entry(unit: Unit, workspace: Workspace, name: str, fields: Entry, about: EntryRow) -> None:
    """`about` gives the row's other fields."""
    if not workspace.is_open and not workspace.is_removed:
        raise WorkspaceError(f"the workspace {workspace.name} cannot be used just now; /status says why")
    position = (await unit.tx.progress.of(workspace.id)).position + 1
    heading = {"id": name, "seq": position, "at_utc": utc_text(unit.now), "workspace": workspace.name}
    text = entry_text(sign(heading | fields, unit.service.key))
    await store_entry(unit, replace(about, workspace=workspace.id, position=position, text=text, at=unit.now))


async def store_entry(unit: Unit, logged: EntryRow) -> None:
    await unit.tx.entries.put(logged)
    await unit.tx.progress.note(logged.workspace, position=logged.position)
    unit.tx.changed_workspaces.add(logged.workspace)
    unit.tx.appended_to.add(logged.workspace)
