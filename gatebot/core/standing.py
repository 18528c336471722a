"""A standing approval: the owner's yes, given once, to the same thing each time it is asked for a while."""

from dataclasses import dataclass
from datetime import tzinfo
from decimal import Decimal

from gatebot.core.content import Content
from gatebot.core.packet import Person
from gatebot.core.times import DAY, HOUR, local_day

SPANS = (7 * DAY, 30 * DAY)
SPANS_FOR_CALLS = (HOUR, DAY, 30 * DAY)


@dataclass(frozen=True)
class Standing:
    """`command` is its action's, as actions.toml had it."""

    id: str
    workspace: str
    content_key: str
    title: str
    by: Person
    given_at: float
    until: float
    amount: Decimal | None = None
    currency: str | None = None
    choice: str | None = None
    command: tuple[str, ...] = ()
    last_used_at: float = 0
    # A call is covered any number of times, and anything else once a day.
    is_call: bool = False
    # An owner may have objected, and has yet to say.
    is_held: bool = False
    # For a call that pushes: the commits that it last let through.
    commits: tuple[str, ...] = ()

    def is_for(self, content: Content, now: float) -> bool:
        amount = content.manifest.amount
        if content.key != self.content_key or now >= self.until:
            return False
        return (amount is None) == (self.amount is None) and (amount or 0) <= (self.amount or 0)

    def covers(self, content: Content, command: tuple[str, ...], now: float, zone: tzinfo) -> bool:
        if self.is_held or command != self.command or not self.is_for(content, now):
            return False
        pushes = content.call.pushes if content.call else ()
        if not all(push.descends_from(commit) for push, commit in zip(pushes, self.commits, strict=False)):
            return False
        return self.is_call or local_day(now, zone) > local_day(self.last_used_at, zone)
