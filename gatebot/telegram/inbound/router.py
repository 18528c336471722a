"""Takes each update once, and only from an owner."""

import json
import logging
import sqlite3
from collections.abc import Awaitable, Callable
from typing import Any

from gatebot.core.errors import GateError
from gatebot.daemon.gate import Gate
from gatebot.runtime.faults import cause_of
from gatebot.store.records import Seen
from gatebot.telegram.destination import follow_move
from gatebot.telegram.inbound.exchange import Exchange
from gatebot.telegram.inbound.grammar import parse_command
from gatebot.telegram.inbound.messages import is_for_the_bot, on_message
from gatebot.telegram.inbound.pairing import try_pairing
from gatebot.telegram.inbound.taps import on_tap
from gatebot.telegram.inbound.updates import Moved, Said, Tap, read_update
from gatebot.telegram.outbound.tap_replies import TapReply, TapReplySender

log = logging.getLogger(__name__)

Handler = Callable[[Exchange], Awaitable[None]]


class Router:
    def __init__(self, gate: Gate, tap_replies: TapReplySender) -> None:
        self._gate = gate
        self._tap_replies = tap_replies
        self._kept_waiting = ""

    async def take(self, raw: dict[str, Any]) -> None:
        """Returns only once the update's effect is committed, so that it is safe to confirm."""
        gate = self._gate
        assert gate.bot
        intent = read_update(raw, gate.bot.id)
        if isinstance(intent, Moved):
            async with gate.store.transaction() as tx:
                await follow_move(gate, tx, intent.old_chat_id, intent.new_chat_id)
        elif isinstance(intent, Said) and not gate.owner_ids:
            await try_pairing(gate, intent)
        elif intent and (handler := self._handler(intent, raw)):
            await self.handle(intent, handler)
        elif isinstance(intent, Tap):
            self._tap_replies.add(TapReply(intent))

    async def handle(self, intent: Tap | Said, handler: Handler, *, is_deferred: bool = False) -> None:
        try:
            try:
                await self._commit(intent, handler, is_deferred)
            except (OSError, GateError) as error:
                cause = cause_of(error)
                log.warning("An answer was not recorded: %s.", cause)
                await self._commit(
                    intent, lambda exchange: exchange.refuse("not_written", cause=cause), is_deferred
                )
            except sqlite3.Error:
                raise
            except Exception:
                # Left unconfirmed, this update would block all that follow it.
                log.exception("Could not handle an update")
                await self._commit(intent, lambda exchange: exchange.refuse("mishandled"), is_deferred)
        except sqlite3.Error as error:
            if isinstance(intent, Tap) and intent.key != self._kept_waiting:
                self._kept_waiting = intent.key
                self._tap_replies.add(
                    TapReply(intent, self._gate.message("replies.not_yet", cause=cause_of(error)), True)
                )
            raise

    async def _commit(self, intent: Tap | Said, handler: Handler, is_deferred: bool) -> None:
        async with self._gate.store.transaction() as tx:
            if not is_deferred and await tx.updates.get(intent.key):
                return
            exchange = Exchange(self._gate, tx, intent)
            await tx.updates.put(Seen(intent.key, exchange.now))
            await handler(exchange)
        if exchange.toast:
            self._tap_replies.add(exchange.toast)

    def _handler(self, intent: Tap | Said, raw: dict[str, Any]) -> Handler | None:
        """None for what gets no response at all."""
        destination = self._gate.destination
        is_here = destination is not None and intent.place.chat_id == destination.chat_id
        if isinstance(intent, Said) and intent.is_anonymous:
            is_reply = is_here and intent.quoted is not None and intent.quoted.is_ours
            return (lambda exchange: exchange.refuse("anonymous")) if is_reply else None
        if intent.by.id not in self._gate.owner_ids:
            return None
        is_ours = is_here or intent.place.chat_id == intent.by.id
        if isinstance(intent, Tap):
            return lambda exchange: on_tap(exchange, intent) if is_ours else exchange.refuse("unknown_button")
        if is_ours:
            return lambda exchange: _on_said(exchange, intent, raw)
        return (
            (lambda exchange: exchange.refuse("other_chat", place=intent.place))
            if parse_command(intent.text)
            else None
        )


async def _on_said(exchange: Exchange, said: Said, raw: dict[str, Any]) -> None:
    if not await is_for_the_bot(exchange, said):
        return
    if said.attachment:
        # Fetching it may be slow, and must hold up no tap.
        await exchange.tx.updates.put(Seen(said.key, exchange.now, deferred=json.dumps(raw)))
    else:
        await on_message(exchange, said)
