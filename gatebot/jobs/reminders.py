"""The one daily reminder, and word of packets that stay broken or that the agent's runs do not move."""

import asyncio
from contextlib import suppress

from gatebot.core.errors import GateError
from gatebot.core.packet import Packet, State
from gatebot.core.secrets import mask
from gatebot.core.times import DAY, HOUR
from gatebot.jobs.digest import is_digest_due
from gatebot.runtime.worker import IDLE, Worker
from gatebot.service.outbox import post
from gatebot.service.pause import paused_workspaces
from gatebot.service.team import missing_owners
from gatebot.service.unit import Service, Unit
from gatebot.service.workspaces import Workspace
from gatebot.workspace.check_ins import CheckIn
from gatebot.workspace.wakes import Stall, stalls, still_stalled


class ReminderSender(Worker):
    job = "send the reminder"
    lag = 10.0

    def __init__(self, service: Service) -> None:
        super().__init__()
        self._service = service
        # Stalls that were over when looked at, so that their folders are not read at every step.
        self._over: set[Stall] = set()

    async def step(self) -> float:
        service = self._service
        # By the last poll, so that nothing is listed that the owner has already answered.
        now, after = service.hearing.heard_at, service.settings.remind_after
        if now and service.store.meta.owner_ids(service.settings):
            stalled = {
                workspace.id: await self._new_stalls(workspace) for workspace in service.workspaces.open
            }
            async with service.begin() as unit:
                await _tell_of_broken(unit, now)
                for workspace, found in stalled.items():
                    await _tell_of_stalls(unit, workspace, found)
                if after is not None and _may_remind(unit, now):
                    await _remind(unit, now, after)
        return IDLE

    async def _new_stalls(self, workspace: Workspace) -> list[Stall]:
        """Each is told of once, and in at most one message an hour."""
        now = self._service.clock.trusted_time()
        told_at = self._service.store.meta.told_at.get(_stall_subject(workspace.id), 0)
        found = stalls(workspace.folder)
        news = [one for one in found if told_at < one.wakes.stalled_at <= now and one not in self._over]
        if news and now - told_at >= HOUR:
            # If the bot's own files are damaged, it is about to write them again.
            with suppress(GateError, OSError):
                left = await asyncio.to_thread(still_stalled, workspace.folder, news, now)
                self._over |= set(news) - set(left)
                return left
        return []


def _may_remind(unit: Unit, now: float) -> bool:
    # Begun in quiet hours, it would come without a sound every night.
    is_a_bad_time = unit.settings.is_quiet(unit.now) or is_digest_due(unit.service)
    return not is_a_bad_time and now - unit.tx.meta.told_at.get("reminder", 0) >= DAY


async def _tell_of_broken(unit: Unit, now: float) -> None:
    told_up_to = unit.tx.meta.told_at.get("invalid", 0)
    broken = await unit.tx.packets.in_state(State.INVALID)
    if packets := [packet for packet in broken if told_up_to < packet.since <= now - HOUR]:
        await post(unit.tx, unit.message("reminders.invalid", packets=packets))
        await unit.tx.note_told("invalid", packets[-1].since)


async def _tell_of_stalls(unit: Unit, workspace: str, news: list[Stall]) -> None:
    if not news:
        return
    packets = await unit.tx.packets.named(workspace, {stall.packet_id for stall in news})
    keys = {stall.key for stall in news}
    errors = (stall.wakes.error for stall in news)
    message = unit.message(
        "reminders.stalled",
        workspace=workspace,
        agents=sorted({stall.agent for stall in news}),
        packets=list(packets.values()),
        instructions=[one for one in await unit.tx.instructions.in_force(workspace) if one.id in keys],
        errors=sorted({mask(error) for error in errors if error}),
    )
    await post(unit.tx, message)
    await unit.tx.note_told(_stall_subject(workspace), unit.now)


def _stall_subject(workspace: str) -> str:
    return f"stalls {workspace}".strip()


async def _remind(unit: Unit, now: float, after: float) -> None:
    tx = unit.tx

    # The digest lists the same, so on its day it stands for the reminder.
    is_listed = now - tx.meta.told_at.get("digest", 0) < DAY

    async def overdue(state: State) -> list[Packet]:
        if is_listed:
            return []
        return await tx.packets.sent_before(state, now - after)

    waiting, unconfirmed = await overdue(State.WAITING), await overdue(State.UNCONFIRMED)
    approved = await overdue(State.APPROVED)
    held = [packet for packet in approved if packet.hold]
    pauses = await paused_workspaces(unit)
    paused = {workspace.id for workspace in pauses}
    ready = [packet for packet in approved if packet.wants_claim and not packet.hold]
    unclaimed = [packet for packet in ready if packet.workspace not in paused]
    is_long_pause = any(at <= now - after for at in pauses.values())
    in_force = [] if is_listed else await tx.instructions.in_force()
    instructions = [one for one in in_force if one.is_open and one.at <= now - after]
    # An agent that was retired on purpose is named once, not every day.
    silent = [
        (workspace, agent)
        for workspace, agent in unit.workspaces.check_ins()
        if agent.is_overdue(now, after) and agent.at > tx.meta.told_at.get(_subject(workspace, agent), 0)
    ]
    if not (waiting or unconfirmed or held or ready or silent or instructions or is_long_pause):
        return
    message = unit.message(
        "reminders.reminder",
        waiting=waiting,
        unconfirmed=unconfirmed,
        held=held,
        unclaimed=unclaimed,
        silent_agents=silent,
        pauses=pauses,
        instructions=instructions,
        halves=[(one, await missing_owners(unit, one)) for one in (*waiting, *unconfirmed) if one.first],
    )
    if waiting or unconfirmed:
        message = unit.service.messages.with_open_cards_button(message)
    await post(tx, message, slot="reminder")
    for subject in ("reminder", *(_subject(*agent) for agent in silent)):
        await tx.note_told(subject, now)


def _subject(workspace: str, check_in: CheckIn) -> str:
    return f"agent {check_in.agent} {workspace}".strip()
