"""Serves a claim: copy the snapshot, take the request, commit, and only then answer."""

import asyncio
import json
import os
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Any

from gatebot.core.briefing import next_step, step_after_claim
from gatebot.core.content import Content
from gatebot.core.errors import GateError
from gatebot.core.fields import MANIFEST
from gatebot.core.packet import Packet, State
from gatebot.core.times import utc_text
from gatebot.service.claim import LONGEST_WAIT, Granted, NotYet, Refused, obstacle, spend
from gatebot.service.unit import Service
from gatebot.service.workspaces import Workspace
from gatebot.workspace.commands.check import ClaimRequest
from gatebot.workspace.facts import packet_facts
from gatebot.workspace.layout import CLAIMS, PACKETS
from gatebot.workspace.requests import REQUEST, TAKEN, request_path

Answer = dict[str, Any]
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

    async def serve(self, name: str, request: ClaimRequest) -> Answer | None:
        """None if the command has given up."""
        packet_id, accepts_edits = request.id, request.accept_edits
        async with self._service.begin() as unit:
            found = await unit.tx.packets.named(self._workspace.id, [packet_id])
            packet = found.get(packet_id) or Packet(packet_id, self._workspace.id)
            result: Granted | NotYet | Refused | None = Refused(packet)
            if packet.state is State.APPROVED and request.is_call != bool(packet.call_via):
                raise GateError(_WRONG_KIND[request.is_call].format(step=next_step(packet)))
            if not packet.action:
                result = await obstacle(unit, packet, accepts_edits)
        if not self._service.clock.is_trusted:
            result = NotYet(unit.now, needs_telegram=True)
        elif result is None and packet_id in self._being_claimed:
            result = NotYet(unit.now)
        elif result is None:
            self._being_claimed.add(packet_id)
            try:
                result = await self._copy_and_spend(name, packet, accepts_edits)
            finally:
                self._being_claimed.remove(packet_id)
        if isinstance(result, NotYet):
            return self._not_yet(packet, result)
        if isinstance(result, Refused):
            return await self._refusal(result.packet)
        return await self.answer_taken(name) if result else None

    async def answer_taken(self, name: str) -> Answer:
        """The answer to a request that was taken, going by the record, which a crash cannot have changed."""
        async with self._service.begin() as unit:
            approval = await unit.tx.approvals.spent_by(self._workspace.id, name)
            if not approval:
                return {"fault": _NOT_RECORDED}
            packet = await unit.tx.packets.require(*approval.packet_key)
            content = await unit.approved_content(packet)
            entry = json.loads((await unit.tx.entries.with_id(approval.packet_key, approval.id)).text)
        if (packet.state, packet.approval) != (State.CLAIMED, approval.id) or not content:
            return await self._refusal(packet)
        facts = packet_facts(replace(packet, state=State.AMENDED if packet.amendment else State.APPROVED)) | {
            name: entry[name] for name in _FROM_THE_ENTRY
        }
        return facts | {
            "next": step_after_claim(packet),
            "path": _copy_path(approval.id, name),
            "files": [file.path for file in content.files],
        }

    async def _copy_and_spend(
        self, name: str, packet: Packet, accepts_edits: bool
    ) -> Granted | NotYet | Refused | None:
        copy, is_taken = _copy_path(packet.approval, name), False

        def take() -> bool:
            nonlocal is_taken
            try:
                self._folder.rename(request_path(name, REQUEST), request_path(name, TAKEN), durable=False)
            except FileNotFoundError:
                return False
            is_taken = True
            return True

        try:
            async with self._service.begin() as unit:
                content = await unit.approved_content(packet)
            assert content, "an amendment that a restore lost is never approved"
            await asyncio.to_thread(self._copy_out, name, packet, content, copy)
            async with self._service.begin() as unit:
                return await spend(unit, packet.key, packet.approval, name, accepts_edits, take)
        finally:
            if not is_taken:
                await asyncio.to_thread(self._folder.remove, copy)

    def _copy_out(self, name: str, packet: Packet, content: Content, copy: str) -> None:
        """If any of the packet's files is private, the copy is only for the bot and the run that claims."""
        folder = self._folder
        paths = [MANIFEST, *(file.path for file in content.files)]
        if any(folder.is_private(f"{PACKETS}/{packet.id}/{path}") for path in paths):
            folder.make(CLAIMS)
            request = folder.stat(request_path(name, REQUEST))
            folder = folder.private(with_group=request is not None and request.st_uid != os.geteuid())
        self._service.snapshots.copy_out(content, folder, copy)

    def _not_yet(self, packet: Packet, wait: NotYet) -> Answer:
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

    async def _refusal(self, refused: Packet) -> Answer:
        seen = await self._look(refused.id)
        if seen.state not in (State.APPROVED, State.AMENDED):
            return packet_facts(seen)
        # Either the record knows more than the folder shows, or an approval has only just come.
        if refused.approval == seen.approval and refused.state is not State.APPROVED:
            return packet_facts(refused)
        return self._not_yet(seen, NotYet(self._service.clock()))


def _copy_path(approval: str, name: str) -> str:
    return f"{CLAIMS}/{approval}-{name[-6:]}"
