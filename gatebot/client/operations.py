"""All that the agent's side can ask of the bot. Every front is built on this, and on nothing else.

A fault raises GateError, and a mistake in what was given raises PacketError. A wait lasts through a restart
of the bot, and ends early if the timer is cancelled. With a `wait` of 0, nothing waits for the owner.
"""

import os
from collections.abc import Mapping, Sequence
from typing import Any, Protocol

from gatebot.client.files import File
from gatebot.client.results import Grant, Inbox, InboxText, Reported, Status, Submitted, Tidied, Wake
from gatebot.core.call import Call
from gatebot.core.errors import GateError

# The undo window's last 30 s, and the poll after it.
CLAIM_WAIT = 40
# The longest that one request over HTTP waits.
LONGEST_POLL = 50
# A call in one of these states may yet be let through.
OPEN_STATES = ("waiting", "paused", "approved")


class BotUnavailable(GateError):
    """Nothing was spent, and the same request may work once the bot is back."""


def new_claim_key() -> str:
    return os.urandom(16).hex()


def is_open(facts: Mapping[str, Any]) -> bool:
    """Whether a wait for the owner goes on."""
    return facts["state"] in ("waiting", "paused")


def is_still_awaited(facts: Mapping[str, Any]) -> bool:
    """Whether a call's caller goes on to claim it, or that of the call which replaced it may be waiting."""
    return facts.get("state") in ("approved", "changed")


class Operations(Protocol):
    def submit(
        self,
        packet_id: str,
        fields: Mapping[str, Any],
        files: Sequence[File] | None = None,
        *,
        revise: bool = False,
        again: bool = False,
    ) -> Submitted:
        """Files a packet. `files` replace those that it had, and None keeps them."""

    def check(self, packet_id: str, wait: float = 0) -> Status:
        """The packet's state, after up to `wait` seconds of waiting for the owner."""

    def claim(
        self,
        packet_id: str,
        key: str,
        *,
        accept_edits: bool = False,
        is_call: bool = False,
        covers: str = "",
        wait: float = CLAIM_WAIT,
    ) -> Grant:
        """Spends the approval, or raises NotApproved. `wait` is for the end of the undo window.

        A refusal that only means "not yet" has the state "waiting", and `retry_at_utc`.
        For a call, `covers` must be what was approved.
        `key` is new for each claim. Repeated for the same packet, it gets the same grant for two minutes,
        unless there has been a report or a pause.
        """

    def report(
        self,
        packet_id: str,
        *,
        outcome: str = "done",
        note: str = "",
        approval: str | None = None,
        spent: str | None = None,
    ) -> Reported:
        """Reports on an approval, an answer or an instruction."""

    def withdraw(self, packet_id: str) -> Reported:
        """Closes a packet's card, or gives up an approval that has not been claimed."""

    def inbox(self, agent: str = "") -> Inbox:
        """What to do now, and what to leave alone. It counts as the agent's check-in."""

    def inbox_text(self, agent: str = "") -> InboxText:
        """The same, as GATE.md words it."""

    def wake(self, agent: str = "", last_error: str = "") -> Wake:
        """Whether a scheduler should start the agent."""

    def tidy(self) -> Tidied:
        """Writes `shelved` or `expired` as the status of the packets that are so, and unchanged."""

    def call(self, call: Call, files: Sequence[File] = (), *, title: str = "", wait: float = 0) -> Status:
        """Files the call unless it is open or refused, and waits for its answer. It spends nothing.

        Meanwhile the caller counts as waiting. `files` are those that the call binds.
        It replaces an open call with other values, and gets the state "changed" if one replaces it.
        Raises BotUnavailable if the call is open and no bot runs when the wait is over.
        """

    def filed_call(self, packet_id: str) -> Call:
        """The call that is filed under this id. Raises GateError if there is none."""

    def filed_calls(self) -> list[Call]:
        """Every call that `filed_call` would give."""
