"""Pausing and resuming. While a workspace is paused, nothing in it is claimed, run or approved unasked."""

from collections.abc import Sequence
from dataclasses import dataclass

from gatebot.core.decision import plain_fields
from gatebot.core.lifecycle import Decision
from gatebot.core.packet import Answer, Packet, Person, State
from gatebot.core.rights import Act
from gatebot.service.cards import follow
from gatebot.service.decide import require
from gatebot.service.ledger import append_entry, new_entry_id
from gatebot.service.unit import Unit
from gatebot.service.workspaces import Workspace

_ASKED = "pause"


@dataclass(frozen=True)
class WorkInHand:
    """What a pause cannot stop, and the approvals that it holds."""

    under_way: list[Packet]
    unspent: list[Packet]


async def pause(unit: Unit, by: Person, only: Workspace | None = None) -> None:
    """It needs only the record, so it works for a workspace that is missing or broken too."""
    await require(unit, by, Act.PAUSE)
    await unit.tx.note_told(_ASKED, unit.now)
    if only is None:
        await unit.tx.remember(all_paused_by=by)
    for workspace in [only] if only else unit.workspaces.served:
        await _set_paused(unit, workspace, by, unit.now)


def last_pause_asked(unit: Unit) -> float:
    """When an owner last asked for a pause, even of what was already paused."""
    return unit.tx.meta.told_at.get(_ASKED, 0)


async def resume(unit: Unit, by: Person, workspaces: Sequence[Workspace]) -> None:
    await require(unit, by, Act.MANAGE)
    for workspace in workspaces:
        await _set_paused(unit, workspace, by, None)
    await unit.tx.remember(all_paused_by=None)


async def paused_workspaces(unit: Unit) -> dict[Workspace, float]:
    """Each with the time that it was paused."""
    times = {
        workspace: (await unit.tx.progress.of(workspace.id)).paused_at for workspace in unit.workspaces.served
    }
    return {workspace: at for workspace, at in times.items() if at is not None}


async def work_in_hand(unit: Unit, workspaces: Sequence[Workspace]) -> WorkInHand:
    found = WorkInHand([], [])
    for workspace in workspaces:
        found.under_way.extend(await unit.tx.packets.of_workspace(workspace.id, State.CLAIMED))
        approved = await unit.tx.packets.of_workspace(workspace.id, State.APPROVED)
        found.unspent.extend(packet for packet in approved if packet.is_work)
    return found


async def catch_up_with_pause(unit: Unit, workspace: Workspace, is_new: bool) -> None:
    """As a workspace opens: a pause of all covers a new one, and one made meanwhile gets its entry."""
    if is_new and (by := unit.tx.meta.all_paused_by):
        await _set_paused(unit, workspace, by, unit.now)
    await _log(unit, workspace)


async def _set_paused(unit: Unit, workspace: Workspace, by: Person, paused_at: float | None) -> None:
    if await unit.is_paused(workspace.id) == (paused_at is not None):
        return
    await unit.tx.progress.note(workspace.id, paused_at=paused_at, pause_to_log=by)
    if workspace.is_open:
        await _log(unit, workspace)
    for packet in (await work_in_hand(unit, [workspace])).unspent:
        await follow(unit.tx, packet)


async def _log(unit: Unit, workspace: Workspace) -> None:
    progress = await unit.tx.progress.of(workspace.id)
    if progress.pause_to_log:
        decision = Decision.RESUMED if progress.paused_at is None else Decision.PAUSED
        fields = plain_fields(decision, Answer(progress.pause_to_log, unit.now))
        name = new_entry_id(workspace.name, decision, unit.now)
        # Only a resumption gives the agent anything to wake for.
        await append_entry(unit, workspace, name, fields, by_owner=decision is Decision.RESUMED)
        await unit.tx.progress.note(workspace.id, pause_to_log=None)
