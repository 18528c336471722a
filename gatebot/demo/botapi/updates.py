"""The update queue: expiry, confirmation by offset, and the one waiting poll."""

import asyncio
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

from gatebot.demo.botapi.errors import ApiError, Conflict
from gatebot.demo.botapi.model import Json

TAP_LIFETIME = 150
MESSAGE_LIFETIME = 86_400
OFFSET_SLACK = 10
# Seconds within which a poll with the same offset gets one update, and within which it is made to wait.
ONE_UPDATE_WITHIN = 0.5
REPEAT_WAIT = 3
FIRST_ID = 700_000_001

DEFAULT_KINDS = frozenset({"message", "edited_message", "callback_query", "my_chat_member"})
KNOWN_KINDS = DEFAULT_KINDS | {"channel_post", "inline_query", "poll", "chat_member", "message_reaction"}


@dataclass
class Queued:
    update: Json
    expires_at: float


class UpdateQueue:
    def __init__(self, clock: Callable[[], float]) -> None:
        self.history: list[Json] = []
        # On a clock that a test moves, no real time can be spent waiting.
        self.waits_on_repeats = clock is time.time
        self._last_poll: tuple[int, float] | None = None
        self._clock = clock
        self._queue: deque[Queued] = deque()
        self._next_id = FIRST_ID
        self._allowed = DEFAULT_KINDS
        self._waiter: asyncio.Future[ApiError | None] | None = None

    def allow(self, kinds: list[str]) -> None:
        self._allowed = KNOWN_KINDS.intersection(kinds) or DEFAULT_KINDS

    def offer(self, kind: str, payload: Json) -> None:
        if kind in self._allowed:
            self.push({kind: payload})

    def push(self, raw: Json) -> None:
        lifetime = TAP_LIFETIME if "callback_query" in raw else MESSAGE_LIFETIME
        update = self._numbered(raw)
        self._queue.append(Queued(update, self._clock() + lifetime))
        self.history.append(update)
        self.end_wait()

    def renumber(self, next_id: int) -> None:
        """Unconfirmed updates are renumbered too, since ids must rise along the queue."""
        self._next_id = next_id
        for queued in self._queue:
            queued.update = self._numbered(queued.update)

    def pending(self, limit: int | None = None) -> list[Json]:
        now = self._clock()
        alive: list[Queued] = []
        while self._queue and len(alive) != limit:
            queued = self._queue.popleft()
            if queued.expires_at >= now:
                alive.append(queued)
        self._queue.extendleft(reversed(alive))
        return [queued.update for queued in alive]

    async def poll(self, offset: int, limit: int, timeout: float) -> list[Json]:
        now = self._clock()
        if self._last_poll and self._last_poll[0] == offset:
            since = now - self._last_poll[1]
            if since < ONE_UPDATE_WITHIN:
                limit = 1
            if since < REPEAT_WAIT and self.waits_on_repeats:
                timeout = max(timeout, REPEAT_WAIT)
        self._last_poll = (offset, now)
        self._confirm(offset)
        if not self.pending(1) and timeout > 0:
            await self._wait(timeout)
        return self.pending(limit)

    def end_wait(self, error: ApiError | None = None) -> None:
        if self._waiter and not self._waiter.done():
            self._waiter.set_result(error)

    async def _wait(self, timeout: float) -> None:
        self.end_wait(
            Conflict(
                "terminated by other getUpdates request; make sure that only one bot instance is running"
            )
        )
        waiter = self._waiter = asyncio.get_running_loop().create_future()
        await asyncio.wait([waiter], timeout=timeout)
        if waiter.done() and (error := waiter.result()):
            raise error

    def _confirm(self, offset: int) -> None:
        if offset < 0:
            while len(self._queue) > -offset:
                self._queue.popleft()
        elif offset <= self._next_id + OFFSET_SLACK:
            while self._queue and self._queue[0].update["update_id"] < offset:
                self._queue.popleft()

    def _numbered(self, raw: Json) -> Json:
        self._next_id += 1
        return {**raw, "update_id": self._next_id - 1}
