"""The digest's figures, worked out from what was recorded in a period."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta, tzinfo
from decimal import Decimal
from statistics import median

from gatebot.core.caps import Budget
from gatebot.core.packet import Event, Packet, PacketKey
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
    Event.RETRY: "retried",
    Event.UNDO: "reopened",
    Event.REOPEN: "reopened",
    Event.DEADLINE: "expired",
    Event.LAPSE: "lapsed",
    Event.CHANGE: "superseded",
    Event.WITHDRAW: "superseded",
    Event.BREAK: "superseded",
}


@dataclass(frozen=True)
class Happening:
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
class Digest:
    start: float
    end: float
    counts: dict[str, int]
    median_wait: float | None
    days: list[Day]
    waiting: list[Packet]
    not_carried_out: list[Packet]
    failed: list[Packet]
    unconfirmed: list[Packet]
    invalid: list[Packet]
    money: dict[str | None, Decimal]
    budgets: list[Budget]
    # Each with its workspace.
    plans: list[tuple[str, Plan]]
    # How many were not sent, by the packet that they repeat.
    repeats: dict[PacketKey, int] = field(default_factory=dict)

    @property
    def has_news(self) -> bool:
        lists = (self.waiting, self.not_carried_out, self.failed, self.unconfirmed, self.invalid)
        return bool(self.counts or self.repeats) or any(lists)

    @property
    def down_days(self) -> list[date]:
        return [day.day for day in self.days if day.answers is None]

    @property
    def has_chart(self) -> bool:
        return len(self.days) > 1 and any(day.answers for day in self.days)


def count(happenings: Sequence[Happening]) -> dict[str, int]:
    """A plan stands while its next revision waits, so its approval is not counted as void."""
    counts: Counter[str] = Counter()
    for entry in happenings:
        kind = _COUNTED.get(entry.event)
        if kind and not (kind == "superseded" and is_plan_topic(entry.topic)):
            counts[kind] += 1
    return dict(counts)


def median_wait(happenings: Sequence[Happening]) -> float | None:
    waits = [entry.waited for entry in happenings if entry.waited is not None]
    return median(waits) if waits else None


def by_day(
    happenings: Sequence[Happening], start: float, end: float, days_up: Collection[date], zone: tzinfo
) -> list[Day]:
    answers: dict[date, Counter[str]] = {}
    for entry in happenings:
        if entry.event in ANSWERS:
            answers.setdefault(local_day(entry.at, zone), Counter())[ANSWERS[entry.event]] += 1
    last = local_day(end, zone)
    length = min((last - local_day(start, zone)).days + 1, MAX_CHART_DAYS)
    days = (last - timedelta(days=back) for back in reversed(range(length)))
    return [
        Day(day, dict(answers.get(day, {})) if day in days_up or day in answers else None) for day in days
    ]
