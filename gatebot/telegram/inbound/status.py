"""/status: how the bot and the agents are doing."""

from gatebot.core.packet import State
from gatebot.core.schedule import next_run
from gatebot.service.caps import all_budgets
from gatebot.telegram.inbound.exchange import Exchange


async def show_status(exchange: Exchange) -> None:
    unit, tx = exchange.unit, exchange.tx
    schedule = unit.settings.digest
    approved = sum(packet.is_work for packet in await tx.packets.in_state(State.APPROVED))
    status = exchange.message(
        "status.status",
        counts=await tx.packets.counts() | {State.APPROVED: approved},
        queued=await tx.cards.queue_length(),
        check_ins=unit.workspaces.check_ins(),
        budgets=await all_budgets(unit),
        next_digest=next_run(schedule, unit.zone, exchange.now) if schedule else None,
        faults=exchange.faults.causes(exchange.now),
        zone=str(unit.zone),
    )
    await exchange.say(status)
