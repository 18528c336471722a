"""/rules, and the buttons that keep a rule or end what the owner has said for a while to come."""

import math
from collections import Counter
from typing import NamedTuple

from gatebot.core.instruction import Instruction
from gatebot.core.standing import Standing
from gatebot.core.text import visible, width
from gatebot.service.standing import end_standing_approval
from gatebot.service.tell import set_rule
from gatebot.telegram.buttons import ButtonData, Verb, pager
from gatebot.telegram.inbound.commands.scope import Scope, scope_of_button
from gatebot.telegram.inbound.exchange import Exchange

_PAGE = 8
# For the owner's words on one page. A longer rule has a page to itself.
_ROOM = 2400


class Item(NamedTuple):
    number: int
    kind: str
    one: Instruction | Standing


async def show_rules(
    exchange: Exchange, scope: Scope, page: int = 0, ended: Instruction | Standing | None = None
) -> None:
    pages = await _pages(exchange, scope)
    page = min(page, len(pages) - 1)
    buttons = []
    for item in pages[page]:
        verb = Verb.END_STANDING if item.kind == "standing" else Verb.END_RULE
        buttons.append(ButtonData(verb, item.one.id, scope.number).button(f"End {item.number}"))
    rows = filter(None, (tuple(buttons[:4]), tuple(buttons[4:])))
    if exchange.in_place:
        await exchange.tx.outbox.drop_edits_of(exchange.intent.place.chat_id, exchange.intent.message_id)
    await exchange.offer(
        "instructions.rules",
        (*rows, *pager(Verb.RULES, scope.number, page, len(pages))),
        items=pages[page],
        uses=Counter(use.standing for use in await exchange.tx.approvals.standing_uses(0, math.inf)),
        only=scope.only,
        page=page,
        pages=len(pages),
        ended=ended,
    )


async def on_keep_tap(exchange: Exchange, data: ButtonData) -> None:
    if rule := await set_rule(exchange.unit, data.ref, exchange.intent.by, is_rule=True):
        exchange.in_place = True
        await exchange.note_recorded(rule.workspace)
        await exchange.offer("instructions.told", (), instruction=rule)
    else:
        await exchange.refuse("unknown_button")


async def on_end_tap(exchange: Exchange, data: ButtonData) -> None:
    scope, page = await _list_of(exchange, data)
    if ended := await set_rule(exchange.unit, data.ref, exchange.intent.by, is_rule=False):
        await exchange.note_recorded(ended.workspace)
    else:
        await exchange.refuse("unknown_button")
    exchange.in_place = True
    await show_rules(exchange, scope, page, ended)


async def on_end_standing_tap(exchange: Exchange, data: ButtonData) -> None:
    scope, page = await _list_of(exchange, data)
    ended = await end_standing_approval(exchange.unit, data.ref, exchange.intent.by)
    if not ended:
        exchange.mention("instructions.already_ended")
    exchange.in_place = True
    await show_rules(exchange, scope, page, ended)


async def _list_of(exchange: Exchange, data: ButtonData) -> tuple[Scope, int]:
    """The list that an End button is on, and the page that has its item."""
    scope = scope_of_button(exchange.unit.workspaces, str(data.number)) or Scope()
    for page, items in enumerate(await _pages(exchange, scope)):
        if any(item.one.id == data.ref for item in items):
            return scope, page
    return scope, 0


async def _pages(exchange: Exchange, scope: Scope) -> list[list[Item]]:
    instructions = await exchange.tx.instructions.in_force(scope.workspace_id)
    standing = await exchange.tx.standing.in_force(exchange.now)
    listed: list[tuple[str, Instruction | Standing]] = [
        *(("rule", one) for one in instructions if one.is_rule),
        *(("standing", one) for one in standing if scope.covers(one.workspace)),
        *(("open", one) for one in instructions if not one.is_rule),
    ]
    pages: list[list[Item]] = [[]]
    room = _ROOM
    for number, (kind, one) in enumerate(listed, 1):
        size = width(visible(one.words.text if isinstance(one, Instruction) else one.title))
        if pages[-1] and (size > room or len(pages[-1]) == _PAGE):
            pages.append([])
            room = _ROOM
        pages[-1].append(Item(number, kind, one))
        room -= size
    return pages
