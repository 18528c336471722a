"""Fetches updates. Each is committed before the next call confirms it, so a crash loses none."""

import asyncio
import logging
from collections.abc import Callable
from datetime import date
from math import ceil
from typing import Any

from gatebot.core.times import local_day
from gatebot.daemon.gate import Gate
from gatebot.daemon.loop import Loop
from gatebot.runtime.faults import CannotStart, Fault, cause_of
from gatebot.service.outage import after_outage
from gatebot.store.home import TAP_LIFETIME
from gatebot.telegram.destination import meet_bot
from gatebot.telegram.failures import ChatError, Failure
from gatebot.telegram.inbound.commands import MENU
from gatebot.telegram.inbound.pairing import pairing_link
from gatebot.telegram.inbound.router import Router

log = logging.getLogger(__name__)

LONG_POLL = 25
_FULL_BATCH = 100
_RIVAL = "have the token to itself"
_RIVAL_GONE_AFTER = 120


class Poller(Loop):
    job = "record an answer"

    def __init__(self, gate: Gate, router: Router, show_link: Callable[[str], None]) -> None:
        super().__init__(gate)
        self.longest_wait = LONG_POLL
        self._router = router
        self._show_link = show_link
        # Kept only until it is confirmed, and never stored: Telegram may start its numbering again.
        self._offset: int | None = None
        self._is_behind = True
        self._rival_at = 0.0
        self.polled_at = gate.home.last_poll()
        self._day: date | None = None
        self._has_menu = False
        self._fetch: asyncio.Task[list[dict[str, Any]]] | None = None

    async def step(self) -> float:
        try:
            if not self.gate.bot:
                await self._connect()
            await self._poll()
            if not self._has_menu:
                await self._set_menu()
        except ChatError as error:
            if error.failure is Failure.RIVAL:
                # The next poll will succeed, so this fault is kept apart from the loop's own.
                self._rival_at = self.gate.clock()
                self.gate.faults.note(_RIVAL, Fault(cause_of(error), self._rival_at, can_be_told=True))
            elif error.failure is not Failure.THROTTLED:
                raise
            await asyncio.sleep(min(error.retry_after or 3, self.longest_wait))
        if self.gate.clock() - self._rival_at > _RIVAL_GONE_AFTER:
            self.gate.faults.clear(_RIVAL)
        return 0

    def hang_up(self) -> None:
        """Ends a poll that is waiting, and so the loop."""
        if self._fetch:
            self._fetch.cancel()

    async def _connect(self) -> None:
        gate = self.gate
        try:
            bot = await gate.telegram.identify()
            if bot.has_webhook:
                raise ChatError(Failure.WEBHOOK)
        except ChatError as error:
            raise CannotStart(error) if error.failure in (Failure.TOKEN, Failure.WEBHOOK) else error from None
        async with gate.store.transaction() as tx:
            await meet_bot(gate, tx, bot.id)
            # The first digest counts from now, which is the first moment when the clock can be trusted.
            await tx.remember(digest_at=tx.meta.digest_at or gate.clock())
        log.info("Connected as @%s. Watching %s.", bot.username, gate.folder.root / "packets")
        if not gate.owner_ids:
            self._show_link(await pairing_link(gate, bot.username))
        gate.bot, gate.listen_until = bot, gate.clock() + gate.settings.undo_window
        gate.stir()

    async def _set_menu(self) -> None:
        try:
            await self.gate.telegram.set_menu(MENU)
        except ChatError:
            # It can wait for the next poll; taps cannot.
            return
        self._has_menu = True

    async def _poll(self) -> None:
        gate, asked_at = self.gate, self.gate.clock()
        wait = min(ceil(gate.listen_until - asked_at), 1) if gate.heard_at < gate.listen_until else LONG_POLL
        wait = 0 if self._is_behind else max(min(wait, self.longest_wait), 0)
        offset, self._offset, self._is_behind = self._offset, None, True
        self._fetch = asyncio.create_task(gate.telegram.updates(offset, wait))
        updates = await self._fetch
        for raw in updates:
            await self._router.take(raw)
        now = gate.clock()
        if updates:
            self._offset, gate.listen_until = updates[-1]["update_id"] + 1, now + gate.settings.undo_window
        if len(updates) < _FULL_BATCH:
            await self._note_uptime(now)
            # A slow reply says nothing of what the owner did while it was on its way.
            self._is_behind, gate.heard_at = False, min(asked_at + (0 if updates else wait), now)
            gate.stir()

    async def _note_uptime(self, now: float) -> None:
        gate, today = self.gate, local_day(now, self.gate.zone)
        away = now - (self.polled_at or now)
        if today != self._day or away > TAP_LIFETIME:
            async with gate.store.transaction() as tx:
                await tx.days_up.add(today)
                if away > TAP_LIFETIME:
                    await after_outage(gate, tx, began=now - away)
        self._day, self.polled_at = today, now
        gate.home.note_poll(now)
