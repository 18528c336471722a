"""Spending an approval: a run's claim, or the start of an action. Both pass the same checks."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from gatebot.core.evidence import from_folder
from gatebot.core.packet import Event, Packet, PacketKey, State
from gatebot.service import ledger
from gatebot.service.lookup import current
from gatebot.service.pause import last_pause_asked
from gatebot.service.reading import read_for_approval
from gatebot.service.team import is_still_allowed
from gatebot.service.unit import Unit
from gatebot.store.records import Approval

# A command waits this long for the end of the undo window, and no longer.
LONGEST_WAIT = 30
# For this long, a caller whose reply was lost can get its grant again.
REPEAT_WINDOW = 120


@dataclass(frozen=True)
class NotYet:
    """`until` is the earliest end of the undo window. With `needs_telegram`, only a poll is missing."""

    until: float
    needs_telegram: bool = False


@dataclass(frozen=True)
class Granted:
    packet: Packet


@dataclass(frozen=True)
class Refused:
    packet: Packet


async def obstacle(unit: Unit, packet: Packet, accepts_edits: bool) -> NotYet | Refused | None:
    """What the record holds against spending this packet's approval now."""
    workspace = unit.workspace_of(packet)
    if packet.state is not State.APPROVED or not workspace.is_open or workspace.is_removed:
        return Refused(packet)
    if packet.hold or await unit.is_paused(packet.workspace):
        return Refused(replace(packet, state=State.PAUSED))
    if packet.amendment and not accepts_edits:
        return Refused(replace(packet, state=State.AMENDED))
    if not await is_still_allowed(unit, packet):
        return Refused(replace(packet, state=State.CHANGED))
    approval = await unit.tx.approvals.require(packet.approval)
    if approval.claimed_by:
        return Refused(replace(packet, state=State.UNCONFIRMED))
    # A plan's text never lapses, but the right to claim it does.
    if unit.now >= (await unit.latest_content(packet)).manifest.claimable_until(approval.at):
        return Refused(replace(packet, state=State.EXPIRED))
    return await _wait_for_undo(unit, packet)


async def spend(
    unit: Unit,
    key: PacketKey,
    approval: str,
    claimant: str,
    accepts_edits: bool,
    take: Callable[[], bool] = lambda: True,
) -> Granted | NotYet | Refused | None:
    """`take` is called just before the commit. If it says that the claimant has gone, this gives None."""
    packet = await current(unit, key)
    if found := await obstacle(unit, packet, accepts_edits):
        return found
    reading = await read_for_approval(unit, packet)
    if reading is None or packet.approval != approval:
        return NotYet(unit.now)
    # This also binds an action to the command that the card showed.
    if from_folder(packet, reading):
        unit.workspace_of(packet).reread(packet.id)
        return Refused(replace(packet, state=State.CHANGED))
    if not take():
        return None
    if not await unit.tx.approvals.spend(approval, claimant):
        return Refused(replace(packet, state=State.UNCONFIRMED))
    return Granted(await ledger.apply(unit, packet, Event.CLAIM))


async def may_repeat(unit: Unit, packet: Packet, spent: Approval, accepts_edits: bool) -> bool:
    """Whether the claimant that spent this approval may be given its grant again, as a claim of `packet`."""
    if spent.packet_key != packet.key or spent.id != packet.approval or packet.action:
        return False
    if packet.state is not State.CLAIMED or packet.claimed_at is None or spent.outcome:
        return False
    if packet.hold or (packet.amendment and not accepts_edits):
        return False
    if await unit.is_paused(packet.workspace) or last_pause_asked(unit) >= packet.claimed_at:
        return False
    return unit.now < packet.claimed_at + REPEAT_WINDOW


async def finish_action(unit: Unit, key: PacketKey, event: Event, note: str) -> None:
    await ledger.apply(unit, await unit.tx.packets.require(*key), event, note=note)


async def _wait_for_undo(unit: Unit, packet: Packet) -> NotYet | None:
    """The window counts from when the card showed Undo, and the chat must have been heard since it ended."""
    window = unit.undo_window_of(packet)
    card = await unit.tx.cards.current(packet.key)
    progress = await unit.tx.progress.of(packet.workspace)
    if not card or card.after > progress.published:
        return NotYet(unit.now + window)
    ends = packet.since
    if window:
        if packet.undo_shown_at is None:
            return NotYet(unit.now + window)
        ends = packet.undo_shown_at + window
    if unit.service.hearing.has_heard(ends):
        return None
    return NotYet(ends, needs_telegram=unit.now >= ends)
