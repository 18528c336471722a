"""Runs GATEBOT_ON_DECISION after an answer: never two at once, and once more if answers came meanwhile."""

import logging
from pathlib import Path

from gatebot.core.times import HOUR
from gatebot.jobs.child import run_child
from gatebot.runtime.worker import IDLE, Worker
from gatebot.service.outbox import post
from gatebot.service.unit import Service
from gatebot.service.workspaces import Workspace
from gatebot.settings import PREFIX, environment_without_settings

log = logging.getLogger(__name__)

TIMEOUT = HOUR


class AgentWaker(Worker):
    job = "wake the agent"
    lag = 0.1
    follows_polls = True

    def __init__(self, service: Service, trace: Path) -> None:
        super().__init__()
        self._service = service
        self._trace = trace
        # Also in the record, but a failed commit must not wake the agent over and over.
        self._woke_for: dict[str, int] = {}

    async def step(self) -> float:
        command = self._service.settings.on_decision
        if not command:
            return IDLE
        wait = IDLE
        for workspace in self._service.workspaces.open:
            if position := await self._answer_to_wake_for(workspace):
                await self._wake(command, workspace, position)
                wait = 0
        return wait

    async def _answer_to_wake_for(self, workspace: Workspace) -> int | None:
        service = self._service
        async with service.store.transaction() as tx:
            woke_for = self._woke_for.get(workspace.id) or (await tx.progress.of(workspace.id)).woke_for
            latest = await tx.entries.latest_answer_after(workspace.id, woke_for)
        if not latest or not service.hearing.has_heard((latest.at or 0) + service.settings.undo_window):
            return None
        if workspace.briefed_position >= latest.position:
            return latest.position
        return None

    async def _wake(self, command: tuple[str, ...], workspace: Workspace, position: int) -> None:
        # Not in the workspace, where an agent could leave a file for the command to pick up.
        outcome = await run_child(
            command, Path("/"), self._environment(workspace), TIMEOUT, self._service.secrets, self._trace
        )
        self._woke_for[workspace.id] = position
        async with self._service.begin() as unit:
            await unit.tx.progress.note(workspace.id, woke_for=position)
            if outcome.code != 0:
                log.warning("GATEBOT_ON_DECISION %s. %s", outcome.summary, outcome.output)
                message = unit.message(
                    "announcements.wake_failed",
                    workspace=workspace.id,
                    outcome=outcome.summary,
                    output=outcome.output,
                )
                await post(unit.tx, message, slot=f"wake {workspace.id}".strip())

    def _environment(self, workspace: Workspace) -> dict[str, str]:
        service = self._service
        environment = {f"{PREFIX}WORKSPACE": str(workspace.folder.root)}
        for name, value in environment_without_settings().items():
            holds_a_secret = any(secret in value for secret in service.settings.secrets)
            if not holds_a_secret and (name, value) not in service.policy.secret_variables:
                environment[name] = value
        return environment
