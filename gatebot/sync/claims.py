"""Serves a claim: copy the snapshot, take the request, commit, and only then reply."""

import asyncio
import hashlib
import json
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import NamedTuple

from gatebot.core.briefing import next_step, step_after_claim
from gatebot.core.content import Content
from gatebot.core.errors import WrongKindOfClaim
from gatebot.core.fields import MANIFEST
from gatebot.core.packet import Packet, State
from gatebot.core.times import utc_text
from gatebot.service.claim import LONGEST_WAIT, Granted, NotYet, Refused, may_repeat, obstacle, spend
from gatebot.service.unit import Service
from gatebot.service.workspaces import Workspace
from gatebot.workspace.commands.check import ClaimRequest
from gatebot.workspace.facts import packet_facts
from gatebot.workspace.layout import CLAIMS, PACKETS
from gatebot.workspace.requests import Reply

_FROM_THE_ENTRY = (
    "owner_words",
    "owner_files",
    "choice",
    "amount",
    "currency",
    "not_authorized",
    "expires_utc",
)
_WRONG_KIND = {
    True: "The packet with this call's id is no call, so its approval does not cover it",
    False: "It is a call, which is not claimed by hand. {step}",
}
_NOT_RECORDED = "The bot could not record the claim, so nothing was spent. Do not act; run the claim again."
_KEY_IS_USED = "This key has already been used for a claim. Do not act; a new claim needs a new key."


class Caller(NamedTuple):
    """`take` is called just before the commit, and says whether the caller is still there."""

    take: Callable[[], bool]
    is_another_user: bool = False
    # One on another machine fetches the files itself.
    needs_copy: bool = True


