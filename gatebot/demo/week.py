"""The shop's past week, lived through by the real bot and client with the clock set back."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from gatebot.client.client import Client
from gatebot.client.timer import Timer
from gatebot.core.errors import GateError
from gatebot.core.times import DAY
from gatebot.daemon.serve import Bot, open_bot
from gatebot.demo.agent import NAME
from gatebot.demo.botapi import LocalTelegram, Message, Person
from gatebot.runtime.clock import Clock
from gatebot.settings import Settings

_PATIENCE = 30
_MINUTES_TO_ANSWER = 12


@dataclass(frozen=True)
class Request:
    id: str
    title: str
    answer: str = "Approve"
    amount: str | None = None


# A row a day, and yesterday's is the last.
WEEK = (
    (Request("winter-sale-post", "Post the end of the winter sale"),),
    (
        Request("jar-order", "Order 40 amber jars", amount="28.00"),
        Request("giveaway", "Run a giveaway", "Shelve"),
    ),
    (Request("review-replies", "Reply to three reviews"),),
    (Request("newsletter", "Send the newsletter"), Request("label-order", "Print labels", amount="12.00")),
    (Request("price-cut", "Cut all prices by a fifth", "Shelve"),),
    (Request("workshop-post", "Post the workshop dates"),),
)


class PastTimer(Timer):
    """It starts where the week does, and has caught up when the week is over."""

    def __init__(self) -> None:
        self.behind: float = len(WEEK) * DAY

    def now(self) -> float:
        return time.time() - self.behind


async def live_last_week(
    settings: Settings, telegram: LocalTelegram, owner: Person, timer: PastTimer
) -> None:
    """Leaves the record with a week in it, and the chat empty. `telegram` must go by `timer`."""
    quiet = settings.model_copy(update={"on_decision": None})
    async with open_bot(quiet, Clock(timer.now, timer.now), timer=timer.now) as bot:
        await _Week(bot, telegram, owner, timer, Client(settings.workspace, timer=timer)).live()
    for message in telegram.messages(owner.id):
        telegram.delete(message)


@dataclass
class _Week:
    bot: Bot
    telegram: LocalTelegram
    owner: Person
    timer: PastTimer
    client: Client

    async def live(self) -> None:
        self.bot.poller.longest_wait = 0
        for day, requests in enumerate(WEEK):
            await self._pass(self.timer.behind - (len(WEEK) - day) * DAY)
            for request in requests:
                await self._go_through(request)
        await self._pass(self.timer.behind)

    async def _go_through(self, request: Request) -> None:
        fields = {"title": request.title, "agent": NAME}
        if request.amount:
            fields |= {"amount": request.amount, "currency": "USD"}
        await self._call(partial(self.client.submit, request.id, fields))
        give_up_at = time.monotonic() + _PATIENCE
        while not (cards := self._cards(request)):
            if time.monotonic() > give_up_at:
                raise GateError(f"The demo's bot sent no card for {request.id}. Run the demo again.")
            await self._pass(2)
        await self._pass(_MINUTES_TO_ANSWER * 60)
        self.telegram.tap(self.owner, cards[-1], request.answer)
        await self._pass(0)
        await self._pass(60)
        if request.answer == "Approve":
            await self._call(partial(self.client.claim, request.id))
            await self._call(partial(self.client.done, request.id, spent=request.amount))

    def _cards(self, request: Request) -> list[Message]:
        messages = self.telegram.messages(self.owner.id)
        return [message for message in messages if message.buttons and request.title in message.text]

    async def _pass(self, seconds: float) -> None:
        self.timer.behind -= seconds
        # The bot was up all the while, so the jump is no outage.
        self.bot.poller.polled_at = self.timer.now()
        await self._step()
        await self._step()

    async def _call(self, command: Callable[[], object]) -> None:
        running = asyncio.create_task(asyncio.to_thread(command))
        while not running.done():
            await asyncio.wait([running], timeout=0.005)
            await self._step()
        running.result()

    async def _step(self) -> None:
        for loop in self.bot.loops:
            await loop.attempt()
