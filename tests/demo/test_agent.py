"""The scripted agent does what it understands, and says when it does not."""

import asyncio

import pytest

from gatebot.client.client import Client
from gatebot.demo import agent
from gatebot.demo.wishes import Wish, read_wish


@pytest.mark.parametrize(
    "words",
    ["make it $80, not $120", "Not $120, $80.", "$80 instead of $120", "cut the budget from $150 to 80 USD"],
)
def test_the_wanted_figure_is_read(words):
    assert read_wish(words) == Wish(80, "")


@pytest.mark.parametrize(
    "words",
    [
        "$20 less",
        "cut it by $20",
        "not $120",
        "$80 or $90",
        "$80, $90",
        "$1,200",
        "$80 a day",
        "$80, if it rains",
    ],
)
def test_no_figure_is_guessed(words):
    assert read_wish(words) == Wish(None, words)


async def wake(world):
    await world.wait(60)
    await asyncio.to_thread(agent.run, Client(world.workspace, timer=world.command_timer()))
    await world.settle()


async def test_a_revision_says_what_was_left_undone(world):
    await world.drop("ad", amount="150.00", currency="USD")
    await world.modify("ad", "use a blue picture and make it $80, not $120")
    await wake(world)
    assert (world.look("ad").revision, world.look("ad").amount) == (2, 80)
    assert "did not understand “use a blue picture”" in world.card("ad").text


async def test_it_says_once_that_it_did_not_understand(world):
    await world.drop("ad", amount="150.00", currency="USD")
    await world.modify("ad", "Add a sale")
    await wake(world)
    await wake(world)
    assert world.look("ad").revision == 1
    assert sum("did not understand “Add a sale”" in message.text for message in world.messages) == 1


async def test_it_works_from_an_amendment(world):
    card = await world.drop("wax", amount="60.00", currency="USD")
    await world.say("$45", reply_to=card)
    await world.tap(world.last, "Approve")
    await wake(world)
    assert world.state("wax") == "done"
    assert "I took your version. The budget is 45.00 USD." in world.look("wax").note


async def test_an_instruction_that_it_cannot_follow_is_reported_so(world):
    await world.say("/tell paint the shop")
    await wake(world)
    assert "did not understand" in world.last.text
    assert (await world.command("inbox")).owner_instructions == []


async def test_it_asks_a_question_and_takes_the_answer(world):
    await asyncio.to_thread(agent.ask_for_scent, Client(world.workspace, timer=world.command_timer()))
    await world.settle()
    await world.tap(agent.QUESTION, "Fig")
    await wake(world)
    assert world.state(agent.QUESTION) == "done"
    assert any("I have your answer: “Fig”" in message.text for message in world.messages)
