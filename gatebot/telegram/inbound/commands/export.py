"""/export, which puts a request for the file in the outbox."""

from gatebot.core.message import Message
from gatebot.core.month import Month, parse_month
from gatebot.core.times import local_day
from gatebot.service.outbox import post
from gatebot.store.outbox import ExportRequest
from gatebot.telegram.inbound.commands.scope import read_scope
from gatebot.telegram.inbound.exchange import Exchange


async def on_export(exchange: Exchange, argument: str) -> None:
    today = local_day(exchange.now, exchange.unit.zone)
    scope = read_scope(exchange.unit.workspaces, argument)
    try:
        month = parse_month(scope.rest, today)
    except ValueError:
        example = Month(today.year, today.month)
        await exchange.say(exchange.message("export.no_month", typed=scope.rest, example=example))
        return
    await post(
        exchange.tx, Message(""), place=exchange.intent.place, export=ExportRequest(month, scope.workspace_id)
    )
    await exchange.link_message(None)
