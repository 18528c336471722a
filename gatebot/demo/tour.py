"""The demo's cards. Each follows the answer to the one before, or comes when a hint asks for it."""

import asyncio
import logging
import time
from pathlib import Path
from typing import Any

from gatebot.client.client import Client
from gatebot.core.errors import GateError
from gatebot.core.fields import MANIFEST
from gatebot.core.jsontext import parse_object
from gatebot.core.packet import State
from gatebot.demo.agent import NAME, QUESTION, ask_for_scent
from gatebot.demo.shop import example
from gatebot.folder import Folder
from gatebot.workspace.published_view import PublishedView

log = logging.getLogger(__name__)

STEPS = ("spring-ad", "care-guide-post", QUESTION, "wax-order", "weekly-plan")
_OPEN = (State.WAITING, State.MODIFY, State.PAUSED)
# Time to read what the last answer did.
_BETWEEN_CARDS = 2
_WAX_ORDER = {
    "title": "Order soy wax",
    "summary": "The stock lasts two more weeks. To approve less, reply with an amount, such as $45.",
    "agent": NAME,
    "amount": "60.00",
    "currency": "USD",
}
_PUBLISHING = {"action": "publish", "params": {"page": "candle-care"}}


class Tour:
    def __init__(self, workspace: Path) -> None:
        self._workspace = workspace
        self._sent: set[str] = set()

    async def follow(self) -> None:
        while len(self._sent) < len(STEPS):
            try:
                was_answered = self._is_all_answered()
                await asyncio.sleep(_BETWEEN_CARDS if was_answered else 0.5)
                if was_answered and self._is_all_answered():
                    await self.send_next()
            except GateError as error:
                log.warning("The demo's next card was not sent: %s", error)
                await asyncio.sleep(_BETWEEN_CARDS)

    async def send_next(self) -> None:
        if step := next((step for step in STEPS if step not in self._sent), None):
            await self.send(step)

    async def send(self, step: str) -> bool:
        """Returns False if its card is still in use, and so no new one comes."""
        self._sent.add(step)
        if self._state(step) in _OPEN:
            return False
        await asyncio.to_thread(self._submit, step)
        return self._state(step) in _OPEN

    def _is_all_answered(self) -> bool:
        return not any(self._state(step) in _OPEN for step in self._sent)

    def _state(self, step: str) -> State:
        return PublishedView(Folder(self._workspace), time.time()).look(step).state

    def _submit(self, step: str) -> None:
        client = Client(self._workspace)
        if step == QUESTION:
            ask_for_scent(client)
        elif step == "wax-order":
            client.submit(step, _WAX_ORDER, again=True)
        else:
            folder = example(step)
            fields: dict[str, Any] = parse_object((folder / MANIFEST).read_bytes())
            if step == "care-guide-post":
                fields |= _PUBLISHING
            client.submit(step, fields, [folder / name for name in fields["files"]], again=True)
