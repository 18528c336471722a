"""How much the bot asks of the owner, and when."""

from zoneinfo import ZoneInfo

import pytest

from gatebot.core.times import DAY, HOUR, MINUTE, utc_text
from gatebot.workspace.check_ins import check_in
from tests.owner.moves import choose, drop_all, live_until, saying
from tests.support.world import OWNER, labels

pytestmark = pytest.mark.usefixtures("charts")


def open_cards(world):
    return [message.text.split("\n")[-1] for message in world.messages if "✅ Approve" in labels(message)]


def sent(world, text):
    """Counts those that were since deleted too."""
    return sum(text in html for html in world.tg.html_sent)


async def test_past_the_hourly_cap_cards_queue_behind_one_summary(stopped_world):
    world = stopped_world
    await world.start(cards_per_hour=2)
    await drop_all(world, "a", "b", "c", "d", "e")
    await world.wait(10)
    assert open_cards(world) == ["a", "b"]
    assert saying(world, "held back") == [world.last]
    assert world.last.text.startswith("📥 3 more cards")
    assert world.last.silent

    await world.start()
    await world.live_through(HOUR)
    assert open_cards(world) == ["a", "b", "c", "d"]
    assert saying(world, "held back") == [world.last]

    await choose(world, "Send the next ones")
    assert open_cards(world) == ["a", "b", "c", "d", "e"]
    assert not saying(world, "held back")


async def test_urgent_cards_pass_the_cap_within_a_small_one_of_their_own(stopped_world):
    world = stopped_world
    await world.start(cards_per_hour=1)
    await drop_all(world, "a", "b")
    fires = [f"fire-{number}" for number in range(6)]
    for name in fires:
        await world.drop(name, urgent=True)
    await world.wait(10)
    assert open_cards(world) == ["a", *fires[:5]]
    assert "The next one is urgent" in world.last.text
    assert not world.last.silent
    await world.live_through(HOUR)

    assert open_cards(world) == ["a", *fires]
    assert world.card("fire-5").text.startswith("🔴 Urgent")


async def test_a_card_whose_deadline_comes_before_its_turn_passes_the_cap(stopped_world):
    world = stopped_world
    await world.start(cards_per_hour=1)
    await drop_all(world, "a", "b", "c", "d")
    assert not await world.drop("tomorrow", deadline=utc_text(world.now + DAY))
    assert await world.drop("soon", deadline=utc_text(world.now + 10 * MINUTE))
    assert await world.drop("later", deadline=utc_text(world.now + 3 * HOUR))
    await world.live_through(HOUR)
    assert world.cards("b")


async def test_the_owner_hears_once_of_cards_that_expired_unsent(stopped_world):
    world = stopped_world
    await world.start(cards_per_hour=1)
    await world.drop("a")
    for number in range(7):
        await world.drop(f"deal-{number}", deadline=utc_text(world.now + 10 * MINUTE))
    await world.live_through(20 * MINUTE, every=2 * MINUTE)
    await world.start()

    (notice,) = saying(world, "expired before I could send")
    assert [number for number in range(7) if f"deal-{number}" in notice.text] == [5, 6]
    assert not world.cards("deal-6")


async def test_the_cap_does_not_hold_a_revision_that_the_owner_asked_for(stopped_world):
    world = stopped_world
    await world.start(cards_per_hour=1)
    await drop_all(world, "a", "b")
    await world.modify("a", "Use blue")
    assert "revision 2" in (await world.drop("a", summary="Blue")).text


async def test_in_quiet_hours_only_an_urgent_card_rings(stopped_world):
    world = stopped_world
    await world.start(quiet_hours="22:00-08:00", timezone=ZoneInfo("Asia/Tokyo"))
    rings = {}
    for name, local in {
        "a": "04T21:59",
        "b": "04T22:00",
        "fire": "05T03:00",
        "c": "05T07:59",
        "d": "05T08:00",
    }.items():
        await live_until(world, f"2027-01-{local}")
        rings[name] = not (await world.drop(name, urgent=name == "fire")).silent

    assert rings == {"a": True, "b": False, "fire": True, "c": False, "d": True}


