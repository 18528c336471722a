import pytest

from gatebot.core.times import DAY, HOUR, parse_deadline, parse_duration, span_text, utc_text
from tests.formats.samples import BERLIN


@pytest.mark.parametrize(
    "written",
    [
        *("2099-01-25T17:00:00Z", "2099-01-25t17:00z", "2099-01-25 17:00", "2099-01-25T17:00:00.000000001Z"),
        *("2099-01-25T18:00:00+0100", "2099-01-25T12:00:00-05:00", "2099-01-25 22:30 +05:30"),
        *("2099-01-25 17:00:00 UTC", "2099-01-25 19:00 GMT+2", "20990125T170000Z", "25.01.2099 17:00"),
        *(
            "Sun, 25 Jan 2099 17:00:00 GMT",
            "January 25th, 2099 at 5:00 PM",
            "1/25/2099 5pm",
            "25/1/2099 5 p.m.",
        ),
    ],
)
def test_a_time_is_read_however_it_is_spelled_and_is_utc_without_an_offset(written):
    assert utc_text(parse_deadline(written, BERLIN)) == "2099-01-25T17:00:00Z"


@pytest.mark.parametrize(
    "written",
    ["2027-09-25", "2027/9/25", "20270925", "25.09.2027", "09/25/2027", "25-Sep-2027", "Sept. 25, 2027"],
)
def test_a_bare_date_ends_at_the_owners_midnight(written):
    assert utc_text(parse_deadline(written, BERLIN)) == "2027-09-25T21:59:59Z"


def test_midnight_and_noon_are_told_apart():
    times = [utc_text(parse_deadline(f"2099-01-25 12:30 {half}", BERLIN))[11:16] for half in ("am", "pm")]
    assert times == ["00:30", "12:30"]


def test_the_last_possible_day_can_still_be_shown():
    assert utc_text(parse_deadline("9999-12-31T23:59:59-12:00", BERLIN)).startswith("9999-12")


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        ("03/04/2099", "reads two ways: write 2099-03-04 or 2099-04-03"),
        ("3.4.2099 10:00", "reads two ways"),
        ("2099-01-25 17:00 PM", "from 1 to 12"),
        ("2099-01-25T25:00", "hour"),
        ("0001-01-01", "too long ago"),
        *(
            (text, "write a date")
            for text in ("2099", 4073043600, True, "Friday", "25/01/99", "2099-02-30", "2099-01-25 10:00 PST")
        ),
    ],
)
def test_a_time_in_doubt_is_refused(written, cause):
    with pytest.raises(ValueError, match=cause):
        parse_deadline(written, BERLIN)


@pytest.mark.parametrize("written", ["36h", "36 Hours", "1.5d", "1d 12h", "2160min", "PT36H", "P1DT12H"])
def test_a_duration_is_read_however_it_is_spelled(written):
    assert parse_duration(written) == 36 * HOUR


@pytest.mark.parametrize(
    "written", ["", "48", "-1h", "1 month", "P1M", "P", "1,5h", "2d or so", "999999999w"]
)
def test_a_duration_in_doubt_is_refused(written):
    with pytest.raises(ValueError, match=r"a number and a unit|limit is 100 years"):
        parse_duration(written)


def test_a_span_is_shown_in_its_two_largest_units():
    spans = [span_text(seconds) for seconds in (-5, 59, 90, DAY + 60, 2 * DAY + 3 * HOUR + 60)]
    assert spans == ["0 s", "59 s", "1 min", "1 d", "2 d 3 h"]
