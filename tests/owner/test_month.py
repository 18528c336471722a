"""March 2027 in Berlin. Each digest's figures are worked out from the script, in the comments above it."""

from functools import partial
from zoneinfo import ZoneInfo

from tests.owner.moves import live_until, moment, reply, saying

BERLIN = ZoneInfo("Europe/Berlin")


def digests(world):
    return [list(filter(None, digest.text.split("\n"))) for digest in saying(world, "📊 Digest")]


async def carry_out(world, packet_id, failed=False):
    await world.claim(packet_id)
    await world.done(packet_id, failed)
    await world.settle()


async def test_a_month_of_answers_with_a_holiday_an_outage_and_a_clock_change(stopped_world, charts):
    world = stopped_world
    (world.home / "actions.toml").write_text("[caps]\nUSD = { monthly = 1000 }\nEUR = { lifetime = 100 }")
    world.now = moment("2027-03-01T10:00", BERLIN)
    await world.start(timezone=BERLIN)
    for week in (busy_week, week_that_ends_in_a_holiday, return_and_outage, clock_change, empty_week):
        await week(world, partial(at, world), charts)
    assert len(digests(world)) == 4


async def at(world, day_and_time):
    await live_until(world, f"2027-{day_and_time}")


async def busy_week(world, at, charts):
    await world.drop("plan", topic="plan", summary="Sell candles")
    await at("03-01 10:10")
    await world.tap("plan", "Approve")
    await at("03-02 09:00")
    await world.drop("ad", amount="150 USD")
    await at("03-02 11:00")
    await world.modify("ad", "Cheaper")
    await at("03-02 12:00")
    await world.drop("ad", amount="120 USD")
    await at("03-02 12:30")
    await world.tap("ad", "Approve")
    await carry_out(world, "ad")
    await at("03-03 09:00")
    await world.drop("post")
    await at("03-03 15:00")
    await world.tap("post", "Shelve")
    await reply(world, "post", "Too long")
    await at("03-04 09:00")
    await world.drop("flyer", amount="60.50 EUR")
    await at("03-04 10:00")
    await world.tap("flyer", "Approve")
    await at("03-05 09:00")
    await world.drop("mail")
    await at("03-08 09:00")

    # Waits of 10 min, 30 min, 1 h, 2 h and 6 h. The added reason is no second answer.
    assert digests(world)[-1] == [
        "📊 Digest since Mon 1 Mar, 10:00",
        "🟡 Waiting for you: 1",
        "• Title of mail · 3 d",
        "✅ Approved, not yet picked up: 1",
        "• Title of flyer · 60.50 EUR · 3 d",
        "✅ 3 approved · ✏️ 1 sent back · 🗄 1 shelved",
        "⏱ Usual time to answer: 1 h",
        "🗺 The plan changed on Mon 1 Mar, 10:10",
        "💰 Approved: 60.50 EUR, 120.00 USD",
        "880.00 USD left of the monthly cap of 1,000",
        "39.50 EUR left of the lifetime cap of 100",
        "☑️ Carried out: 1",
        "• Title of ad · 120.00 USD",
    ]
    answers = {1: {"approved": 1}, 2: {"modify": 1, "approved": 1}, 3: {"shelved": 1}, 4: {"approved": 1}}
    assert charts[-1] == answers | {5: {}, 6: {}, 7: {}, 8: {}}


async def week_that_ends_in_a_holiday(world, at, charts):
    await at("03-08 12:00")
    for label in ("Approve", "Undo", "Shelve"):
        await world.tap("mail", label)
    await at("03-09 09:00")
    await carry_out(world, "flyer")
    await world.drop("boost", amount="200 USD")
    await at("03-09 10:00")
    await world.tap("boost", "Approve")
    await carry_out(world, "boost", failed=True)
    await at("03-10 09:00")
    await world.drop("sale", deadline="2027-03-12")
    await world.drop("banner", amount="0.10 USD")
    await at("03-13 09:00")
    await world.drop("survey")
    await at("03-15 09:00")

    # Mail waited 75 h for its first answer and boost 1 h, so 38 h. A failure does not free its 200 USD.
    assert digests(world)[-1] == [
        "📊 Digest since Mon 8 Mar, 09:00",
        "🟡 Waiting for you: 2",
        "• Title of banner · 0.10 USD · 5 d",
        "• Title of survey · 2 d",
        "❌ Failed: 1",
        "• Title of boost · 200.00 USD · 5 d",
        "✅ 2 approved · 🗄 1 shelved · ↩️ 1 taken back · ⌛ 1 expired unanswered",
        "⏱ Usual time to answer: 1 d 14 h",
        "💰 Approved: 200.00 USD",
        "680.00 USD left of the monthly cap of 1,000",
        "39.50 EUR left of the lifetime cap of 100",
        "☑️ Carried out: 1",
        "• Title of flyer · 60.50 EUR",
    ]
    assert charts[-1] == {8: {"approved": 1, "shelved": 1}, 9: {"approved": 1}} | {
        day: {} for day in range(10, 16)
    }


async def return_and_outage(world, at, charts):
    await at("03-20 12:00")
    await world.tap("banner", "Approve")
    await world.tap("survey", "Shelve")
    await world.claim("banner")
    await world.settle()
    await at("03-20 18:00")
    await world.stop()
    world.now = moment("2027-03-23 08:00", BERLIN)
    await world.start()

    # Waits of 10 d 3 h and 7 d 3 h. Monday's digest comes on Tuesday.
    assert digests(world)[-1] == [
        "📊 Digest since Mon 15 Mar, 09:00",
        "❓ Unconfirmed: 1",
        "• Title of banner · 0.10 USD · 2 d",
        "✅ 1 approved · 🗄 1 shelved",
        "⏱ Usual time to answer: 8 d 15 h",
        "🔌 Down, so no data: Sun 21 Mar, Mon 22 Mar",
        "💰 Approved: 0.10 USD",
        "679.90 USD left of the monthly cap of 1,000",
        "39.50 EUR left of the lifetime cap of 100",
    ]
    holiday = {day: {} for day in range(15, 20)}
    assert charts[-1] == holiday | {20: {"approved": 1, "shelved": 1}, 21: None, 22: None, 23: {}}


async def clock_change(world, at, charts):
    await world.tap("banner", "It happened")
    await at("03-27 21:00")
    await world.drop("plan", topic="plan", summary="Sell more candles")
    await at("03-28 09:00")
    await world.tap("plan", "Approve")
    await at("03-29 08:59")
    assert len(digests(world)) == 3
    await at("03-29 09:00")

    # The night of the 27th is an hour short. That the changed plan's old approval ended is no news.
    assert digests(world)[-1] == [
        "📊 Digest since Tue 23 Mar, 08:00",
        "✅ 1 approved",
        "⏱ Usual time to answer: 11 h",
        "🗺 The plan changed on Sun 28 Mar, 09:00",
        "💰 Approved: nothing",
        "679.90 USD left of the monthly cap of 1,000",
        "39.50 EUR left of the lifetime cap of 100",
        "☑️ Carried out: 1",
        "• Title of banner · 0.10 USD",
    ]
    assert charts[-1] == {day: {} for day in range(23, 30)} | {28: {"approved": 1}}


async def empty_week(world, at, charts):
    last = world.last
    await at("04-05 12:00")
    assert (world.last, len(charts)) == (last, 4)
