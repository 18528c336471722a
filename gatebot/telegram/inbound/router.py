"""Takes each update once, and only from an owner or a delegate."""

import json
import logging
import sqlite3
from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial
from typing import Any

from gatebot.core.errors import GateError
from gatebot.core.message import Place
from gatebot.core.rights import DELEGATE
from gatebot.runtime.faults import Faults, cause_of
from gatebot.service.outbox import post
from gatebot.service.unit import Service
from gatebot.store.conversation import HandledUpdate
from gatebot.telegram.chat import Chat
from gatebot.telegram.destination import follow_move
from gatebot.telegram.inbound.answering.objections import hold_while_fetching, on_reaction
from gatebot.telegram.inbound.exchange import Exchange
from gatebot.telegram.inbound.messages import is_for_the_bot, on_message
from gatebot.telegram.inbound.pairing import try_pairing
from gatebot.telegram.inbound.reading.grammar import parse_command, parse_verb
from gatebot.telegram.inbound.reading.updates import Act, Moved, OwnerMessage, Reaction, Tap, read_update
from gatebot.telegram.inbound.taps import on_tap
from gatebot.telegram.outbound.tap_replies import TapReply, TapReplySender

log = logging.getLogger(__name__)

Handler = Callable[[Exchange], Awaitable[None]]


class Router:
    def __init__(self, service: Service, chat: Chat, faults: Faults, tap_replies: TapReplySender) -> None:
        self._service = service
        self._chat = chat
        self._faults = faults
        self._tap_replies = tap_replies
        self._kept_waiting = ""

    async def take(self, raw: dict[str, Any]) -> None:
        """Returns only once the update's effect is committed, so that it is safe to confirm."""
        assert self._chat.bot
        intent = read_update(raw, self._chat.bot.id)
        if isinstance(intent, Moved):
            async with self._service.begin() as unit:
                await follow_move(unit, intent.old_chat_id, intent.new_chat_id)
        elif isinstance(intent, Tap):
            await self._take_tap(replace(intent, place=self._place_of(intent)))
        elif isinstance(intent, OwnerMessage):
            await self._take_message(intent, raw)
        elif isinstance(intent, Reaction):
            await self._take_reaction(intent)

    async def handle(self, intent: Act, handler: Handler, *, is_deferred: bool = False) -> None:
        try:
            try:
                await self._commit(intent, handler, is_deferred)
            except (OSError, GateError) as error:
                cause = cause_of(error)
                log.warning("An answer was not recorded: %s.", cause)
                await self._commit(intent, _refusal("not_written", cause=cause), is_deferred)
            except sqlite3.Error:
                raise
            except Exception:
                # Left unconfirmed, this update would block all that follow it.
                log.exception("Could not handle an update")
                await self._commit(intent, _refusal("mishandled"), is_deferred)
        except sqlite3.Error as error:
            if isinstance(intent, Tap) and intent.key != self._kept_waiting:
                self._kept_waiting = intent.key
                not_yet = self._chat.wording.message("replies.not_yet", cause=cause_of(error))
                self._tap_replies.add(TapReply(intent, not_yet, is_alert=True))
            raise

    async def _take_tap(self, tap: Tap) -> None:
        if not self._is_heard(tap):
            self._tap_replies.add(TapReply(tap))
        elif self._is_in_our_chat(tap):
            await self.handle(tap, partial(on_tap, tap=tap))
        else:
            await self.handle(tap, _refusal("unknown_button"))

    async def _take_message(self, incoming: OwnerMessage, raw: dict[str, Any]) -> None:
        if not self._chat.owner_ids:
            await try_pairing(self._service, incoming)
        elif incoming.is_anonymous:
            if self._is_in_our_chat(incoming) and (
                self._addresses_bot(incoming) or parse_verb(incoming.typed)
            ):
                await self.handle(incoming, _refusal("anonymous"))
        elif not self._is_heard(incoming):
            return
        elif self._is_in_our_chat(incoming):
            await self.handle(incoming, partial(_on_owner_message, incoming=incoming, raw=raw))
        elif self._addresses_bot(incoming):
            await self.handle(incoming, _say_how_to_move)

    async def _take_reaction(self, reacted: Reaction) -> None:
        if not self._is_heard(reacted) or not self._is_in_our_chat(reacted):
            return
        # A reaction does not name its forum topic.
        destination = self._chat.destination
        if destination and destination.chat_id == reacted.place.chat_id:
            reacted = replace(reacted, place=destination)
        await self.handle(reacted, partial(on_reaction, reacted=reacted))

    def _is_heard(self, intent: Act) -> bool:
        """An owner anywhere, and a delegate in the bot's group. What they may do is checked later."""
        if intent.by.id in self._chat.owner_ids:
            return True
        destination = self._chat.destination
        is_in_group = destination is not None and intent.place.chat_id == destination.chat_id
        return is_in_group and any(one.id == intent.by.id for one in self._service.policy.delegates.values())

    def _place_of(self, tap: Tap) -> Place:
        if tap.has_topic:
            return tap.place
        if tap.data and tap.data.topic is not None:
            return Place(tap.place.chat_id, tap.data.topic or None)
        destination = self._chat.destination
        if destination and destination.chat_id == tap.place.chat_id:
            return destination
        return tap.place

    def _addresses_bot(self, incoming: OwnerMessage) -> bool:
        assert self._chat.bot
        name = self._chat.bot.username.lower()
        if command := parse_command(incoming.typed):
            return command[1] in ("", name)
        return f"@{name}" in incoming.text.lower() or bool(incoming.quoted and incoming.quoted.is_ours)

    def _is_in_our_chat(self, intent: Act) -> bool:
        """The chat where cards go, or the sender's private one."""
        destination = self._chat.destination
        return intent.place.chat_id in (intent.by.id, destination.chat_id if destination else None)

    async def _commit(self, intent: Act, handler: Handler, is_deferred: bool) -> None:
        async with self._service.begin() as unit:
            if not is_deferred and await unit.tx.updates.get(intent.key):
                return
            if unit.team.has_rules:
                await unit.tx.people.put(intent.by)
            if intent.by.id not in unit.team.owners:
                intent = replace(intent, by=replace(intent.by, role=DELEGATE))
            exchange = Exchange(unit, self._chat, self._faults, intent)
            await unit.tx.updates.put(HandledUpdate(intent.key, unit.now))
            await handler(exchange)
        if exchange.tap_reply:
            self._tap_replies.add(exchange.tap_reply)


def _refusal(reply: str, **values: object) -> Handler:
    async def refuse(exchange: Exchange) -> None:
        await exchange.refuse(reply, None, **values)

    return refuse


async def _say_how_to_move(exchange: Exchange) -> None:
    place = exchange.intent.place
    message = exchange.message("delivery.wrong_chat", place=place)
    await post(exchange.tx, message, place=place, reply_to=exchange.intent.message_id, to_any_chat=True)


async def _on_owner_message(exchange: Exchange, incoming: OwnerMessage, raw: dict[str, Any]) -> None:
    if not await is_for_the_bot(exchange, incoming):
        return
    if incoming.attachment:
        # Fetching it may be slow, and must hold up no tap.
        await exchange.tx.updates.put(HandledUpdate(incoming.key, exchange.now, deferred=json.dumps(raw)))
        await hold_while_fetching(exchange, incoming)
    else:
        await on_message(exchange, incoming)
