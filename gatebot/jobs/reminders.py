"""The one daily reminder, and word of packets that stay broken."""

from gatebot.core.packet import Packet, State
from gatebot.core.times import DAY, HOUR
from gatebot.jobs.digest import is_digest_due
from gatebot.runtime.worker import IDLE, Worker
from gatebot.service.outbox import post
from gatebot.service.unit import Service, Unit
from gatebot.workspace.check_ins import CheckIn


class ReminderSender(Worker):
    job = "send the reminder"
    lag = 10.0

    def __init__(self, service: Service) -> None:
        super().__init__()
        self._service = service

    async def step(self) -> float:
        service = self._service
        # By the last poll, so that nothing is listed that the owner has already answered.
        now, after = service.hearing.heard_at, service.settings.remind_after
        if now and service.store.meta.owner_ids(service.settings):
            async with service.begin() as unit:
                await _tell_of_broken(unit, now)
                if after is not None and _may_remind(unit, now):
                    await _remind(unit, now, after)
        return IDLE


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


async def _remind(unit: Unit, now: float, after: float) -> None:
    tx = unit.tx

    async def overdue(state: State) -> list[Packet]:
        # The digest lists the same, so on its day it stands for the reminder.
        is_listed = now - tx.meta.told_at.get("digest", 0) < DAY
        return [] if is_listed else await tx.packets.sent_before(state, now - after)

    waiting, unconfirmed = await overdue(State.WAITING), await overdue(State.UNCONFIRMED)
    unclaimed = [packet for packet in await overdue(State.APPROVED) if packet.wants_claim]
    # An agent that was retired on purpose is named once, not every day.
    silent = [
        (workspace, agent)
        for workspace, agent in unit.workspaces.check_ins()
        if agent.is_overdue(now, after) and agent.at > tx.meta.told_at.get(_subject(workspace, agent), 0)
    ]
    if not (waiting or unconfirmed or unclaimed or silent):
        return
    message = unit.message(
        "reminders.reminder",
        waiting=waiting,
        unconfirmed=unconfirmed,
        unclaimed=unclaimed,
        silent_agents=silent,
    )
    if waiting or unconfirmed:
        message = unit.service.notices.with_open_cards_button(message)
    await post(tx, message, slot="reminder")
    for subject in ("reminder", *(_subject(*agent) for agent in silent)):
        await tx.note_told(subject, now)


def _subject(workspace: str, check_in: CheckIn) -> str:
    return f"agent {check_in.agent} {workspace}".strip()