class Claims:
    def __init__(
        self, service: Service, workspace: Workspace, look: Callable[[str], Awaitable[Packet]]
    ) -> None:
        """`look` gives a packet's state with its folder read afresh."""
        self._service = service
        self._workspace = workspace
        self._folder = workspace.folder
        self._look = look
        # Rivals for these packets are told to ask again, so that only one copy is made.
        self._being_claimed: set[str] = set()

    async def serve(self, request: ClaimRequest, caller: Caller) -> Reply | None:
        """None if the caller has given up."""
        async with self._service.begin() as unit:
            found = await unit.tx.packets.named(self._workspace.id, [request.id])
            packet = found.get(request.id) or Packet(request.id, self._workspace.id)
            is_right_kind = request.is_call == bool(packet.call_via)
            if packet.state is State.APPROVED and not is_right_kind:
                raise WrongKindOfClaim(_WRONG_KIND[request.is_call].format(step=next_step(packet)))
            if packet.state is State.APPROVED and packet.covers != request.covers:
                return packet_facts(replace(packet, state=State.CHANGED))
            spent = await unit.tx.approvals.spent_by(self._workspace.id, request.key)
            result: Granted | NotYet | Refused | None = Refused(packet)
            if spent:
                if is_right_kind and await may_repeat(unit, packet, spent, request.accept_edits):
                    result = Granted(packet)
            elif not packet.action:
                result = await obstacle(unit, packet, request.accept_edits)
        if not self._service.clock.is_trusted:
            result = NotYet(unit.now, needs_telegram=True)
        elif result is None and request.id in self._being_claimed:
            result = NotYet(unit.now)
        elif result is None:
            self._being_claimed.add(request.id)
            try:
                result = await self._copy_and_spend(request, caller, packet)
            finally:
                self._being_claimed.remove(request.id)
        if result is None:
            return None
        if isinstance(result, NotYet):
            return self._not_yet(packet, result)
        if isinstance(result, Granted):
            return await self.recorded_reply(request.key)
        if spent and packet.state is State.APPROVED:
            return packet_facts(packet) | {"state": State.CLAIMED.value, "next": _KEY_IS_USED}
        return await self._refusal(result.packet)

    async def recorded_reply(self, key: str) -> Reply:
        """The reply to a claim that was taken, going by the record, which a crash cannot have changed."""
        async with self._service.begin() as unit:
            approval = await unit.tx.approvals.spent_by(self._workspace.id, key)
            if not approval:
                return {"fault": _NOT_RECORDED}
            packet = await unit.tx.packets.require(*approval.packet_key)
            content = await unit.approved_content(packet)
            entry = json.loads((await unit.tx.entries.with_id(approval.packet_key, approval.id)).text)
        if (packet.state, packet.approval) != (State.CLAIMED, approval.id) or not content:
            return await self._refusal(packet)
        granted = replace(packet, state=State.AMENDED if packet.amendment else State.APPROVED)
        facts = packet_facts(granted) | {name: entry[name] for name in _FROM_THE_ENTRY}
        return facts | {
            "approved_by": [entry[name] for name in ("also_by", "by") if name in entry],
            "can_withdraw": False,
            "next": step_after_claim(packet),
            "path": _copy_path(approval.id, key),
            "files": [file.path for file in _to_copy(content).files],
        }

    async def _copy_and_spend(
        self, request: ClaimRequest, caller: Caller, packet: Packet
    ) -> Granted | NotYet | Refused | None:
        async with self._service.begin() as unit:
            # A repeat that overlapped the first request must leave that one's copy alone.
            if await unit.tx.approvals.spent_by(self._workspace.id, request.key):
                return NotYet(unit.now)
            content = await unit.approved_content(packet)
        assert content, "an amendment that a restore lost is never approved"
        copy = _copy_path(packet.approval, request.key)
        is_taken = False

        def take() -> bool:
            nonlocal is_taken
            is_taken = caller.take()
            return is_taken

        try:
            if caller.needs_copy:
                await asyncio.to_thread(self._copy_out, caller, packet, _to_copy(content), copy)
            async with self._service.begin() as unit:
                # The key may have claimed another packet while this one was copied.
                if await unit.tx.approvals.spent_by(self._workspace.id, request.key):
                    return NotYet(unit.now)
                return await spend(unit, packet.key, packet.approval, request.key, request.accept_edits, take)
        finally:
            if not is_taken:
                await asyncio.to_thread(self._folder.remove, copy)

    def _copy_out(self, caller: Caller, packet: Packet, content: Content, copy: str) -> None:
        """If any of the packet's files is private, the copy is only for the bot and the run that claims."""
        folder = self._folder
        paths = [MANIFEST, *(file.path for file in content.files)]
        if any(folder.is_private(f"{PACKETS}/{packet.id}/{path}") for path in paths):
            folder.make(CLAIMS)
            folder = folder.private(with_group=caller.is_another_user)
        self._service.snapshots.copy_out(content, folder, copy)

    def _not_yet(self, packet: Packet, wait: NotYet) -> Reply:
        left = wait.until - self._service.clock()
        retry_at = utc_text(wait.until + 1)
        step = f"It is approved, but the owner can still undo that. Do not act; claim it after {retry_at}."
        return packet_facts(packet) | {
            "state": State.WAITING.value,
            "next": step,
            "retry_at_utc": retry_at,
            "should_wait": left <= LONGEST_WAIT,
            "needs_telegram": wait.needs_telegram or not self._service.hearing.is_working,
        }

    async def _refusal(self, refused: Packet) -> Reply:
        seen = await self._look(refused.id)
        if seen.state not in (State.APPROVED, State.AMENDED):
            return packet_facts(seen)
        # Either the record knows more than the folder shows, or an approval has only just come.
        if refused.approval == seen.approval and refused.state is not State.APPROVED:
            return packet_facts(refused)
        return self._not_yet(seen, NotYet(self._service.clock()))


def _to_copy(content: Content) -> Content:
    """A call runs on its files where they lie."""
    return replace(content, files=()) if content.call else content


def _copy_path(approval: str, key: str) -> str:
    """The key is the caller's own text, so only its hash goes into a path."""
    return f"{CLAIMS}/{approval}-{hashlib.sha256(key.encode()).hexdigest()[:6]}"
