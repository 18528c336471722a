"""Approved amounts against the caps."""

from decimal import Decimal

from gatebot.core.caps import Budget, CapCheck, budgets
from gatebot.core.packet import Packet
from gatebot.core.times import month_start
from gatebot.daemon.gate import Gate
from gatebot.store.database import Transaction


async def all_budgets(gate: Gate, tx: Transaction, leaving_out: str = "") -> list[Budget]:
    if not gate.policy.caps:
        return []
    month = await tx.approvals.spent(month_start(gate.clock(), gate.zone), leaving_out=leaving_out)
    ever = await tx.approvals.spent(leaving_out=leaving_out)
    return [
        budget
        for currency, cap in gate.policy.caps.items()
        for budget in budgets(currency, cap, month.get(currency, Decimal(0)), ever.get(currency, Decimal(0)))
    ]


async def check_caps(gate: Gate, tx: Transaction, packet: Packet) -> CapCheck:
    """Another try takes the place of an approval that came to nothing, so that one does not count."""
    if not packet.amount or not gate.policy.caps:
        return CapCheck()
    replaced = packet.approval if packet.came_to_nothing else ""
    limits = [b for b in await all_budgets(gate, tx, replaced) if b.currency == packet.currency]
    return CapCheck(packet.amount, tuple(limits), uncapped=not limits)
