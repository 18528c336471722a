"""The digest's figures, worked out from what was recorded in a period."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta, tzinfo
from decimal import Decimal
from statistics import median

from gatebot.core.caps import Budget
from gatebot.core.instruction import Instruction
from gatebot.core.money import total
from gatebot.core.packet import Event, Packet
from gatebot.core.plan import Plan, is_plan_topic
from gatebot.core.times import local_day

MAX_CHART_DAYS = 31
ANSWERS = {
    Event.APPROVE: "approved",
    Event.AMEND: "approved",
    Event.SHELVE: "shelved",
    Event.MODIFY: "modify",
}
_COUNTED = ANSWERS | {
    Event.ANSWER: "answered",
    Event.RETRY: "retried",
    Event.UNDO: "reopened",
    Event.REOPEN: "reopened",
    Event.DEADLINE: "expired",
    Event.LAPSE: "lapsed",
    Event.CHANGE: "superseded",
    Event.VOID: "superseded",
    Event.WITHDRAW: "superseded",
    Event.BREAK: "superseded",
}


@dataclass(frozen=True)
class DigestEntry:
    """One entry. `waited` is set for the first answer to a card."""

    event: Event
    at: float
    waited: float | None
    topic: str = ""


@dataclass(frozen=True)
class Day:
    """`answers` is None for a day on which the bot was down."""

    day: date
    answers: dict[str, int] | None


@dataclass(frozen=True)
class Shortlist:
    """How many packets there are, and the first few."""

    count: int = 0
    listed: Sequence[Packet] = ()

    def __bool__(self) -> bool:
        return self.count > 0


@dataclass(frozen=True)
class Backlog:
    """The packets that someone has yet to act on. `unsent` are among those that wait."""

    waiting: Shortlist
    unsent: Shortlist
    being_revised: Shortlist
    on_hold: Shortlist
    not_picked_up: Shortlist
    under_way: Shortlist
    unconfirmed: Shortlist
    failed: Shortlist
    broken: Shortlist

    @property
    def has_news(self) -> bool:
        approved = (self.on_hold, self.not_picked_up, self.under_way, self.unconfirmed, self.failed)
        return bool(self.waiting or self.broken) or any(approved)


@dataclass(frozen=True)
class Work:
    """An approval, and what a run said of it."""

    title: str
    amount: Decimal | None = None
    currency: str | None = None
    spent: Decimal | None = None
    note: str = ""

    @property
    def is_overspent(self) -> bool:
        return self.spent is not None and self.spent > (self.amount or 0)


@dataclass(frozen=True)
class Review:
    """One workspace's part of the digest."""

    workspace: str
    paused_at: float | None = None
    carried_out: Sequence[Work] = ()
    # For each currency, the sums over the work that said what it spent.
    spending: Sequence[Work] = ()
    # What standing approvals let through: the sums for each title, with the number of uses.
    let_through: Sequence[tuple[Work, int]] = ()
    instructions: Sequence[Instruction] = ()
    # How many were not sent, by the id of the packet that they repeat.
    repeats: dict[str, int] = field(default_factory=dict)

    @property
    def has_news(self) -> bool:
        parts = (self.carried_out, self.spending, self.let_through, self.instructions, self.repeats)
        return self.paused_at is not None or any(parts)


@dataclass(frozen=True)
class Digest:
    start: float
    end: float
    counts: dict[str, int]
    median_wait: float | None
    days: list[Day]
    backlog: Backlog
    money: dict[str | None, Decimal]
    budgets: list[Budget]
    # Each with its workspace.
    plans: list[tuple[str, Plan]]
    # Only of the workspaces that have news.
    reviews: list[Review]
    # What delegates approved, each with the name of who did.
    by_delegates: Sequence[tuple[str, Work]] = ()

    @property
    def has_news(self) -> bool:
        return bool(self.counts or self.reviews) or self.backlog.has_news

    @property
    def down_days(self) -> list[date]:
        return [day.day for day in self.days if day.answers is None]

    @property
    def has_chart(self) -> bool:
        return len(self.days) > 1 and any(day.answers for day in self.days)


def count(entries: Sequence[DigestEntry]) -> dict[str, int]:
    """A plan stands while its next revision waits, so its approval is not counted as void."""
    counts: Counter[str] = Counter()
    for entry in entries:
        kind = _COUNTED.get(entry.event)
        if kind and not (kind == "superseded" and is_plan_topic(entry.topic)):
            counts[kind] += 1
    return dict(counts)


def spending(work: Sequence[Work]) -> list[Work]:
    by_currency: dict[str | None, list[Work]] = {}
    for one in work:
        if one.spent is not None:
            by_currency.setdefault(one.currency, []).append(one)
    return [
        Work("", _sum([one.amount for one in same]), currency, _sum([one.spent for one in same]))
        for currency, same in by_currency.items()
    ]


def by_title(work: Sequence[Work]) -> list[tuple[Work, int]]:
    """The most frequent first."""
    amounts: dict[tuple[str, str | None], list[Decimal | None]] = {}
    for one in work:
        amounts.setdefault((one.title, one.currency), []).append(one.amount)
    sums = [(Work(title, _sum(same), currency), len(same)) for (title, currency), same in amounts.items()]
    return sorted(sums, key=lambda pair: -pair[1])


def _sum(amounts: Sequence[Decimal | None]) -> Decimal | None:
    stated = [amount for amount in amounts if amount is not None]
    return total(stated) if stated else None


def median_wait(entries: Sequence[DigestEntry]) -> float | None:
    waits = [entry.waited for entry in entries if entry.waited is not None]
    return median(waits) if waits else None


def by_day(
    entries: Sequence[DigestEntry], start: float, end: float, days_up: Collection[date], zone: tzinfo
) -> list[Day]:
    answers: dict[date, Counter[str]] = {}
    for entry in entries:
        if entry.event in ANSWERS:
            answers.setdefault(local_day(entry.at, zone), Counter())[ANSWERS[entry.event]] += 1
    last = local_day(end, zone)
    length = min((last - local_day(start, zone)).days + 1, MAX_CHART_DAYS)
    days = (last - timedelta(days=back) for back in reversed(range(length)))
    return [
        Day(day, dict(answers.get(day, {})) if day in days_up or day in answers else None) for day in days
    ]
