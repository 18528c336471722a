"""A call whose caller is waiting: its card goes ahead of the queue, and its approval has no undo window."""

from dataclasses import replace

from gatebot.core.call import PREFIX
from gatebot.core.packet import Packet, PacketKey, State
from gatebot.core.times import HOUR
from gatebot.service.cards import follow
from gatebot.service.unit import Unit
from gatebot.store.packet_writer import save_packet

CALLS_PER_HOUR = 30
# A caller that has not asked for this many seconds has gone.
CALLER_SILENCE = 5
# A caller that asks again within this has the same wait in mind, so its card needs no edit.
_SAME_WAIT = 2


async def note_waiting_caller(unit: Unit, key: PacketKey, seconds: float) -> None:
    """It may be called just before the call is filed."""
    unit.service.callers[key] = unit.now
    packet = await unit.tx.packets.get(*key) or Packet(key.id, key.workspace)
    if unit.now + seconds < packet.caller_waits_until + _SAME_WAIT:
        return
    packet = await save_packet(unit.tx, replace(packet, caller_waits_until=unit.now + seconds))
    if packet.state is State.WAITING and packet.call_via:
        await follow(unit.tx, packet)
        await send_ahead(unit, packet)


async def note_caller_gone(unit: Unit, key: PacketKey) -> None:
    """An approval that it did not take up gets its undo window back."""
    unit.service.callers.pop(key, None)
    packet = await unit.tx.packets.get(*key)
    if not packet:
        return
    gone = replace(packet, caller_waits_until=min(packet.caller_waits_until, unit.now), is_immediate=False)
    if gone == packet:
        return
    await save_packet(unit.tx, gone)
    if packet.state is State.WAITING:
        await follow(unit.tx, gone)


async def forget_silent_callers(unit: Unit) -> float | None:
    """Returns when the next one will have been silent for too long."""
    due = []
    for key, asked_at in list(unit.service.callers.items()):
        if _is_silent(unit, key):
            await note_caller_gone(unit, key)
        else:
            due.append(asked_at + CALLER_SILENCE)
    return min(due, default=None)


async def expect_callers(unit: Unit, workspace: str) -> None:
    """After a start, those that waited before it have to ask again."""
    for key in await unit.tx.packets.keys_in_state(State.WAITING, State.APPROVED):
        if key.workspace == workspace and key.id.startswith(PREFIX):
            await note_caller_gone(unit, key)


def _is_silent(unit: Unit, key: PacketKey) -> bool:
    return unit.now >= unit.service.callers.get(key, 0) + CALLER_SILENCE


async def send_ahead(unit: Unit, packet: Packet) -> None:
    if not packet.caller_waits(unit.now):
        return
    card = await unit.tx.cards.current(packet.key)
    lately = tuple(at for at in unit.tx.meta.calls_sent_ahead if at > unit.now - HOUR)
    if card and card.queued and not card.wanted and len(lately) < CALLS_PER_HOUR:
        await unit.tx.cards.put(replace(card, wanted=True, may_ring=True))
        await unit.tx.remember(calls_sent_ahead=(*lately, unit.now))


async def is_awaited(unit: Unit, packet: Packet) -> bool:
    """Whether the caller waits, and the card in the chat says so."""
    if not packet.caller_waits(unit.now) or _is_silent(unit, packet.key):
        return False
    card = await unit.tx.cards.current(packet.key)
    return card is not None and card.posted_at is not None and not card.is_stale
