"""/status: how the bot and the agents are doing."""

from gatebot.core.packet import Event, State
from gatebot.core.schedule import next_run
from gatebot.core.times import DAY
from gatebot.service.caps import all_budgets
from gatebot.service.pause import paused_workspaces
from gatebot.telegram.inbound.exchange import Exchange

_FAILURES_NAMED_FOR = 7 * DAY


async def show_status(exchange: Exchange) -> None:
    unit, tx = exchange.unit, exchange.tx
    schedule = unit.settings.digest
    approved = sum(packet.is_work for packet in await tx.packets.in_state(State.APPROVED))
    failed = [
        packet
        for packet in await tx.packets.in_state(State.FAILED)
        if packet.event is not Event.DROP and exchange.now - packet.since < _FAILURES_NAMED_FOR
    ]
    status = exchange.message(
        "status.status",
        counts=await tx.packets.counts() | {State.APPROVED: approved},
        queued=await tx.cards.queue_length(),
        check_ins=unit.workspaces.check_ins(),
        budgets=await all_budgets(unit),
        next_digest=next_run(schedule, unit.zone, exchange.now) if schedule else None,
        faults=exchange.faults.listed(),
        failed=failed[::-1],
        broken=await tx.packets.in_state(State.INVALID),
        pauses=await paused_workspaces(unit),
        zone=str(unit.zone),
    )
    await exchange.say(status)
