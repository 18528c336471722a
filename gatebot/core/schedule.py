"""The owner's calendar: when the digest is due, and when to be quiet."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, time, tzinfo
from typing import Self

from cronsim import CronSim, CronSimError


def check_cron(expression: str) -> str:
    try:
        if len(expression.split()) != 5:
            raise CronSimError("it needs five fields")
        next(CronSim(expression, datetime(2000, 1, 1, tzinfo=UTC)))
    except (CronSimError, StopIteration) as error:
        cause = str(error).lower() or "it never fires"
        raise ValueError(f'not a cron expression such as "0 9 * * mon", nor "off": {cause}') from None
    return expression


def next_run(expression: str, zone: tzinfo, after: float) -> float:
    # In the hour that a clock change repeats, the next wall time can lie in the past.
    moments = (moment.timestamp() for moment in CronSim(expression, datetime.fromtimestamp(after, zone)))
    return next(moment for moment in moments if moment > after)


@dataclass(frozen=True)
class QuietHours:
    start: time
    end: time

    @classmethod
    def parse(cls, text: str) -> Self:
        found = re.fullmatch(r"(\d\d?)(?::(\d\d))?[-–](\d\d?)(?::(\d\d))?", text.replace(" ", ""))
        if not found or max(int(found[1]), int(found[3])) > 24:
            raise ValueError("write two 24-hour times, such as 22:00-08:00")
        hour, minute, end_hour, end_minute = map(int, found.groups("0"))
        return cls(time(hour % 24, minute), time(end_hour % 24, end_minute))

    def covers(self, moment: float, zone: tzinfo) -> bool:
        clock = datetime.fromtimestamp(moment, zone).time()
        if self.start <= self.end:
            return self.start <= clock < self.end
        return clock >= self.start or clock < self.end
