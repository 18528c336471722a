"""The standing plan, read from its snapshot."""

from gatebot.core.briefing import Plan
from gatebot.core.content import Content
from gatebot.core.jsontext import outline
from gatebot.core.manifest import own_fields
from gatebot.daemon.gate import Gate
from gatebot.store.database import Transaction
from gatebot.store.records import Revision


async def plan_revision(tx: Transaction) -> Revision | None:
    approval = await tx.approvals.standing_plan()
    return await tx.revisions.get(approval.packet_id, approval.revision) if approval else None


async def standing_plan(gate: Gate, tx: Transaction) -> Plan | None:
    if not (approval := await tx.approvals.standing_plan()):
        return None
    revision = await tx.revisions.require(approval.packet_id, approval.revision)
    text = _text(gate, revision.content(gate.zone))
    return Plan(approval.packet_id, approval.revision, approval.at, text, approval.words)


def _text(gate: Gate, content: Content) -> str:
    manifest = content.manifest
    fields = own_fields(content.fields)
    if manifest.not_authorized:
        fields["not_authorized"] = list(manifest.not_authorized)
    texts = ((file, gate.snapshots.text(file)) for file in content.files)
    files = (f"({file.path}: not a short text file)" if text is None else text for file, text in texts)
    parts = (manifest.title, manifest.summary, outline(fields) if fields else "", *files)
    return "\n\n".join(part.strip("\r\n") for part in parts if part.strip())
