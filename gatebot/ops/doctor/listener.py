"""Hears the owner's part in the live test, and leaves all that is meant for the bot with Telegram."""

import time
from collections import deque
from collections.abc import Callable, Collection
from typing import TypeVar

from gatebot.core.errors import GateError
from gatebot.telegram.api import Telegram
from gatebot.telegram.inbound.reading.updates import Intent, OwnerMessage, Tap, read_update

T = TypeVar("T", Tap, OwnerMessage)

REPLY_WORD = "test"
STEP_SECONDS = 90
_POLL_SECONDS = 10


class Listener:
    """`messages` are the ids of the test's own messages, the owner's among them."""

    def __init__(self, telegram: Telegram, bot_id: int, chat_id: int, owners: Collection[int]) -> None:
        self.messages: set[int] = set()
        self._telegram = telegram
        self._bot_id = bot_id
        self._chat_id = chat_id
        self._owners = owners
        self._heard: deque[Tap | OwnerMessage] = deque()

    async def wait_for(self, name: str, kind: type[T], fits: Callable[[T], bool] = lambda _: True) -> T:
        deadline = time.monotonic() + STEP_SECONDS
        while self._heard or time.monotonic() < deadline:
            if not self._heard:
                await self.fetch(min(_POLL_SECONDS, STEP_SECONDS))
            elif isinstance(intent := self._heard.popleft(), kind) and fits(intent):
                return intent
        raise GateError(
            f"No {name} came from an owner in {STEP_SECONDS} s. If you gave one, check GATEBOT_OWNER_IDS, "
            "and that no other program uses this token."
        )

    async def fetch(self, wait: int) -> None:
        """Confirming an update confirms all before it, so the first that is the bot's ends the test."""
        batch = await self._telegram.updates(None, wait)
        taken = 0
        while taken < len(batch) and self._take(read_update(batch[taken], self._bot_id)):
            taken += 1
        if taken:
            await self._telegram.updates(batch[taken - 1]["update_id"] + 1, 0)
        if taken < len(batch):
            raise GateError(
                "A tap or message for the bot is waiting, and was left for it. Start the bot now, as "
                "Telegram keeps a tap for only 150 s. Then stop it, and run this again."
            )

    def _take(self, intent: Intent | None) -> bool:
        if not isinstance(intent, Tap | OwnerMessage):
            return intent is None
        if intent.by.id not in self._owners:
            return True
        if not self._is_for_the_test(intent):
            return False
        self.messages.add(intent.message_id)
        self._heard.append(intent)
        return True

    def _is_for_the_test(self, intent: Tap | OwnerMessage) -> bool:
        if intent.place.chat_id != self._chat_id or not self.messages:
            return False
        if isinstance(intent, Tap) or intent.is_edit:
            return intent.message_id in self.messages
        if intent.quoted:
            return intent.quoted.message_id in self.messages
        return intent.text.strip().lower() == REPLY_WORD
