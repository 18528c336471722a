"""Taking over the approvals that format version 1 kept in the workspace. Each step can be repeated."""

from dataclasses import replace

from gatebot.core.packet import Event, State
from gatebot.service import ledger
from gatebot.service.asking import summary_start
from gatebot.service.recovery import lose_track
from gatebot.service.report import take_report
from gatebot.service.unit import Unit
from gatebot.service.workspaces import Workspace
from gatebot.store.packet_writer import save_packet
from gatebot.workspace import version_1
from gatebot.workspace.state import raise_version


async def take_over_tickets(unit: Unit, workspace: Workspace) -> None:
    if not (await unit.tx.progress.of(workspace.id)).has_tickets:
        return
    folder = workspace.folder
    raise_version(folder)
    for packet in await unit.tx.packets.of_workspace(workspace.id, State.APPROVED):
        if packet.action:
            continue
        version_1.take_ticket(folder, packet.approval)
        event = version_1.ticket_event(folder, packet.approval)
        if event is Event.CLAIM:
            await unit.tx.approvals.spend(packet.approval, "ticket")
            await ledger.apply(unit, packet, event)
        elif event:
            await lose_track(unit, packet)
    for approval in version_1.claimed_approvals(folder):
        if known := await unit.tx.approvals.get(approval):
            await save_packet(
                unit.tx, replace(await unit.tx.packets.require(*known.packet_key), uses_claims=True)
            )
    for packet in await unit.tx.packets.of_workspace(workspace.id, State.SHELVED):
        revision = await unit.latest_revision(packet)
        await unit.tx.revisions.put(replace(revision, summary=summary_start(unit.content(revision))))
    # Every folder is read once more, since version 1 noted less of it.
    await unit.tx.watches.clear()
    for report in version_1.receipts(folder):
        await take_report(unit, workspace, report)
    await unit.tx.progress.note(workspace.id, has_tickets=False)
