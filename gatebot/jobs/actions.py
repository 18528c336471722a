"""Runs approved actions: once, one at a time, each on a copy of its approved snapshot."""

import asyncio
import os
import shutil
from pathlib import Path

from gatebot.core.content import Content
from gatebot.core.evidence import from_folder
from gatebot.core.money import amount_text
from gatebot.core.packet import Event, Packet, State
from gatebot.daemon.gate import EVERYDAY_VARIABLES, Gate
from gatebot.daemon.loop import IDLE, Loop
from gatebot.jobs.child import Outcome, run_child
from gatebot.service.ledger import Ledger
from gatebot.service.reading import read_for_approval
from gatebot.store.database import Transaction


class ActionRunner(Loop):
    job = "run an action"
    lag = 0.1

    def __init__(self, gate: Gate) -> None:
        super().__init__(gate)
        # Kept until it is committed, so that a full disk does not lose it.
        self._result: tuple[str, Outcome] | None = None

    async def load(self) -> None:
        """An action that was running, or that ran after a backup was made, never runs again by itself."""
        in_doubt = (State.CLAIMED, State.APPROVED) if self.gate.home.restored.exists() else (State.CLAIMED,)
        async with self.gate.store.transaction() as tx:
            for packet in await tx.packets.in_state(*in_doubt):
                if packet.action:
                    await Ledger(self.gate, tx).progress(packet, Event.INTERRUPT)
        self.gate.home.restored.unlink(missing_ok=True)
        shutil.rmtree(self.gate.home.runs, ignore_errors=True)

    async def step(self) -> float:
        if not self._result and self.gate.policy.actions and (due := await self._next_due()):
            await self._run(*due)
        if not self._result:
            return IDLE
        await self._report(*self._result)
        self._result = None
        return 0

    async def _next_due(self) -> tuple[Packet, Content] | None:
        gate = self.gate
        async with gate.store.transaction() as tx:
            for packet in await tx.packets.approved_actions():
                if not await self._undo_had_its_chance(tx, packet):
                    continue
                # This also binds it to the command that the card showed.
                if from_folder(packet, await read_for_approval(gate, tx, packet)) is None:
                    return packet, await tx.revisions.content_of(packet, gate.zone)
                gate.rereads.add(packet.id)
        return None

    async def _undo_had_its_chance(self, tx: Transaction, packet: Packet) -> bool:
        """The window counts from when the card showed Undo, and the chat must have been heard since."""
        gate = self.gate
        card = await tx.cards.current(packet.id)
        if not card or card.is_stale or card.after > tx.meta.published:
            return False
        window_ends = max(packet.since, card.edited_at) + gate.settings.undo_window
        gate.listen_until = max(gate.listen_until, window_ends)
        return gate.heard_at >= window_ends

    async def _run(self, packet: Packet, content: Content) -> None:
        gate = self.gate
        action = gate.policy.actions[packet.action]
        choice = (packet.answer.choice if packet.answer else None) or ""
        command = action.command_for(content.manifest, choice, packet.approval)
        copy = gate.home.runs / packet.approval
        try:
            await asyncio.to_thread(gate.snapshots.copy_out, content, copy)
            if await self._claim(packet):
                environment = _environment(packet, choice, copy) | action.env
                self._result = (
                    packet.id,
                    await run_child(
                        command, copy, environment, action.timeout, gate.secrets, gate.home.action_trace
                    ),
                )
        finally:
            shutil.rmtree(copy, ignore_errors=True)

    async def _claim(self, packet: Packet) -> bool:
        async with self.gate.store.transaction() as tx:
            ledger = Ledger(self.gate, tx)
            latest = await ledger.settle(await tx.packets.require(packet.id))
            if latest.turn == packet.turn:
                await ledger.progress(latest, Event.CLAIM)
        return latest.turn == packet.turn

    async def _report(self, packet_id: str, outcome: Outcome) -> None:
        event = {0: Event.SUCCEED, None: Event.INTERRUPT}.get(outcome.code, Event.FAIL)
        note = (
            outcome.output
            if outcome.code == 0
            else f"The command {outcome.summary}.\n{outcome.output}".strip()
        )
        async with self.gate.store.transaction() as tx:
            await Ledger(self.gate, tx).progress(await tx.packets.require(packet_id), event, note)


def _environment(packet: Packet, choice: str, copy: Path) -> dict[str, str]:
    inherited = {name: os.environ[name] for name in EVERYDAY_VARIABLES if name in os.environ}
    return inherited | {
        "PWD": str(copy),
        "GATEBOT_APPROVAL_ID": packet.approval,
        "GATEBOT_PACKET_ID": packet.id,
        "GATEBOT_AMOUNT": "" if packet.amount is None else amount_text(packet.amount),
        "GATEBOT_CURRENCY": packet.currency or "",
        "GATEBOT_CHOICE": choice,
    }
