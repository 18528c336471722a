"""Taking in what a packet's folder holds, and what the clock brings: deadlines, and forgetting."""

from contextlib import suppress

from gatebot.core.content import Reading
from gatebot.core.evidence import keeps_duplicates, nested_ids, with_only_new
from gatebot.core.packet import Event, Packet, PacketKey, State
from gatebot.service import ledger
from gatebot.service.calls import send_ahead
from gatebot.service.standing import use_standing_approval
from gatebot.service.unit import Unit
from gatebot.store.leftovers import Batch
from gatebot.store.packet_writer import delete_packet, save_packet
from gatebot.store.records import Watched
from gatebot.workspace.packets import Watch


async def take_in(
    unit: Unit, key: PacketKey, known: Packet | None, reading: Reading, watch: Watch | None
) -> None:
    """`known` is the packet as the record has it."""
    is_new = known is None and reading.present
    if is_new:
        known = Packet(key.id, key.workspace)
    if reading.nested:
        nested = await unit.tx.packets.named(key.workspace, nested_ids(reading))
        reading = with_only_new(reading, [name for name, packet in nested.items() if packet.revision])
    packet = await ledger.settle(unit, known, reading) if known else None
    if is_new and packet and key not in unit.tx.changed:
        await save_packet(unit.tx, packet)
    if reading.present and watch:
        await unit.tx.watches.put(Watched(*key, watch.paths, watch.stamp))
    else:
        await unit.tx.watches.delete(*key)
    is_asked = known and packet and packet.event is Event.ASK and packet.turn != known.turn
    if packet and is_asked and not await use_standing_approval(unit, packet):
        await send_ahead(unit, packet)


async def apply_deadlines(unit: Unit) -> float | None:
    """Returns when the next one is."""
    workspaces = [workspace.id for workspace in unit.workspaces.open]
    for packet in await unit.tx.packets.due(workspaces, unit.now):
        await ledger.settle(unit, packet)
    return await unit.tx.packets.next_due_at(workspaces)


async def release_duplicates(unit: Unit) -> None:
    """Has those read again whose original no longer stands in their way."""
    for workspace in unit.workspaces.open:
        duplicates = await unit.tx.packets.of_workspace(workspace.id, State.DUPLICATE)
        originals = await unit.tx.packets.named(workspace.id, {packet.duplicate_of for packet in duplicates})
        for packet in duplicates:
            if not keeps_duplicates(originals[packet.duplicate_of], unit.now):
                workspace.reread(packet.id)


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
