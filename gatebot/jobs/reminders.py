"""The one daily reminder, and word of packets that stay broken."""

from dataclasses import replace

from gatebot.core.packet import Packet, State
from gatebot.core.times import DAY, HOUR
from gatebot.daemon.loop import IDLE, Loop
from gatebot.jobs.digest import is_digest_due
from gatebot.service.outbox import post
from gatebot.store.database import Transaction
from gatebot.telegram.buttons import BRING_BACK
from gatebot.workspace.presence import check_ins


class Reminder(Loop):
    job = "send the reminder"
    lag = 10.0

    async def step(self) -> float:
        gate = self.gate
        # By the last poll, so that nothing is listed that the owner has already answered.
        if gate.destination and (now := gate.heard_at):
            async with gate.store.transaction() as tx:
                await self._tell_of_broken(tx, now)
                if (after := gate.settings.remind_after) is not None and self._may_remind(tx, now):
                    await self._remind(tx, now, after)
        return IDLE

    def _may_remind(self, tx: Transaction, now: float) -> bool:
        # Begun in quiet hours, it would come without a sound every night.
        is_a_bad_time = self.gate.is_quiet or is_digest_due(self.gate)
        return not is_a_bad_time and now - tx.meta.told_at.get("reminder", 0) >= DAY

    async def _tell_of_broken(self, tx: Transaction, now: float) -> None:
        told_up_to = tx.meta.told_at.get("invalid", 0)
        if packets := [
            p for p in await tx.packets.in_state(State.INVALID) if told_up_to < p.since <= now - HOUR
        ]:
            await post(tx, self.gate.message("notices.invalid", packets=packets))
            await tx.note_told("invalid", packets[-1].since)

    async def _remind(self, tx: Transaction, now: float, after: float) -> None:
        async def overdue(state: State) -> list[Packet]:
            # The digest lists the same, so on its day it stands for the reminder.
            is_listed = now - tx.meta.told_at.get("digest", 0) < DAY
            return [] if is_listed else await tx.packets.sent_before(state, now - after)

        waiting, unconfirmed = await overdue(State.WAITING), await overdue(State.UNCONFIRMED)
        unclaimed = [packet for packet in await overdue(State.APPROVED) if packet.wants_claim]
        # An agent that was retired on purpose is named once, not every day.
        silent = [
            agent
            for agent in check_ins(self.gate.folder)
            if agent.is_overdue(now, after) and agent.at > tx.meta.told_at.get(f"agent {agent.agent}", 0)
        ]
        if waiting or unconfirmed or unclaimed or silent:
            message = self.gate.message(
                "notices.reminder",
                waiting=waiting,
                unconfirmed=unconfirmed,
                unclaimed=unclaimed,
                silent_agents=silent,
            )
            buttons = BRING_BACK if waiting or unconfirmed else ()
            await post(tx, replace(message, buttons=buttons), slot="reminder")
            for subject in ("reminder", *(f"agent {agent.agent}" for agent in silent)):
                await tx.note_told(subject, now)
