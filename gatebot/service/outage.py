"""After an outage long enough for Telegram to have dropped a tap."""

from dataclasses import replace

from gatebot.core.packet import OPEN, Event
from gatebot.daemon.gate import Gate
from gatebot.service.ledger import Ledger
from gatebot.service.outbox import post
from gatebot.store.database import Transaction
from gatebot.store.home import TAP_LIFETIME
from gatebot.telegram.buttons import BRING_BACK


async def after_outage(gate: Gate, tx: Transaction, began: float) -> None:
    ledger, window = Ledger(gate, tx), gate.settings.undo_window
    lost_before = ledger.now - TAP_LIFETIME
    if count := sum(
        (packet.sent_at or ledger.now) < lost_before for packet in await tx.packets.in_state(*OPEN)
    ):
        notice = gate.message("notices.outage", seconds=ledger.now - began, count=count)
        await post(tx, replace(notice, buttons=BRING_BACK), slot="outage", silent=True)
    for packet in await tx.packets.approved_actions():
        if window and began - window < packet.since < lost_before:
            await ledger.progress(packet, Event.OUTAGE)
