"""Slash commands."""

from zoneinfo import ZoneInfo

import pytest

from gatebot.core.times import HOUR
from gatebot.workspace.check_ins import check_in
from tests.owner.moves import choose, drop_all, reply, saying
from tests.support.world import OWNER, labels

COMMANDS = "pending tell pause resume rules history plan digest export status help"


async def test_every_command_is_in_the_menu_and_answers_on_an_empty_gate(world):
    assert " ".join(entry["command"] for entry in world.tg.commands) == COMMANDS
    expected = {
        "pending": "Nothing is waiting",
        "history": "Nothing has been decided",
        "plan": "no approved plan",
        "digest": "No answers",
        "export": "Nothing has been approved",
        "status": "is running",
        "help": "On a card",
    }
    for command, text in expected.items():
        await world.say(f"/{command.title()}")
        assert text in world.last.text


async def test_no_command_decides_or_answers_a_prompt(world):
    await world.drop("ad", summary="Tap /approve to see more")
    await world.tap("ad", "Modify")
    for text in (
        "/approve",
        "/approve ad",
        "/approve_ad",
        "/shelve ad",
        "/start",
        "/nonsense",
        "/pending@other_bot",
    ):
        said = await reply(world, "ad", text)
        assert world.last.id > said.id
    assert world.entries() == []


async def test_pending_lists_the_urgent_first_then_the_oldest_and_a_number_brings_its_card(world):
    old = await world.drop("ad", amount="150 USD", files={"copy.md": "Buy candles"})
    await world.live_through(3 * HOUR)
    await world.drop("post", urgent=True)
    await world.drop("size", expects="number")
    await world.say("/pending")
    assert world.last.text.split("\n")[1:4] == [
        "1. 🔴 Title of post · 1 s · post",
        "2. Title of ad · 150.00 USD · 3 h · ad",
        "3. 💬 Question: Title of size · 1 s · size",
    ]

    await choose(world, "2")
    assert world.last is world.card("ad")
    assert "Buy candles" in world.last.text
    assert (old.text, old.buttons) == ("↓ ad has moved further down.", [])


async def test_history_gives_who_said_what_newest_first(world):
    await world.drop("ad", amount="150 USD", options=["Red", "Blue"])
    await world.drop("post")
    await world.tap("ad", "Blue")
    await world.say("shelve post: too long")
    await reply(world, "post", "and dull")
    await world.say("/history")

    assert world.last.text.split("\n\n")[1:] == [
        "💬 Words added by Owner · 10:00\nTitle of post · post\n“and dull”",
        "🗄 Shelved by Owner · 10:00\nTitle of post · post\n“too long”",
        "✅ Approved by Owner · 10:00\nTitle of ad · 150.00 USD · ad\nChosen: Blue\n→ not carried out yet",
    ]


async def test_plan_gives_the_approved_text_whole_while_the_next_one_waits(world):
    steps = [f"Step {number}: post something" for number in range(400)]
    await world.drop("weekly", topic="plan", files={"plan.md": "\n".join(steps)})
    await world.tap("weekly", "Approve")
    await world.drop("weekly", topic="plan", files={"plan.md": "Do nothing"})
    await world.say("/plan")

    lines = [line for message in saying(world, "The plan, approved") for line in message.text.split("\n")]
    assert [line for line in lines if line.startswith(("Step", "Do"))] == steps


async def test_status_counts_the_work_and_names_the_agent(stopped_world):
    world = stopped_world
    (world.home / "actions.toml").write_text("[caps]\nUSD = { monthly = 250 }")
    await world.start()
    await drop_all(world, "post", "mail")
    await world.drop("ad", amount="100 USD")
    await world.drop("weekly", topic="plan")
    for text in ("approve ad", "approve weekly", "modify mail: shorter"):
        await world.say(text)
    check_in(world.folder, "marketing", world.now - HOUR)
    await world.say("/status")

    assert list(filter(None, world.last.text.split("\n"))) == [
        "🟢 The bot is running",
        "Waiting for you: 1",
        "Being revised: 1",
        "Approved, not yet picked up: 1",
        "150.00 USD left of the monthly cap of 250",
        "marketing checked in 1 h ago.",
        "Next digest: Mon 11 Jan, 09:00",
        "Quiet hours, caps and the digest go by UTC time.",
    ]


async def turn_to(world, message, verb, page):
    world.tg.tap_data(OWNER, message, f"{verb}::{page}:")
    await world.settle()


async def test_a_thousand_packets_fit_the_lists_and_the_digest(stopped_world, charts):
    """One test, since filing them is the slow part. The local server refuses what is too long."""
    world = stopped_world
    for number in range(1000):
        currency = "C" + chr(65 + number % 20) * 2
        world.write(f"p{number:03}", title=f"{number:03} " + "😀<&>" * 40, amount=f"1234567.5 {currency}")
    await world.start(cards_per_hour=2)
    await world.wait(5)
    assert "998 more cards held back" in world.last.text

    await world.say("/pending")
    pending = world.last
    assert "1,000 cards waiting · page 1 of 125" in pending.text
    await world.tap(pending, "Next")
    assert labels(pending) == [*map(str, range(9, 17)), "‹ Previous", "Next ›"]
    await turn_to(world, pending, "pending", 500)
    assert labels(pending)[-2:] == ["1000", "‹ Previous"]

    await world.say("/digest")
    assert "Waiting for you: 1,000" in world.last.text
    assert f"and {1000 - world.last.text.count('•')} more" in world.last.text

    await world.say("reject the rest: " + "no " * 100)
    assert "That includes 998 not yet sent" in world.last.text
    await choose(world, "Shelve 1,000")
    assert world.decisions() == ["shelved"] * 1000
    assert not saying(world, "held back")

    await world.say("/history")
    history = world.last
    await turn_to(world, history, "history", 124)
    assert "page 125 of 125" in history.text
    assert labels(history) == ["‹ Previous"]
    await world.tap(pending, "Previous")
    assert (pending.text, pending.buttons) == ("✨ Nothing is waiting for you.", [])

    await world.wait(7 * 24 * HOUR)
    assert "1,000 shelved" in world.last.text


async def test_history_says_in_plain_words_that_an_approval_was_undone(world):
    await world.drop("ad")
    await world.tap("ad", "Approve")
    await world.tap("ad", "Undo")
    await world.say("/history")
    assert "→ taken back" in world.last.text


@pytest.mark.parametrize(
    ("zone", "name"), [("Etc/UTC", "UTC"), ("Etc/GMT+5", "UTC-0500"), ("America/New_York", "New York")]
)
async def test_status_names_the_zone_as_people_do(stopped_world, zone, name):
    await stopped_world.start(timezone=ZoneInfo(zone))
    await stopped_world.say("/status")
    assert stopped_world.last.text.endswith(f"go by {name} time.")
