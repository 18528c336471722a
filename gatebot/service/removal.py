"""Taking a workspace out of service. Its history stays."""

from dataclasses import replace

from gatebot.core.lifecycle import allows
from gatebot.core.packet import LIVE, Event
from gatebot.service import ledger
from gatebot.service.cards import touch
from gatebot.service.unit import Unit
from gatebot.service.workspaces import Workspace


async def void_and_close(unit: Unit, workspace: Workspace) -> None:
    """Voids its approvals, and closes its open cards."""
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
