"""/status: how the bot and the agents are doing."""

from datetime import datetime, tzinfo

from gatebot.core.caps import Budget
from gatebot.core.schedule import next_run
from gatebot.core.times import DAY
from gatebot.service.caps import all_budgets
from gatebot.service.pause import paused_workspaces
from gatebot.store.agent_keys import Agent, AgentKeys
from gatebot.telegram.inbound.commands.scope import Scope
from gatebot.telegram.inbound.exchange import Exchange
from gatebot.telegram.inbound.reading.updates import OwnerMessage

_FAILURES_NAMED_FOR = 7 * DAY


async def show_status(exchange: Exchange, scope: Scope) -> None:
    unit, tx, incoming = exchange.unit, exchange.tx, exchange.intent
    if isinstance(incoming, OwnerMessage) and incoming.quoted and (author := incoming.quoted.author):
        await exchange.say(exchange.message("team.user_id", person=author))
        return
    schedule, keys = unit.settings.digest, AgentKeys(unit.settings.home)
    status = exchange.message(
        "status.status",
        backlog=await tx.packets.backlog(scope.workspace_id, exchange.now - _FAILURES_NAMED_FOR),
        only=scope.only,
        check_ins=[(key, one) for key, one in unit.workspaces.check_ins() if scope.covers(key)],
        contacts=[(one, keys.last_contact(one)) for one in keys.all() if _is_shown(exchange, scope, one)],
        budgets=await _budgets(exchange, scope),
        next_digest=next_run(schedule, unit.zone, exchange.now) if schedule else None,
        faults=exchange.faults.listed(),
        pauses={one: at for one, at in (await paused_workspaces(unit)).items() if scope.covers(one.id)},
        zone=_zone_name(unit.zone, exchange.now),
    )
    await exchange.say(status)


def _is_shown(exchange: Exchange, scope: Scope, agent: Agent) -> bool:
    return agent.workspace in exchange.unit.workspaces and scope.covers(agent.workspace)


def _zone_name(zone: tzinfo, now: float) -> str:
    """Its city, or else its offset: the sign in a name such as Etc/GMT+5 is the wrong way round."""
    name = str(zone)
    if name.startswith("Etc/"):
        return f"UTC{datetime.fromtimestamp(now, zone):%z}".removesuffix("+0000")
    return name.rpartition("/")[2].replace("_", " ")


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
