"""The demo's cards, and what the guide says of each. One comes only when the visitor asks for it."""

import asyncio
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gatebot.client.client import Client
from gatebot.core.errors import GateError
from gatebot.core.fields import MANIFEST
from gatebot.core.jsontext import parse_object
from gatebot.core.packet import Packet, State
from gatebot.demo.agent import NAME, QUESTION, ask_for_scent
from gatebot.demo.shop import example
from gatebot.folder import Folder
from gatebot.workspace.published_view import PublishedView

_PLAN = "weekly-plan"
HINTS = {
    "spring-ad": "Approve the ad, Shelve it, or tap Modify and type “cut the budget to $80”.",
    "care-guide-post": "Approve this one, and the bot itself publishes the guide, into a folder.",
    QUESTION: "An agent can also ask a question. Tap your answer.",
    "wax-order": "To approve less, tap Reply on the card, send “$45”, and approve your version.",
    _PLAN: "Approve the plan, and the agent reads it at the start of every run.",
}
STEPS = tuple(HINTS)
_UNDER_WAY = {
    State.APPROVED: "Watch the card. You have a few seconds to Undo, and then the work can start.",
    State.AMENDED: "Watch the card. After a few seconds for Undo, the agent can take your version.",
    State.CLAIMED: "Watch the card. The work has started.",
    State.ANSWERED: "Watch the card. The agent reads your answer next.",
    State.MODIFY: "The agent reads your words next, and its answer comes below.",
    State.PAUSED: "Nothing starts while work is paused, or this card is on hold.",
}
_OPEN = (State.WAITING, State.MODIFY, State.PAUSED)
_WAX_ORDER = {
    "title": "Order soy wax",
    "summary": "The stock lasts two more weeks. To approve less, reply with an amount, such as $45.",
    "agent": NAME,
    "amount": "60.00",
    "currency": "USD",
}
_PUBLISHING = {"action": "publish", "params": {"page": "candle-care"}}


@dataclass(frozen=True)
class Guide:
    text: str
    next_step: str | None
    is_finished: bool = False


class Tour:
    def __init__(self, workspace: Path) -> None:
        self._workspace = workspace
        self._sent: set[str] = set()
        self._latest = STEPS[0]

    def guide(self) -> Guide:
        """What to do with the latest card."""
        next_step = next((step for step in STEPS if step not in self._sent), None)
        try:
            packet = self._look(self._latest)
        except GateError as error:
            return Guide(str(error), next_step)
        state = packet.state
        is_revised = any(asked.revision == packet.revision - 1 for asked in packet.change_requests)
        if state is State.WAITING and is_revised:
            return Guide("The agent has sent a new version, further down. It shows what changed.", next_step)
        if state is State.WAITING:
            return Guide(HINTS[self._latest], next_step)
        # An approved plan leaves nothing to carry out.
        is_plan_in_force = self._latest == _PLAN and state in (State.APPROVED, State.AMENDED)
        if state in _UNDER_WAY and not is_plan_in_force:
            return Guide(_UNDER_WAY[state], next_step)
        if next_step:
            return Guide("That card is finished. Record shows what the agent was told.", next_step, True)
        return Guide("That was the last card. The hints have more to try, such as /digest.", None, True)

    async def send(self, step: str) -> bool:
        """Returns False if its card is still in use or was shelved, and so no new one comes."""
        was_open = self._look(step).state in _OPEN
        if not was_open:
            await asyncio.to_thread(self._submit, step)
        self._sent.add(step)
        self._latest = step
        return not was_open and self._look(step).state in _OPEN

    def _look(self, step: str) -> Packet:
        return PublishedView(Folder(self._workspace), time.time()).look(step)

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
