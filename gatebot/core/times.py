"""Times and durations as people write them. Inside gatebot both are seconds."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, tzinfo

MINUTE = 60
HOUR = 60 * MINUTE
DAY = 24 * HOUR
# Short of datetime's last day, so that it can be shown in any zone.
LATEST = datetime(9999, 12, 29, tzinfo=UTC).timestamp()
MAX_YEARS = 100

_LONGEST = 80
_HOW_TO_WRITE_A_DATE = "write a date such as 2027-01-05, or a time such as 2027-01-05T10:00:00Z"
_UNITS = {
    name: seconds
    for seconds, names in {
        1: "s sec secs second seconds",
        MINUTE: "m min mins minute minutes",
        HOUR: "h hr hrs hour hours",
        DAY: "d day days",
        7 * DAY: "w week weeks",
    }.items()
    for name in names.split()
}
_SPAN = re.compile(r"(\d{1,9}(?:\.\d+)?) ?([a-z]+) ?")
# Before the T, an M would be months, which have no one length.
_ISO_SPAN = re.compile(r"p(\d+[wd])?(?:t((?:\d+[hms])+))?")
_CLOCK = re.compile(
    r"(?:T|,? (?:AT )?)(?P<hour>\d\d?)(?:(?P<rest>:\d\d(?::\d\d(?:[.,]\d+)?)?)|(?= ?[AP]\.?M))"
    r" ?(?:(?P<half>[AP])\.?M\.?)? ?(?:Z|UTC|GMT)? ?(?:(?P<sign>[+-])(?P<offset>\d|\d\d(?::?[0-5]\d)?))?$"
)
_YEAR_FIRST = ("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d")
_YEAR_LAST = ("%d %m %Y", "%m %d %Y", "%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y")
_DECORATION = re.compile(
    r"^(?:MON|TUE|WED|THU|FRI|SAT|SUN)[A-Z]*|(?<=\d)(?:ST|ND|RD|TH)\b|(?<=SEP)T\b|[-/.,]"
)


def parse_duration(value: object) -> float:
    text = " ".join(str(value).lower().split())
    if iso := _ISO_SPAN.fullmatch(text):
        text = "".join(iso.groups(""))
    spans = _SPAN.findall(text) if len(text) <= _LONGEST else []
    if not spans or _SPAN.sub("", text) or any(unit not in _UNITS for _, unit in spans):
        raise ValueError("give a number and a unit, such as 30s, 5m, 48h or 7d")
    seconds = sum(float(number) * _UNITS[unit] for number, unit in spans)
    if seconds > MAX_YEARS * 365 * DAY:
        raise ValueError(f"the limit is {MAX_YEARS} years")
    return seconds


def parse_deadline(value: object, zone: tzinfo) -> float:
    """A time without an offset is UTC; a bare date is the end of that day in `zone`."""
    text = " ".join(str(value).upper().split())
    if len(text) > _LONGEST:
        raise ValueError(_HOW_TO_WRITE_A_DATE)
    if re.fullmatch(r"\d{8}", text):
        text = f"{text[:4]}-{text[4:6]}-{text[6:]}"
    if re.fullmatch(r"\d{8}T\d{4,6}(Z|[+-]\d{4})?", text):
        moment = datetime.fromisoformat(text)
    elif found := _CLOCK.search(text):
        moment = datetime.combine(_parse_day(text[: found.start()]), _parse_clock(**found.groupdict("")))
    else:
        moment = datetime.combine(_parse_day(text), time(23, 59, 59), zone)
    if moment.year < 1971:
        raise ValueError("the year is too long ago")
    return min(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp(), LATEST)


def _parse_clock(hour: str, rest: str, half: str, sign: str, offset: str) -> time:
    if half and not 1 <= int(hour) <= 12:
        raise ValueError("with AM or PM, the hour must be from 1 to 12")
    hours = int(hour) % 12 + 12 * (half == "P") if half else int(hour)
    return time.fromisoformat(f"{hours:02}{rest}{sign and sign + offset.zfill(2)}")


def _parse_day(text: str) -> date:
    plain = " ".join(_DECORATION.sub(" ", text).split())
    days = set()
    for written, forms in ((text, _YEAR_FIRST), (plain, _YEAR_LAST)):
        for form in forms:
            with suppress(ValueError):
                days.add(datetime.strptime(written, form).replace(tzinfo=UTC).date())
    if len(days) > 1:
        raise ValueError(f"it reads two ways: write {' or '.join(map(str, sorted(days)))}")
    if not days:
        raise ValueError(_HOW_TO_WRITE_A_DATE)
    return days.pop()


def utc_text(moment: float) -> str:
    return datetime.fromtimestamp(moment, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def utc_label(moment: float) -> str:
    """For a file's name."""
    return utc_text(moment).replace(":", "")


def from_utc_text(text: str) -> float:
    return datetime.fromisoformat(text).timestamp()


def local_day(moment: float, zone: tzinfo) -> date:
    return datetime.fromtimestamp(moment, zone).date()


def day_end(moment: float, zone: tzinfo) -> float:
    return datetime.combine(local_day(moment, zone) + timedelta(days=1), time(), zone).timestamp()


def month_start(moment: float, zone: tzinfo) -> float:
    return datetime.combine(local_day(moment, zone).replace(day=1), time(), zone).timestamp()


def span_text(seconds: float) -> str:
    """A duration in its two largest units, as in "2 d 3 h"."""
    parts: list[str] = []
    rest = max(round(seconds), 0)
    for size, unit in ((DAY, "d"), (HOUR, "h"), (MINUTE, "min")):
        count, rest = divmod(rest, size)
        if count or parts:
            parts.append(f"{count} {unit}" if count else "")
    return " ".join(parts[:2]).strip() or f"{rest} s"
