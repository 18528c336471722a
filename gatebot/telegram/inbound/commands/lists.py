"""/pending and /history, a page at a time."""

import json
from math import ceil

from gatebot.core.packet import OPEN, State
from gatebot.service.export import fate
from gatebot.telegram.buttons import ButtonData, Verb, pager
from gatebot.telegram.inbound.commands.rules import show_rules
from gatebot.telegram.inbound.commands.scope import Scope
from gatebot.telegram.inbound.exchange import Exchange

_PAGE = 8


async def pending(exchange: Exchange, scope: Scope, page: int = 0) -> None:
    counts = await exchange.tx.packets.counts(scope.workspace_id, *OPEN)
    theirs = None
    if exchange.intent.by.role:
        every = await exchange.tx.packets.open_page(0, sum(counts.values()), scope.workspace_id)
        theirs = await exchange.theirs([packet for packet in every if packet.state is State.WAITING])
        counts = {State.WAITING: len(theirs)}
    pages = max(ceil(sum(counts.values()) / _PAGE), 1)
    page = min(page, pages - 1)
    first = page * _PAGE
    if theirs is None:
        shown = await exchange.tx.packets.open_page(first, _PAGE, scope.workspace_id)
    else:
        shown = theirs[first : first + _PAGE]
    numbers = tuple(
        [
            ButtonData(Verb.SHOW, await exchange.card_ref(packet)).button(str(number))
            for number, packet in enumerate(shown, first + 1)
        ]
    )
    rows = (*filter(None, (numbers[:4], numbers[4:])), *pager(Verb.PENDING, scope.number, page, pages))
    await exchange.offer(
        "lists.pending",
        rows,
        packets=shown,
        first=first,
        counts=counts,
        page=page,
        pages=pages,
        only=scope.only,
    )


async def history(exchange: Exchange, scope: Scope, page: int = 0) -> None:
    pages = max(ceil(await exchange.tx.entries.count_own(scope.workspace_id) / _PAGE), 1)
    page = min(page, pages - 1)
    entries = []
    for logged in await exchange.tx.entries.page(scope.workspace_id, page * _PAGE, _PAGE):
        entry = json.loads(logged.text)
        approval = await exchange.tx.approvals.get(entry["id"])
        packet = await exchange.tx.packets.get(logged.workspace, entry.get("packet_id") or "")
        entries.append((logged, entry, packet, approval, fate(approval) if approval else ""))
    await exchange.offer(
        "lists.history",
        pager(Verb.HISTORY, scope.number, page, pages),
        entries=entries,
        page=page,
        pages=pages,
        only=scope.only,
    )


PAGED_LISTS = {Verb.PENDING: pending, Verb.HISTORY: history, Verb.RULES: show_rules}
