"""Sends the digest, on its schedule and on request."""

import base64
from collections import Counter
from pathlib import Path

from gatebot.core.digest import Digest, by_day, count, median_wait
from gatebot.core.message import Message, Place
from gatebot.core.packet import Event, PacketKey, State
from gatebot.core.schedule import next_run
from gatebot.core.times import local_day
from gatebot.jobs.chart import draw_chart
from gatebot.runtime.worker import IDLE, Worker
from gatebot.service.caps import all_budgets
from gatebot.service.outbox import post
from gatebot.service.plan import all_plans
from gatebot.service.unit import Service, Unit


class DigestSender(Worker):
    job = "send the digest"
    lag = 0.1

    def __init__(self, service: Service, cache: Path) -> None:
        super().__init__()
        self._service = service
        self._cache = cache

    async def step(self) -> float:
        meta = self._service.store.meta
        if not meta.owner_ids(self._service.settings) or meta.digest_at is None:
            return IDLE
        if meta.digest_requests:
            await self._send(meta.digest_at, meta.digest_requests[0])
        elif is_digest_due(self._service):
            await self._send(meta.digest_at, None)
        else:
            return IDLE
        return 0

    async def _send(self, start: float, asked_in: Place | None) -> None:
        """One that was asked for is always sent, and leaves the schedule as it is."""
        async with self._service.begin() as unit:
            # One on request starts no new period, so it can take in this very second.
            digest = await gather(unit, start, unit.now + (1 if asked_in else 0))
        chart = await draw_chart(digest.days, self._cache) if digest.has_chart else None
        async with self._service.begin() as unit:
            tx = unit.tx
            if chart:
                await post(tx, Message(""), place=asked_in, picture_base64=base64.b64encode(chart).decode())
            if digest.has_news or asked_in:
                message = unit.message("digest.text", digest=digest)
                if digest.waiting or digest.unconfirmed:
                    message = self._service.notices.with_open_cards_button(message)
                await post(tx, message, place=asked_in)
            if asked_in:
                await tx.remember(digest_requests=tx.meta.digest_requests[1:])
            else:
                # More may have come while the chart was drawn.
                told = Counter({"/".join(key): number for key, number in digest.repeats.items()})
                await tx.remember(digest_at=digest.end, repeats=dict(Counter(tx.meta.repeats) - told))
                if digest.has_news:
                    await tx.note_told("digest", digest.end)


def is_digest_due(service: Service) -> bool:
    """By the last poll, so that it counts the answers that were waiting at Telegram."""
    settings, last = service.settings, service.store.meta.digest_at
    if not settings.digest or last is None:
        return False
    return next_run(settings.digest, settings.timezone, last) <= service.hearing.heard_at


async def gather(unit: Unit, start: float, end: float) -> Digest:
    tx = unit.tx
    happenings = await tx.entries.between(start, end)
    days_up = await tx.days_up.since(local_day(start, unit.zone))
    approved = await tx.packets.in_state(State.APPROVED, State.CLAIMED)
    failed = await tx.packets.in_state(State.FAILED)
    return Digest(
        start=start,
        end=end,
        counts=count(happenings),
        median_wait=median_wait(happenings),
        days=by_day(happenings, start, end, days_up, unit.zone),
        waiting=await tx.packets.in_state(State.WAITING),
        not_carried_out=[packet for packet in approved if packet.is_work],
        failed=[packet for packet in failed if packet.since >= start and packet.event is not Event.DROP],
        unconfirmed=await tx.packets.in_state(State.UNCONFIRMED),
        invalid=await tx.packets.in_state(State.INVALID),
        money=await tx.approvals.committed(unit.workspaces, start, end),
        budgets=await all_budgets(unit),
        plans=await all_plans(unit),
        repeats={PacketKey(*subject.split("/")): number for subject, number in tx.meta.repeats.items()},
    )
