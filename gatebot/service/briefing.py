"""What the agent of a workspace is told."""

from gatebot.core.briefing import Offer, Overview, Scope
from gatebot.core.packet import Packet
from gatebot.service.plan import approved_plans
from gatebot.service.unit import Unit
from gatebot.service.workspaces import Workspace


async def overview(unit: Unit, workspace: Workspace) -> Overview:
    policy = unit.service.policy
    actions = policy.actions_for(workspace.name, workspace.is_first)
    progress = await unit.tx.progress.of(workspace.id)
    return Overview(
        timezone=str(unit.zone),
        plans=await approved_plans(unit, workspace.id),
        actions=tuple(Offer(name, action.description, action.needs) for name, action in actions.items()),
        capped_currencies=tuple(policy.caps_for(workspace.name)),
        restored_at=progress.restored_at,
        paused_at=progress.paused_at,
        instructions=tuple(await unit.tx.instructions.in_force(workspace.id)),
        is_served=not workspace.is_removed,
        path=workspace.folder.location,
    )


async def briefed_packets(unit: Unit, workspace: Workspace, scope: Scope) -> list[Packet]:
    ids = await unit.tx.packets.briefed_ids(workspace.id, unit.service.clock.trusted_time(), scope)
    return list((await unit.tx.packets.named(workspace.id, ids)).values())
