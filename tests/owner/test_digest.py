"""The digest: when it is sent, and what it holds."""

import asyncio
import sys
from dataclasses import replace
from datetime import UTC, datetime
from decimal import Decimal
from itertools import groupby
from zoneinfo import ZoneInfo

import pytest
from PIL import ImageColor

from gatebot.core.caps import Budget
from gatebot.core.digest import Backlog, Day, Digest, Review, Shortlist, Work
from gatebot.core.errors import GateError
from gatebot.core.instruction import Instruction
from gatebot.core.names import MAX_NAME
from gatebot.core.packet import Packet, Person, Words
from gatebot.core.plan import Plan
from gatebot.core.schedule import next_run
from gatebot.core.text import width
from gatebot.core.times import DAY, HOUR
from gatebot.jobs import chart
from gatebot.jobs.digest import digest_message
from gatebot.jobs.draw import DOWN, SERIES, draw
from gatebot.settings import load_settings
from gatebot.telegram.wording import Wording, plain
from tests.owner.moves import choose, drop_all, live_until, moment, saying
from tests.support.world import OWNER, START

BERLIN, NEW_YORK = ZoneInfo("Europe/Berlin"), ZoneInfo("America/New_York")


def digests(world):
    return saying(world, "📊 Digest")


async def test_by_default_it_comes_on_monday_at_nine_in_the_owners_zone_once(stopped_world):
    world = stopped_world
    await world.start(timezone=ZoneInfo("Asia/Tokyo"))
    await world.drop("ad")
    await live_until(world, "2027-01-11T08:59:59")
    assert digests(world) == []
    await world.wait(1)
    assert digests(world) == [world.last]

    await world.start()
    await world.live_through(HOUR)
    assert len(digests(world)) == 1
    await choose(world, "Bring the open cards")
    assert world.last is world.card("ad")


@pytest.mark.parametrize(
    ("expression", "zone", "after", "in_utc"),
    [
        ("0 9 * * mon", BERLIN, "2027-03-21T00:00", ["03-22 08:00", "03-29 07:00"]),
        ("0 9 * * *", NEW_YORK, "2027-11-06T00:00", ["11-06 13:00", "11-07 14:00"]),
        # An hour that is skipped, and one that comes twice.
        ("30 2 * * *", BERLIN, "2027-03-27T00:00", ["03-27 01:30", "03-28 01:00", "03-29 00:30"]),
        ("30 2 * * *", BERLIN, "2027-10-30T12:00", ["10-31 00:30", "11-01 01:30"]),
        ("0 18 1,15 * *", UTC, "2027-01-01T18:00", ["01-15 18:00", "02-01 18:00"]),
    ],
)
def test_any_schedule_holds_across_a_clock_change(expression, zone, after, in_utc):
    due, runs = moment(after, zone), []
    for _ in in_utc:
        due = next_run(expression, zone, due)
        runs.append(f"{datetime.fromtimestamp(due, UTC):%m-%d %H:%M}")
    assert runs == in_utc


def test_a_digest_caught_up_in_the_repeated_hour_is_not_sent_again():
    second_ten_past_two = moment("2027-10-31T01:10", UTC)
    assert next_run("30 2 * * *", BERLIN, second_ten_past_two) == moment("2027-11-01T02:30", BERLIN)


@pytest.mark.parametrize(
    ("name", "value"),
    [("DIGEST", "weekly"), ("DIGEST", "0 25 * * *"), ("DIGEST", "0 9 31 2 *"), ("TIMEZONE", "Mars/Base")],
)
def test_a_bad_schedule_or_zone_is_refused_by_name(tmp_path, monkeypatch, name, value):
    monkeypatch.setenv("GATEBOT_HOME", str(tmp_path))
    monkeypatch.setenv(f"GATEBOT_{name}", value)
    with pytest.raises(GateError, match=f"GATEBOT_{name}: "):
        load_settings()


async def test_digests_missed_in_an_outage_come_as_one_with_the_answers_typed_meanwhile(world, charts):
    await drop_all(world, "ad", "post")
    await world.stop()
    world.now += 23 * DAY
    world.tg.say(OWNER, "shelve ad")
    await world.start(settle=False)
    await world.bot.polling.attempt()
    await world.wait(1)
    await world.live_through(HOUR)

    (digest,) = digests(world)
    assert "1 shelved" in digest.text
    assert "Down, so no data: Tue 5 Jan, Wed 6 Jan, Thu 7 Jan, Fri 8 Jan and 18 more" in digest.text
    assert charts == [{4: {}, **dict.fromkeys(range(5, 27)), 27: {"shelved": 1}}]
    assert not saying(world, "Reminder")


async def test_a_quiet_week_sends_nothing(world, charts):
    await world.drop("ad")
    await world.tap("ad", "Shelve")
    await live_until(world, "2027-01-11T09:00")
    count = len(world.messages)
    await live_until(world, "2027-01-19T09:00")
    assert (len(digests(world)), len(world.messages)) == (1, count)


async def test_when_off_it_comes_only_on_request(stopped_world):
    world = stopped_world
    await world.start(digest="off")
    await world.drop("ad")
    await world.wait(15 * DAY)
    assert digests(world) == []
    await world.say("/digest")
    assert digests(world) == [world.last]


