"""Dropping what the record holds of packets that were never asked, and of removed workspaces."""

from contextlib import suppress

from gatebot.service.unit import Unit
from gatebot.store.leftovers import Batch
from gatebot.store.packet_writer import delete_packet


async def forget_blank_packets(unit: Unit, batch: Batch, before: float) -> None:
    """One whose folder is there, or cannot be looked for, stays."""
    for key in await unit.tx.leftovers.blank_packets(batch, before):
        workspace = unit.workspaces[key.workspace]
        with suppress(OSError):
            if workspace.is_removed or (workspace.is_open and not workspace.packets.exists(key.id)):
                await delete_packet(unit.tx, key)


async def forget_removed_subjects(unit: Unit) -> None:
    """A subject about one workspace ends in its id. The others mark what was told, however long ago."""
    removed = tuple(f" {workspace.id}" for workspace in unit.workspaces.values() if workspace.is_removed)
    told_at = {subject: at for subject, at in unit.tx.meta.told_at.items() if not subject.endswith(removed)}
    await unit.tx.remember(told_at=told_at)
