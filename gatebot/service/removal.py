"""Taking a workspace out of service. Its history stays, and what held it back passes to its successor."""

import json
from contextlib import suppress
from dataclasses import replace

from gatebot.core.errors import GateError
from gatebot.core.lifecycle import allows
from gatebot.core.names import same_name
from gatebot.core.packet import LIVE, Event, Person, State
from gatebot.service import ledger
from gatebot.service.caps import counted_under
from gatebot.service.cards import touch
from gatebot.service.recovery import doubt_approvals, doubt_instructions
from gatebot.service.unit import Unit
from gatebot.service.workspaces import Workspace
from gatebot.store.packet_writer import save_packet
from gatebot.workspace.state import read_state


async def still_has_its_folder(unit: Unit, workspace: Workspace) -> bool:
    """Another workspace may have taken the folder, or another folder its place."""
    with suppress(GateError):
        if published := read_state(workspace.folder):
            return published.workspace == workspace.id
    return (await unit.tx.progress.of(workspace.id)).met_at is not None


async def void_and_close(unit: Unit, workspace: Workspace) -> None:
    """Voids its approvals, and closes its open cards."""
    if (await unit.tx.progress.of(workspace.id)).is_from_backup:
        # It could not be opened since a restore, so they may have been spent.
        await doubt_approvals(unit, workspace)
    for packet in await unit.tx.packets.of_workspace(workspace.id, *LIVE):
        if allows(packet, Event.WITHDRAW):
            await ledger.apply(unit, packet, Event.WITHDRAW)
        card = await unit.tx.cards.current(packet.key)
        if card:
            await touch(unit.tx, replace(card, queued=False))
    unit.tx.changed_workspaces.add(workspace.id)


async def finish_removal(unit: Unit, workspace: Workspace) -> None:
    """Nothing more is written in its folder, so its cards no longer wait for that."""
    progress = await unit.tx.progress.of(workspace.id)
    await unit.tx.progress.note(workspace.id, is_closed=True, published=progress.position)
    for other in unit.workspaces.served:
        # Another may have taken its folder or its name before this.
        came_from = (await unit.tx.progress.of(other.id)).came_from
        if workspace.id in came_from or same_name(workspace.name, other.name):
            await take_over_from_removed(unit, other)


async def take_over_from_removed(unit: Unit, new: Workspace) -> None:
    if new.is_removed:
        # It is only being read after a restore. As a successor it could close a circle.
        return
    tx = unit.tx
    came_from = (await tx.progress.of(new.id)).came_from
    for old in unit.workspaces.values():
        is_same_folder = old.id in came_from
        if not old.is_removed or not (is_same_folder or same_name(old.name, new.name)):
            continue
        last = await counted_under(unit, old)
        if last.is_removed:
            await tx.progress.note(last.id, successor=new.id)
        elif last is not new:
            if not is_same_folder or old.id in (await tx.progress.of(last.id)).came_from:
                continue
            # Its amounts went with its name, and the rest goes with its folder.
            last = new
        for earlier in {old, last} - {new}:
            await _take_over_pause(unit, earlier, new, is_same_folder=earlier.id in came_from)
            if is_same_folder:
                await doubt_instructions(unit, earlier, new)
                await tx.instructions.move_rules(earlier.id, new.id)
                await _take_over_refusals(unit, earlier, new)
                tx.changed_workspaces.add(new.id)


async def _take_over_refusals(unit: Unit, old: Workspace, new: Workspace) -> None:
    for packet in await unit.tx.packets.of_workspace(old.id, State.SHELVED):
        if not await unit.tx.packets.get(new.id, packet.id):
            await unit.tx.revisions.put(replace(await unit.latest_revision(packet), workspace=new.id))
            await save_packet(unit.tx, replace(packet, workspace=new.id))


async def _take_over_pause(unit: Unit, old: Workspace, new: Workspace, *, is_same_folder: bool) -> None:
    """One that is not among the folder's entries: the folder was away, or its file is an older one."""
    tx = unit.tx
    progress = await tx.progress.of(old.id)
    if progress.paused_at is None:
        return
    by = progress.pause_to_log
    if not by and is_same_folder and (logged := await tx.entries.pause_missing_from(old.id, new.id)):
        by = Person(**json.loads(logged.text)["by"])
    if by:
        await tx.progress.note(new.id, paused_at=progress.paused_at, pause_to_log=by)
        await tx.progress.note(old.id, paused_at=None, pause_to_log=None)
