"""The approved plans of a workspace, read from their snapshots."""

from gatebot.core.content import Content
from gatebot.core.json_writing import outline
from gatebot.core.packet import Packet
from gatebot.core.plan import Plan
from gatebot.core.secrets import mask, mask_if_sure
from gatebot.service.unit import Service, Unit
from gatebot.store.records import Approval, Revision


async def approved_plans(unit: Unit, workspace: str) -> tuple[Plan, ...]:
    """One for each agent that has one, the latest first."""
    plans = []
    for approval in await unit.tx.approvals.approved_plans(workspace):
        text = _text(unit.service, unit.content(await _revision(unit, approval)))
        plans.append(
            Plan(approval.packet_id, approval.revision, approval.at, text, approval.words, approval.agent)
        )
    return tuple(plans)


async def all_plans(unit: Unit) -> list[tuple[str, Plan]]:
    """Those of every workspace, each with its workspace's id."""
    plans = []
    for workspace in unit.workspaces.served:
        plans += [(workspace.id, plan) for plan in await approved_plans(unit, workspace.id)]
    return plans


async def plan_to_compare_with(unit: Unit, packet: Packet) -> Revision | None:
    """The approved plan that this packet would replace, if it is a plan."""
    if not packet.is_plan:
        return None
    for approval in await unit.tx.approvals.approved_plans(packet.workspace):
        if approval.agent.casefold() == packet.agent.casefold():
            return await _revision(unit, approval)
    return None


async def plan_file_hashes(unit: Unit) -> set[str]:
    """The snapshots that the approved plans need, however old they are."""
    hashes: set[str] = set()
    for workspace in unit.workspaces.served:
        for approval in await unit.tx.approvals.approved_plans(workspace.id):
            hashes.update(file.sha256 for file in (await _revision(unit, approval)).files)
    return hashes


async def _revision(unit: Unit, approval: Approval) -> Revision:
    """What was approved, which may be the owner's own version."""
    key = (*approval.packet_key, approval.revision)
    return await unit.tx.amendments.get(*key, approval.amended_to) or await unit.tx.revisions.require(*key)


def _text(service: Service, content: Content) -> str:
    manifest = content.manifest
    fields = content.own_fields
    if manifest.not_authorized:
        fields["not_authorized"] = list(manifest.not_authorized)
    parts = [manifest.title, manifest.summary, outline(fields) if fields else ""]
    for file in content.files:
        text = service.snapshots.text(file)
        text = text and mask_if_sure(text)
        if text is None:
            cause = "withheld as a secret" if service.snapshots.is_withheld(file) else "not a short text file"
            text = f"({file.path}: {cause})"
        parts.append(text)
    return mask("\n\n".join(part.strip("\r\n") for part in parts if part.strip()))
