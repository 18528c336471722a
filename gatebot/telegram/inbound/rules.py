"""/rules, and the buttons that keep a rule or end what the owner has said for a while to come."""

from gatebot.core.instruction import Instruction
from gatebot.core.standing import Standing
from gatebot.service.standing import end_standing_approval
from gatebot.service.tell import set_rule
from gatebot.telegram.buttons import ButtonData, Verb
from gatebot.telegram.inbound.exchange import Exchange

_PER_MESSAGE = 8


async def show_rules(exchange: Exchange) -> None:
    instructions = await exchange.tx.instructions.in_force()
    items: list[tuple[str, Instruction | Standing]] = [
        *(("rule", one) for one in instructions if one.is_rule),
        *(("standing", one) for one in await exchange.tx.standing.in_force(exchange.now)),
        *(("open", one) for one in instructions if not one.is_rule),
    ]
    if not items:
        await exchange.offer("instructions.no_rules", ())
    for first in range(0, len(items), _PER_MESSAGE):
        shown = items[first : first + _PER_MESSAGE]
        buttons = tuple(
            ButtonData(Verb.END_STANDING if kind == "standing" else Verb.END_RULE, one.id).button(
                f"End {number}"
            )
            for number, (kind, one) in enumerate(shown, first + 1)
        )
        rows = tuple(filter(None, (buttons[:4], buttons[4:])))
        await exchange.offer("instructions.rules", rows, items=shown, first=first)


async def on_keep_tap(exchange: Exchange, data: ButtonData) -> None:
    if rule := await set_rule(exchange.unit, data.ref, exchange.intent.by, is_rule=True):
        exchange.in_place = True
        await exchange.note_recorded(rule.workspace)
        await exchange.offer("instructions.told", (), instruction=rule)
    else:
        await exchange.refuse("unknown_button")


async def on_end_tap(exchange: Exchange, data: ButtonData) -> None:
    if ended := await set_rule(exchange.unit, data.ref, exchange.intent.by, is_rule=False):
        await exchange.note_recorded(ended.workspace)
        await exchange.offer("instructions.ended", (), instruction=ended)
    else:
        await exchange.refuse("unknown_button")


async def on_end_standing_tap(exchange: Exchange, data: ButtonData) -> None:
    if ended := await end_standing_approval(exchange.unit, data.ref, exchange.intent.by):
        await exchange.offer("instructions.standing_ended", (), standing=ended)
    else:
        exchange.mention("instructions.already_ended")
