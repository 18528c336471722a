"""Approved amounts against the caps."""

import math
import zlib
from decimal import Decimal

from gatebot.core.caps import Budget, CapCheck, budgets
from gatebot.core.packet import Packet
from gatebot.core.times import month_start
from gatebot.service.unit import Unit
from gatebot.service.workspaces import Workspace


async def check_caps(unit: Unit, packet: Packet) -> CapCheck:
    """Another try takes the place of an approval that came to nothing, so that one does not count."""
    workspace = unit.workspace_of(packet)
    amount = packet.approved_amount
    if not amount or not unit.service.policy.caps_for(workspace.name):
        return CapCheck()
    replaced = packet.approval if packet.came_to_nothing else ""
    limits = [
        limit for limit in await _budgets(unit, workspace, replaced) if limit.currency == packet.currency
    ]
    return CapCheck(amount, tuple(limits), uncapped=not limits)


async def refresh_near_caps(unit: Unit, workspace: Workspace, moved: float) -> None:
    """What is left of a cap has moved by at most this, so only cards within that of it can have crossed."""
    for budget in await _budgets(unit, workspace):
        left = float(budget.left)
        # A little wider, so that rounding leaves none out.
        reach = moved + (moved + left) / 1e9
        await unit.tx.cards.mark_priced_stale(left - reach, left + reach)


async def refresh_under_new_caps(unit: Unit) -> None:
    """After a start with other caps or workspaces, and in a new month."""
    policy = unit.service.policy
    caps = [(one.id, policy.own_caps(one.name), policy.caps) for one in unit.workspaces.values()]
    month = month_start(unit.now, unit.zone) if any(own or shared for _, own, shared in caps) else 0
    key = zlib.crc32(ascii((caps, month)).encode())
    if key != unit.tx.meta.caps_on_cards:
        await unit.tx.cards.mark_priced_stale(0, math.inf)
        await unit.tx.remember(caps_on_cards=key)


async def all_budgets(unit: Unit) -> list[Budget]:
    """The shared caps once, and those of each workspace that has its own."""
    found: list[Budget] = []
    has_shared = False
    for workspace in unit.workspaces.served:
        if unit.service.policy.own_caps(workspace.name):
            found += await _budgets(unit, workspace)
        elif not has_shared:
            found += await _budgets(unit, workspace)
            has_shared = True
    return found


async def counted_under(unit: Unit, workspace: Workspace) -> Workspace:
    """The workspace against whose caps its approvals count: itself, or the last that took its place."""
    while workspace.is_removed and (successor := (await unit.tx.progress.of(workspace.id)).successor):
        workspace = unit.workspaces[successor]
    return workspace


async def _budgets(unit: Unit, workspace: Workspace, leaving_out: str = "") -> list[Budget]:
    policy = unit.service.policy
    workspace = await counted_under(unit, workspace)
    caps = policy.caps_for(workspace.name)
    if not caps:
        return []
    is_own = bool(policy.own_caps(workspace.name))
    label = unit.workspaces.shown_name(workspace.id) if is_own else ""
    sharing = []
    for other in unit.workspaces.values():
        payer = await counted_under(unit, other)
        if payer is workspace or not (is_own or policy.own_caps(payer.name)):
            sharing.append(other.id)
    month, ever = await unit.tx.approvals.committed(
        sharing, month_start(unit.now, unit.zone), leaving_out=leaving_out
    )
    found = []
    for currency, cap in caps.items():
        found += budgets(
            currency, cap, month.get(currency, Decimal(0)), ever.get(currency, Decimal(0)), label
        )
    return found
