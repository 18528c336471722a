"""Fetches updates. Each is committed before the next call confirms it, so a crash loses none."""

import asyncio
import logging
from collections.abc import Callable
from datetime import date
from math import ceil
from typing import Any

from gatebot.core.times import HOUR, local_day
from gatebot.runtime.faults import CannotStart, Fault, Faults, cause_of
from gatebot.runtime.worker import Worker
from gatebot.service.recovery import after_outage
from gatebot.service.unit import Service
from gatebot.store.home import TAP_LIFETIME, Home
from gatebot.telegram.chat import Chat
from gatebot.telegram.destination import meet_bot
from gatebot.telegram.failures import ChatError, Failure
from gatebot.telegram.inbound.commands.dispatch import MENU
from gatebot.telegram.inbound.pairing import pairing_link
from gatebot.telegram.inbound.router import Router

log = logging.getLogger(__name__)

LONG_POLL = 25
# A poll that would end this much later than is wanted is ended, and made again.
_TOO_LATE = 1.0
# Seconds between a batch and the poll that confirms it, in which decisions.json is written.
_BEFORE_CONFIRMING = 0.004
_RIVAL = "have the token to itself"
_RIVAL_GONE_AFTER = 120
# A restart or a dropped connection can cause a conflict or two. This many in an hour is another program.
_CONFLICTS_OF_A_RIVAL = 3


class Poller(Worker):
    job = "record an answer"

    def __init__(
        self,
        service: Service,
        chat: Chat,
        router: Router,
        faults: Faults,
        home: Home,
        show_link: Callable[[str], None],
    ) -> None:
        super().__init__()
        self.longest_wait = LONG_POLL
        self.is_taking = False
        self.polled_at = home.last_poll()
        self._service = service
        self._clock = service.clock
        self._hearing = service.hearing
        self._chat = chat
        self._router = router
        self._faults = faults
        self._home = home
        self._show_link = show_link
        # Kept only until it is confirmed, and never stored: Telegram may start its numbering again.
        self._offset: int | None = None
        self._conflicts: list[float] = []
        self._day: date | None = None
        self._has_menu = False
        self._fetch: asyncio.Task[list[dict[str, Any]]] | None = None
        self._fetch_ends_at = 0.0
        self._hearing.on_wanted.append(self._end_poll_by)

    async def step(self) -> float:
        try:
            if not self._chat.bot:
                await self._connect()
            await self._poll()
            if not self._has_menu:
                await self._set_menu()
        except ChatError as error:
            if error.failure is Failure.RIVAL:
                self._note_conflict(error)
            elif error.failure is not Failure.THROTTLED:
                raise
            await asyncio.sleep(min(error.retry_after or 3, self.longest_wait))
        if self._conflicts and self._clock() - self._conflicts[-1] > _RIVAL_GONE_AFTER:
            self._faults.clear(_RIVAL)
        return _BEFORE_CONFIRMING if self._offset else 0

    def hang_up(self) -> None:
        """Ends a poll that is waiting. That confirms nothing, so nothing is lost."""
        if self._fetch:
            self._fetch.cancel()

    def _note_conflict(self, error: ChatError) -> None:
        now = self._clock()
        self._conflicts = [*(at for at in self._conflicts if now - at < HOUR), now]
        if len(self._conflicts) >= _CONFLICTS_OF_A_RIVAL:
            # The next poll will succeed, so this fault is kept apart from the loop's own.
            self._faults.note(_RIVAL, Fault(cause_of(error), now, can_be_told=True))

    def _end_poll_by(self, moment: float) -> None:
        if self._fetch_ends_at > max(moment, self._clock()) + _TOO_LATE:
            self.hang_up()

    async def _connect(self) -> None:
        try:
            bot = await self._chat.api.identify()
            if bot.has_webhook:
                raise ChatError(Failure.WEBHOOK)
        except ChatError as error:
            if error.failure in (Failure.TOKEN, Failure.WEBHOOK):
                raise CannotStart(error) from None
            raise
        async with self._service.begin() as unit:
            await meet_bot(unit, bot.id)
            # The first digest counts from now, which is the first moment when the clock can be trusted.
            await unit.tx.remember(digest_at=unit.tx.meta.digest_at or unit.now)
        folders = ", ".join(
            str(workspace.folder.root / "packets") for workspace in self._service.workspaces.served
        )
        log.info("Connected as @%s. Watching %s.", bot.username, folders)
        if not self._chat.owner_ids:
            self._show_link(await pairing_link(self._service.store, bot.username))
        self._chat.bot = bot

    async def _set_menu(self) -> None:
        try:
            await self._chat.api.set_menu(MENU)
        except ChatError:
            # It can wait for the next poll; taps cannot.
            return
        self._has_menu = True

    def _seconds_to_wait(self, now: float) -> int:
        if not self._hearing.is_current:
            return 0
        wanted = self._hearing.next_wanted
        if wanted is None:
            return self.longest_wait
        return max(min(ceil(wanted - now), self.longest_wait), 0)

    async def _poll(self) -> None:
        hearing, asked_at = self._hearing, self._clock()
        wait = self._seconds_to_wait(asked_at)
        offset, self._offset, self._fetch_ends_at = self._offset, None, asked_at + wait
        fetch = self._fetch = asyncio.create_task(self._chat.api.updates(offset, wait))
        try:
            await asyncio.wait([fetch])
        finally:
            fetch.cancel()
        if fetch.cancelled():
            return
        hearing.is_current, hearing.is_working = False, fetch.exception() is None
        if updates := fetch.result():
            await self._take(updates)
            self._offset = updates[-1]["update_id"] + 1
            return
        # Only an empty batch shows that nothing is left: Telegram may cut a batch to one update.
        now = self._clock()
        await self._note_uptime(now)
        # A slow reply says nothing of what the owner did while it was on its way.
        hearing.note_empty_poll(min(asked_at + wait, now))

    async def _take(self, updates: list[dict[str, Any]]) -> None:
        self.is_taking = True
        try:
            for raw in updates:
                await self._router.take(raw)
        finally:
            self.is_taking = False

    async def _note_uptime(self, now: float) -> None:
        today = local_day(now, self._service.settings.timezone)
        away = now - (self.polled_at or now)
        if today != self._day or away > TAP_LIFETIME:
            async with self._service.begin() as unit:
                await unit.tx.days_up.add(today)
                if away > TAP_LIFETIME:
                    await after_outage(unit, began=now - away)
        self._day, self.polled_at = today, now
        self._home.note_poll(now)
