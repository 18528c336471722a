"""/status: how the bot and the agents are doing."""

from gatebot.core.caps import Budget
from gatebot.core.packet import Event, Packet, State
from gatebot.core.schedule import next_run
from gatebot.core.times import DAY
from gatebot.service.caps import all_budgets
from gatebot.service.pause import paused_workspaces
from gatebot.telegram.inbound.exchange import Exchange
from gatebot.telegram.inbound.scope import Scope

_FAILURES_NAMED_FOR = 7 * DAY


async def show_status(exchange: Exchange, scope: Scope) -> None:
    unit, tx = exchange.unit, exchange.tx
    schedule = unit.settings.digest
    approved = sum(packet.is_work for packet in await _in_state(exchange, scope, State.APPROVED))
    failed = [
        packet
        for packet in await _in_state(exchange, scope, State.FAILED)
        if packet.event is not Event.DROP and exchange.now - packet.since < _FAILURES_NAMED_FOR
    ]
    status = exchange.message(
        "status.status",
        counts=await tx.packets.counts(scope.workspace_id) | {State.APPROVED: approved},
        queued=await tx.cards.queue_length(scope.workspace_id),
        only=scope.only,
        check_ins=[(key, one) for key, one in unit.workspaces.check_ins() if scope.covers(key)],
        budgets=await _budgets(exchange, scope),
        next_digest=next_run(schedule, unit.zone, exchange.now) if schedule else None,
        faults=exchange.faults.listed(),
        failed=failed[::-1],
        broken=await _in_state(exchange, scope, State.INVALID),
        pauses={one: at for one, at in (await paused_workspaces(unit)).items() if scope.covers(one.id)},
        zone=str(unit.zone),
    )
    await exchange.say(status)


async def _in_state(exchange: Exchange, scope: Scope, state: State) -> list[Packet]:
    return [packet for packet in await exchange.tx.packets.in_state(state) if scope.covers(packet.workspace)]


async def _budgets(exchange: Exchange, scope: Scope) -> list[Budget]:
    """A workspace has caps of its own, which bear its name, or else the shared ones."""
    unit = exchange.unit
    budgets = await all_budgets(unit)
    if not scope.only:
        return budgets
    name = ""
    if unit.service.policy.own_caps(scope.only.name):
        name = unit.workspaces.shown_name(scope.only.id)
    return [budget for budget in budgets if budget.workspace == name]
