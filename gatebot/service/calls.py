"""A call whose caller is waiting: its card goes ahead of the queue, and its approval has no undo window."""

from dataclasses import replace

from gatebot.core.packet import Packet, PacketKey, State
from gatebot.core.times import HOUR
from gatebot.service.cards import touch
from gatebot.service.unit import Unit
from gatebot.store.packet_writer import save_packet

CALLS_PER_HOUR = 30
# A caller that asks again within this has the same wait in mind, so its card needs no edit.
_SAME_WAIT = 2


async def note_waiting_caller(unit: Unit, key: PacketKey, seconds: float) -> None:
    """It may be called just before the call is filed."""
    packet = await unit.tx.packets.get(*key) or Packet(key.id, key.workspace)
    if unit.now + seconds < packet.caller_waits_until + _SAME_WAIT:
        return
    packet = await save_packet(unit.tx, replace(packet, caller_waits_until=unit.now + seconds))
    if packet.state is State.WAITING and packet.call_via and (card := await unit.tx.cards.current(key)):
        await touch(unit.tx, card)
        await send_ahead(unit, packet)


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
    if not packet.caller_waits(unit.now):
        return False
    card = await unit.tx.cards.current(packet.key)
    return card is not None and card.posted_at is not None and not card.is_stale
