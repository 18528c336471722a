"""Runs GATEBOT_ON_DECISION after an answer: never two at once, and once more if answers came meanwhile."""

import logging
from pathlib import Path

from gatebot.core.times import HOUR
from gatebot.daemon.gate import Gate
from gatebot.daemon.loop import IDLE, Loop
from gatebot.jobs.child import run_child
from gatebot.service.outbox import post
from gatebot.settings import PREFIX, environment_without_settings
from gatebot.sync.gate_md_writer import GateMdWriter

log = logging.getLogger(__name__)

TIMEOUT = HOUR


class AgentWaker(Loop):
    job = "wake the agent"
    lag = 0.1

    def __init__(self, gate: Gate, briefer: GateMdWriter) -> None:
        super().__init__(gate)
        self._briefer = briefer
        # Also in the record, but a failed commit must not wake the agent over and over.
        self._woke_for = gate.store.meta.woke_for

    async def step(self) -> float:
        gate = self.gate
        if not gate.settings.on_decision:
            return IDLE
        async with gate.store.transaction() as tx:
            latest = await tx.entries.latest_answer(self._woke_for)
        if not latest or (latest.at or 0) + gate.settings.undo_window > gate.heard_at:
            return IDLE
        await self._briefer.step()
        # Not in the workspace, where an agent could leave a file for the command to pick up.
        outcome = await run_child(
            gate.settings.on_decision,
            Path("/"),
            self._environment(),
            TIMEOUT,
            gate.secrets,
            gate.home.wake_trace,
        )
        self._woke_for = latest.position
        async with gate.store.transaction() as tx:
            await tx.remember(woke_for=latest.position)
            if outcome.code != 0:
                log.warning("GATEBOT_ON_DECISION %s. %s", outcome.summary, outcome.output)
                notice = gate.message("notices.wake_failed", outcome=outcome.summary, output=outcome.output)
                await post(tx, notice, slot="wake")
        return 0

    def _environment(self) -> dict[str, str]:
        gate, actions_own = self.gate, self.gate.secret_variables
        return {
            name: value
            for name, value in environment_without_settings().items()
            if not any(secret in value for secret in gate.settings.secrets)
            and (name, value) not in actions_own
        } | {f"{PREFIX}WORKSPACE": str(gate.folder.root)}
