"""Sends the digest, on its schedule and on request."""

import base64
from dataclasses import replace

from gatebot.core.digest import Digest, by_day, count, median_wait
from gatebot.core.message import Message, Place
from gatebot.core.packet import Event, State
from gatebot.core.schedule import next_run
from gatebot.core.times import local_day
from gatebot.daemon.gate import Gate
from gatebot.daemon.loop import IDLE, Loop
from gatebot.jobs.chart import draw_chart
from gatebot.service.caps import all_budgets
from gatebot.service.outbox import post
from gatebot.service.plan import standing_plan
from gatebot.store.database import Transaction
from gatebot.telegram.buttons import BRING_BACK


class DigestSender(Loop):
    job = "send the digest"
    lag = 0.1

    async def step(self) -> float:
        gate, meta = self.gate, self.gate.store.meta
        if not gate.destination or meta.digest_at is None:
            return IDLE
        if meta.digest_requests:
            await self._send(meta.digest_at, meta.digest_requests[0])
        elif is_digest_due(gate):
            await self._send(meta.digest_at, None)
        else:
            return IDLE
        return 0

    async def _send(self, start: float, asked_in: Place | None) -> None:
        """One that was asked for is always sent, and leaves the schedule as it is."""
        gate = self.gate
        async with gate.store.transaction() as tx:
            # One on request starts no new period, so it can take in this very second.
            digest = await gather(gate, tx, start, gate.clock() + (1 if asked_in else 0))
        chart = await draw_chart(digest.days, gate.home.cache) if digest.has_chart else None
        async with gate.store.transaction() as tx:
            if chart:
                await post(tx, Message(""), place=asked_in, picture_base64=base64.b64encode(chart).decode())
            if digest.has_news or asked_in:
                buttons = BRING_BACK if digest.waiting or digest.unconfirmed else ()
                await post(
                    tx, replace(gate.message("digest.text", digest=digest), buttons=buttons), place=asked_in
                )
            if asked_in:
                await tx.remember(digest_requests=tx.meta.digest_requests[1:])
            else:
                await tx.remember(digest_at=digest.end)
                if digest.has_news:
                    await tx.note_told("digest", digest.end)


def is_digest_due(gate: Gate) -> bool:
    """By the last poll, so that it counts the answers that were waiting at Telegram."""
    schedule, last = gate.settings.digest, gate.store.meta.digest_at
    return bool(schedule and last is not None and next_run(schedule, gate.zone, last) <= gate.heard_at)


async def gather(gate: Gate, tx: Transaction, start: float, end: float) -> Digest:
    happenings = await tx.entries.between(start, end)
    days_up = await tx.days_up.since(local_day(start, gate.zone))
    approved = await tx.packets.in_state(State.APPROVED, State.CLAIMED)
    failed = await tx.packets.in_state(State.FAILED)
    return Digest(
        start=start,
        end=end,
        counts=count(happenings),
        median_wait=median_wait(happenings),
        days=by_day(happenings, start, end, days_up, gate.zone),
        waiting=await tx.packets.in_state(State.WAITING),
        not_carried_out=[packet for packet in approved if not packet.is_plan],
        failed=[packet for packet in failed if packet.since >= start and packet.event is not Event.DROP],
        unconfirmed=await tx.packets.in_state(State.UNCONFIRMED),
        invalid=await tx.packets.in_state(State.INVALID),
        money=await tx.approvals.spent(start, end),
        budgets=await all_budgets(gate, tx),
        plan=await standing_plan(gate, tx),
    )
