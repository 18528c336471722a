"""A deadline given as a span, such as 2h. The manifest gets the time at which the span ends."""

from typing import Any

from gatebot.core.fields import by_standard_name
from gatebot.core.times import from_utc_text, parse_duration, utc_text

DEADLINE = "expires_utc"
# When the span began. As a time stamp, it is neither on the card nor in the fingerprint.
START = "submitted_timestamp_utc"


def given_span(fields: dict[str, Any]) -> int | None:
    try:
        return round(parse_duration(by_standard_name(fields).get(DEADLINE)))
    except ValueError:
        return None


def filed_span(fields: dict[str, Any]) -> int | None:
    """The span that a manifest's deadline was made from, if any."""
    try:
        return round(from_utc_text(fields[DEADLINE]) - from_utc_text(fields[START]))
    except (KeyError, TypeError, ValueError):
        return None


def starting_at(now: float, span: int) -> dict[str, str]:
    return {DEADLINE: utc_text(int(now) + span), START: utc_text(int(now))}