async def test_asking_for_it_leaves_the_scheduled_one_whole(world, charts):
    await world.drop("ad")
    await world.tap("ad", "Shelve")
    await world.say("/digest")
    await live_until(world, "2027-01-11T09:00")
    assert ["1 shelved" in digest.text for digest in digests(world)] == [True, True]


async def test_amounts_are_summed_exactly_by_currency_less_those_undone(world):
    amounts = ("0.10 USD", "0.20 usd", "1250.50 EUR", "0.00000001 BTC", "7", "999 USD")
    for number, amount in enumerate(amounts):
        await world.drop(f"p{number}", amount=amount)
        await world.tap(f"p{number}", "Approve")
    await world.tap("p5", "Undo")
    await world.say("/digest")
    assert world.last.text.endswith("Approved: 7.00 (no currency), 0.00000001 BTC, 1,250.50 EUR, 0.30 USD")


async def answered_yesterday(world):
    await world.drop("ad")
    await world.tap("ad", "Shelve")
    await world.live_through(DAY, every=DAY)


async def test_the_chart_goes_ahead_of_the_text(world):
    await answered_yesterday(world)
    await world.wait(2 * DAY)
    await world.say("/digest")

    picture, text = world.messages[-2:]
    assert (picture.attachment.kind, picture.attachment.data[:4]) == ("photo", b"\x89PNG")
    assert "Down, so no data: Wed 6 Jan\n" in text.text + "\n"


@pytest.mark.parametrize(
    "command",
    [
        ("/no/such/python",),
        (sys.executable, "-c", "import sys; sys.stdout.buffer.write(b'\\x89PNG'); sys.exit('no memory')"),
        (sys.executable, "-c", "import time; time.sleep(60)"),
    ],
)
async def test_if_drawing_fails_the_text_still_goes(world, monkeypatch, caplog, command):
    monkeypatch.setattr(chart, "COMMAND", command)
    monkeypatch.setattr(chart, "TIMEOUT", 0.5)
    await answered_yesterday(world)
    await world.say("/digest")

    assert "1 shelved" in world.last.text
    assert not any(message.attachment for message in world.messages)
    assert "goes without its chart" in caplog.text


async def test_the_bot_itself_never_loads_pillow():
    code = "import sys, gatebot.daemon.serve; sys.exit('PIL' in sys.modules)"
    child = await asyncio.create_subprocess_exec(sys.executable, "-c", code)
    assert await child.wait() == 0


def columns(days):
    """From left to right, each bar or band as its colours and their heights, from the foot up."""
    names = {ImageColor.getrgb(colour): name for name, (_, colour) in SERIES.items()}
    names[ImageColor.getrgb(DOWN)] = "down"
    picture, found = draw(days), []
    for x in range(picture.width):
        # Down to the key, and less the stray pixels at the edges of letters.
        column = (names.get(picture.getpixel((x, y))) for y in range(600, 150, -1))
        runs = [(name, len(list(run))) for name, run in groupby(column) if name]
        found.append([run for run in runs if run[0] != "down" or run[1] > 300])
    return [runs for runs, _ in groupby(found) if runs]


def test_the_chart_stacks_answers_and_marks_a_down_day_but_not_an_empty_one():
    days = [("2027-01-04", {"approved": 3, "shelved": 1}), ("2027-01-05", None), ("2027-01-06", {})]
    stack, *down, last = columns([*days, ("2027-01-07", {"modify": 2})])
    assert stack == [("approved", pytest.approx(300, abs=2)), ("shelved", pytest.approx(100, abs=2))]
    assert {name for runs in down for name, _ in runs} == {"down"}
    assert last == [("modify", pytest.approx(200, abs=2))]
    assert columns(days[2:]) == []


def test_the_chart_shows_one_answer_beside_thousands():
    large, small = columns([("2027-01-04", {"approved": 9000}), ("2027-01-05", {"shelved": 1})])
    assert (large[0][0], small[0][0]) == ("approved", "shelved")


def test_the_fullest_digest_fits_one_message():
    most = Decimal("999999999999999999.99999999")
    long, name = "😀" * 100, "w" * MAX_NAME
    packets = Shortlist(10_000, [Packet("p", "shop", title=long, amount=most, currency="X" * 10)] * 5)
    work = [Work(long, most - 1, "X" * 10, most, long)] * 1000
    told = [Instruction("i", "", 0, Person(1, long), Words(long))] * 1000
    repeats = {f"{number}{long}": 1000 for number in range(50)}
    review = Review("", 0, work, work, [(one, 1000) for one in work], told, repeats)
    names = ("approved", "modify", "shelved", "retried", "reopened", "expired", "lapsed", "superseded")
    today = Day(datetime.fromtimestamp(START, UTC).date(), {})
    digest = Digest(
        0,
        START,
        dict.fromkeys((*names, "answered"), 1000),
        400 * DAY,
        [replace(today, answers=None)] * 31,
        Backlog(*[packets] * 9),
        {f"{number:X>10}": most for number in range(1000)},
        [Budget("lifetime", "X" * 10, most, Decimal(0), name)] * 1000,
        [("", Plan("p", 1, START, "", "", "agent" * 20))] * 10,
        [review] * 50,
    )
    text = plain(digest_message(digest, Wording(UTC, lambda: START, lambda _: name).message).html)
    assert width(text) <= 4096
    assert "Carried out: 1,000" in text
    assert "more workspaces" in text
