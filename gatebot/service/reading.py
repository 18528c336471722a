"""Reading a packet as the bot must: with the actions on offer in mind."""

import asyncio
from dataclasses import replace

from gatebot.core.actions import shown_command
from gatebot.core.content import Reading
from gatebot.core.errors import PacketError
from gatebot.core.evidence import is_answered
from gatebot.core.fields import MANIFEST
from gatebot.core.packet import Packet, State
from gatebot.core.unstated_money import under_caps
from gatebot.service.unit import Unit
from gatebot.service.workspaces import Workspace
from gatebot.store.policy import Policy
from gatebot.store.snapshots import Snapshots
from gatebot.workspace.layout import require_packets
from gatebot.workspace.packets import Packets, Survey

# Past this, hashing again would keep the owner waiting, and unchanged stamps are taken as proof.
_REHASH_BYTES = 8 * 2**20
_UNDECIDED = (State.WAITING, State.APPROVED, State.IDLE, State.INVALID)


def with_command(policy: Policy, workspace: Workspace, packet: Packet, reading: Reading) -> Reading:
    """The reading with its action's command, or with the reason why the bot cannot take it."""
    is_past = reading.content is not None and reading.content.fingerprint == packet.fingerprint
    # An action that the owner has since removed does not break the packets that once used it.
    if is_past and (packet.before_invalid or packet.state) not in _UNDECIDED:
        return reading
    return _checked(policy, workspace, packet, reading)


async def read_for_approval(unit: Unit, packet: Packet) -> Reading | None:
    """The folder at this moment, or None if it is large and has been touched, so that intake must read it."""
    workspace = unit.workspace_of(packet)
    require_packets(workspace.folder)
    survey, reading = await asyncio.to_thread(_read_if_small, workspace.packets, packet)
    if reading is None:
        watched = await unit.tx.watches.get(*packet.key)
        if not watched or watched.stamp != survey.watch.stamp:
            workspace.reread(packet.id)
            return None
        content = None if packet.unsent else await unit.latest_content(packet)
        reading = Reading(status=packet.status, content=content)
    return _checked(unit.service.policy, workspace, packet, reading)


def _read_if_small(packets: Packets, packet: Packet) -> tuple[Survey, Reading | None]:
    survey = packets.survey(packet.id)
    if survey.error or sum(survey.sizes.values()) <= _REHASH_BYTES:
        return survey, packets.read(packet, survey)
    return survey, None


def keep_snapshot(snapshots: Snapshots, workspace: Workspace, packet_id: str, reading: Reading) -> None:
    if reading.content:
        snapshots.keep(reading.content, lambda file, target: workspace.packets.copy(packet_id, file, target))


def _checked(policy: Policy, workspace: Workspace, packet: Packet, reading: Reading) -> Reading:
    limits = policy.amount_limits(workspace.name)
    if limits and not is_answered(packet, reading):
        reading = under_caps(packet.id, reading, limits)
    return _with_command(policy, workspace, packet.id, reading)


def _with_command(policy: Policy, workspace: Workspace, packet_id: str, reading: Reading) -> Reading:
    if not reading.content or not reading.content.manifest.action:
        return reading
    actions = policy.actions_for(workspace.name, workspace.is_first)
    try:
        return replace(reading, command=shown_command(actions, reading.content.manifest))
    except PacketError as error:
        cause = f"{workspace.packets.path(packet_id, MANIFEST)}: {error}"
        return Reading(status=reading.status, error=cause, refused=reading.content.fingerprint)
