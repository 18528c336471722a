"""Runs approved actions: once, one at a time, each on a copy of its approved snapshot."""

import asyncio
import os
import shutil
from pathlib import Path

from gatebot.core.content import Content
from gatebot.core.money import amount_text
from gatebot.core.packet import Event, Packet, PacketKey
from gatebot.folder import Folder
from gatebot.jobs.child import Outcome, run_child
from gatebot.runtime.worker import IDLE, Worker
from gatebot.service.claim import Granted, finish_action, obstacle, spend
from gatebot.service.unit import Service
from gatebot.store.home import Home
from gatebot.store.policy import EVERYDAY_VARIABLES
from gatebot.workspace.layout import WorkspaceError


class ActionRunner(Worker):
    job = "run an action"
    lag = 0.1
    follows_polls = True

    def __init__(self, service: Service, home: Home) -> None:
        super().__init__()
        self._service = service
        self._home = home
        # Kept until it is committed, so that a full disk does not lose it.
        self._result: tuple[PacketKey, Outcome] | None = None
        shutil.rmtree(home.runs, ignore_errors=True)

    async def step(self) -> float:
        if not self._result and self._service.policy.actions:
            await self._run_next()
        if not self._result:
            return IDLE
        await self._report(*self._result)
        self._result = None
        return 0

    async def _run_next(self) -> None:
        async with self._service.begin() as unit:
            due = []
            for packet in await unit.tx.packets.approved_actions():
                if not await obstacle(unit, packet, accepts_edits=True) and (
                    content := await unit.approved_content(packet)
                ):
                    due.append((packet, content))
        for packet, content in due:
            try:
                await self._run(packet, content)
            except WorkspaceError:
                # Its own loops tell the owner, and the other workspaces go on.
                continue
            if self._result:
                return

    async def _run(self, packet: Packet, content: Content) -> None:
        service, home = self._service, self._home
        copy = home.runs / packet.approval
        try:
            await asyncio.to_thread(
                service.snapshots.copy_out, content, Folder(home.root), f"{home.runs.name}/{copy.name}"
            )
            async with service.begin() as unit:
                spent = await spend(unit, packet.key, packet.approval, "action", accepts_edits=True)
            if not isinstance(spent, Granted):
                return
            action = service.policy.actions[packet.action]
            choice = (packet.answer.choice if packet.answer else None) or ""
            command = action.command_for(content.manifest, choice, packet.approval)
            environment = _environment(packet, choice, copy) | action.env
            outcome = await run_child(
                command, copy, environment, action.timeout, service.secrets, home.action_trace
            )
            self._result = (packet.key, outcome)
        finally:
            shutil.rmtree(copy, ignore_errors=True)

    async def _report(self, key: PacketKey, outcome: Outcome) -> None:
        event, note = Event.SUCCEED, outcome.output
        if outcome.code != 0:
            event = Event.INTERRUPT if outcome.code is None else Event.FAIL
            note = f"The command {outcome.summary}.\n{outcome.output}".strip()
        async with self._service.begin() as unit:
            await finish_action(unit, key, event, note)


def _environment(packet: Packet, choice: str, copy: Path) -> dict[str, str]:
    inherited = {name: os.environ[name] for name in EVERYDAY_VARIABLES if name in os.environ}
    approvers = (packet.answer.also_by, packet.answer.by) if packet.answer else ()
    return inherited | {
        "GATEBOT_APPROVED_BY": ",".join(str(person.id) for person in approvers if person),
        "PWD": str(copy),
        "GATEBOT_APPROVAL_ID": packet.approval,
        "GATEBOT_PACKET_ID": packet.id,
        "GATEBOT_AMOUNT": "" if packet.approved_amount is None else amount_text(packet.approved_amount),
        "GATEBOT_CURRENCY": packet.currency or "",
        "GATEBOT_CHOICE": choice,
    }
