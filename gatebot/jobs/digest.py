"""Sends the digest, on its schedule and on request."""

import base64
import re
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from gatebot.core.digest import Digest, Review, Work, by_day, by_title, count, median_wait, spending
from gatebot.core.message import Message, Place
from gatebot.core.packet import PacketKey, State
from gatebot.core.schedule import next_run
from gatebot.core.text import width
from gatebot.core.times import local_day
from gatebot.jobs.chart import draw_chart
from gatebot.runtime.worker import IDLE, Worker
from gatebot.service.caps import all_budgets
from gatebot.service.outbox import post
from gatebot.service.plan import all_plans
from gatebot.service.unit import Service, Unit
from gatebot.store.records import Approval

_MAX_MESSAGE = 4096
# What a phone shows of one message, with its button.
_SCREEN_LINES, _SCREEN_COLUMNS = 28, 38
# Rows to a list, and workspaces, from the fullest digest to one that always fits.
_SIZES = ((5, 8), (3, 8), (2, 8), (1, 8), (0, 8), (0, 4), (0, 2))


class DigestSender(Worker):
    job = "send the digest"
    lag = 0.1
    follows_polls = True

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
            told = Counter(unit.tx.meta.repeats)
        chart = await draw_chart(digest.days, self._cache) if digest.has_chart else None
        async with self._service.begin() as unit:
            tx = unit.tx
            if chart:
                await post(tx, Message(""), place=asked_in, picture_base64=base64.b64encode(chart).decode())
            if digest.has_news or asked_in:
                message = digest_message(digest, unit.message)
                if digest.backlog.waiting or digest.backlog.unconfirmed:
                    message = self._service.messages.with_open_cards_button(message)
                await post(tx, message, place=asked_in)
            if asked_in:
                await tx.remember(digest_requests=tx.meta.digest_requests[1:])
            else:
                # More may have come while the chart was drawn.
                await tx.remember(digest_at=digest.end, repeats=dict(Counter(tx.meta.repeats) - told))
                if digest.has_news:
                    await tx.note_told("digest", digest.end)


def is_digest_due(service: Service) -> bool:
    """By the last poll, so that it counts the answers that were waiting at Telegram."""
    settings, last = service.settings, service.store.meta.digest_at
    if not settings.digest or last is None:
        return False
    return next_run(settings.digest, settings.timezone, last) <= service.hearing.heard_at


def digest_message(digest: Digest, render: Callable[..., Message]) -> Message:
    """Lists shorten to fit one screen, but lose their last row only to fit one message."""
    for rows, workspaces in _SIZES:
        message = render("digest.text", digest=digest, rows=rows, workspaces=workspaces)
        # Markup is measured too, which errs on the safe side.
        if width(message.html) <= _MAX_MESSAGE and (rows <= 1 or _fits_a_screen(message)):
            break
    return message


def _fits_a_screen(message: Message) -> bool:
    lines = re.sub("<[^>]*>", "", message.html).split("\n")
    return sum(len(line) // _SCREEN_COLUMNS + 1 for line in lines) <= _SCREEN_LINES


async def gather(unit: Unit, start: float, end: float) -> Digest:
    tx = unit.tx
    entries = await tx.entries.between(start, end)
    days_up = await tx.days_up.since(local_day(start, unit.zone))
    return Digest(
        start=start,
        end=end,
        counts=count(entries),
        median_wait=median_wait(entries),
        days=by_day(entries, start, end, days_up, unit.zone),
        backlog=await tx.packets.backlog(None, failed_since=start),
        money=await tx.approvals.approved_between(start, end),
        budgets=await all_budgets(unit),
        plans=await all_plans(unit),
        reviews=await _reviews(unit, start, end),
        by_delegates=[(one.by, _work(one)) for one in await tx.approvals.by_delegates(start, end)],
    )


async def _reviews(unit: Unit, start: float, end: float) -> list[Review]:
    """Paused workspaces come first, so that a digest that is cut short still shows them."""
    tx = unit.tx
    moved = await tx.approvals.moved_between(start, end)
    uses = await tx.approvals.standing_uses(start, end)
    repeats = {PacketKey(*subject.split("/")): number for subject, number in tx.meta.repeats.items()}
    reviews = []
    for key, workspace in unit.workspaces.items():
        own = [approval for approval in moved if approval.workspace == key]
        # Routine work has a list of its own, so it gives way here.
        own.sort(key=lambda approval: (not _work(approval).is_overspent, bool(approval.standing)))
        review = Review(
            workspace=key,
            paused_at=None if workspace.is_removed else (await tx.progress.of(key)).paused_at,
            carried_out=[_work(approval) for approval in own if approval.state is State.DONE],
            spending=spending([_work(approval) for approval in own]),
            let_through=by_title([_work(use) for use in uses if use.workspace == key]),
            instructions=[one for one in await tx.instructions.in_force(key) if one.is_open],
            repeats={of.id: number for of, number in repeats.items() if of.workspace == key},
        )
        if review.has_news:
            reviews.append(review)
    return sorted(reviews, key=lambda review: review.paused_at is None)


def _work(approval: Approval) -> Work:
    return Work(approval.title, approval.amount, approval.currency, approval.spent, approval.note)
