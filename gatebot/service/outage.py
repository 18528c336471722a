"""After an outage long enough for Telegram to have dropped a tap."""

from gatebot.core.packet import OPEN, Event, Hold, Packet, State
from gatebot.service import ledger
from gatebot.service.cards import bring_back
from gatebot.service.outbox import post
from gatebot.service.unit import Unit
from gatebot.store.home import TAP_LIFETIME


async def after_outage(unit: Unit, began: float) -> None:
    lost_before = unit.now - TAP_LIFETIME
    if count := await unit.tx.packets.count_sent(lost_before, *OPEN):
        notice = unit.message("notices.outage", seconds=unit.now - began, count=count)
        await post(unit.tx, unit.service.notices.with_open_cards_button(notice), slot="outage", silent=True)
    for packet in await unit.tx.packets.in_state(State.APPROVED):
        if packet.is_work and not packet.hold and _undo_may_be_lost(unit, packet, began, lost_before):
            if packet.action:
                await ledger.apply(unit, packet, Event.OUTAGE)
            else:
                held = await ledger.apply(unit, packet, Event.HOLD, hold=Hold.OUTAGE)
                await bring_back(unit.tx, held, may_ring=True)


def _undo_may_be_lost(unit: Unit, packet: Packet, began: float, lost_before: float) -> bool:
    window = unit.undo_window_of(packet)
    shown_at = packet.undo_shown_at or packet.since
    return bool(window) and shown_at < lost_before and began < shown_at + window