async def test_one_reminder_a_day_lists_all_that_is_overdue(world):
    await drop_all(world, "ad", "post", "mail")
    await world.drop("weekly", topic="plan")
    for packet_id in ("post", "mail", "weekly"):
        await world.tap(packet_id, "Approve")
    await world.claim("mail")
    check_in(world.folder, "marketing", world.now)
    await world.settle()
    await world.live_through(3 * HOUR)
    await world.live_through(20 * HOUR, every=DAY)
    await world.drop("fresh")
    assert not saying(world, "Reminder")

    await world.live_through(5 * HOUR)
    assert world.last.text.split("\n") == [
        "⏰ Reminder",
        "🟡 Waiting for you: 1",
        "• Title of ad · 1 d",
        "❓ Unconfirmed, for you to check: 1",
        "• Title of mail · 1 d",
        "⚙️ Approved, but not picked up: 1",
        "• Title of post · 1 d",
        "😴 marketing last checked in 1 d ago.",
    ]
    await world.start()
    await world.live_through(23 * HOUR, every=12 * HOUR)
    assert sent(world, "Reminder") == 1

    await world.live_through(HOUR)
    assert (sent(world, "Reminder"), saying(world, "Reminder")) == (2, [world.last])
    assert "marketing" not in world.last.text


async def test_the_reminder_waits_for_the_end_of_quiet_hours(stopped_world):
    world = stopped_world
    await world.start(quiet_hours="22:00-08:00", remind_after="14h")
    await world.drop("ad")
    await live_until(world, "2027-01-05T07:59")
    assert not saying(world, "Reminder")
    await live_until(world, "2027-01-05T08:00")
    assert [reminder.silent for reminder in saying(world, "Reminder")] == [False]


@pytest.mark.parametrize("options", [{"remind_after": "off"}, {"digest": "0 9 * * *"}])
async def test_there_is_no_reminder_when_it_is_off_or_the_digest_has_said_it(stopped_world, options):
    world = stopped_world
    await world.start(**options)
    await world.drop("ad")
    await world.live_through(3 * DAY, every=12 * HOUR)
    assert not sent(world, "Reminder")


async def test_after_an_outage_the_bot_points_at_the_open_cards(world):
    await drop_all(world, "ad", "post")
    await world.stop()
    world.tg.tap(OWNER, world.card("ad"), "Approve")
    world.tg.say(OWNER, "shelve post")
    world.now += 10 * MINUTE
    await world.start()

    assert world.decisions() == ["shelved"]
    (pointer,) = saying(world, "out of reach for 10 min")
    assert "Still open: 1 card." in pointer.text
    await world.tap(pointer, "Bring the open cards")
    assert world.last is world.card("ad")
    assert open_cards(world) == ["ad"]


async def test_a_short_outage_or_one_with_nothing_open_gets_no_pointer(world):
    await world.drop("ad")
    await world.wait(149)
    await world.tap("ad", "Shelve")
    await world.wait(HOUR)
    assert not saying(world, "out of reach")


async def test_ten_days_away_are_cleared_from_the_foot_of_the_chat(world):
    for day in range(10):
        world.write(f"post-{day}", summary=f"Day {day}")
        world.write("report", summary=f"Up to day {day}")
        world.write(f"deal-{day}", **({"deadline": f"2027-01-{day + 5:02}"} if day < 7 else {}))
        await world.settle()
        await world.live_through(DAY, every=DAY)
    assert len(open_cards(world)) == 14
    assert [len(saying(world, kind)) for kind in ("Reminder", "Digest")] == [1, 1]

    taps = 0
    while open_cards(world):
        foot = world.last
        await world.tap(foot, "Bring the open cards")
        await world.wait(20)
        brought = [card for card in world.messages if card.id > foot.id and "✅ Approve" in labels(card)]
        assert all(card.silent for card in brought)
        for card in brought:
            world.tg.tap(OWNER, card, "Shelve")
        await world.settle()
        taps += 1 + len(brought)
    assert taps == 16


async def test_a_packet_that_stays_broken_is_mentioned_once(world):
    await world.drop("ad", "{not json")
    await world.live_through(59 * MINUTE)
    assert world.messages == []
    await world.live_through(2 * DAY, every=DAY)
    (notice,) = world.messages
    assert "packets/ad/manifest.json" in notice.text
