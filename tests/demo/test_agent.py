"""The scripted agent does what it understands, and says when it does not."""

import asyncio
import re

import pytest

from gatebot.client.client import Client
from gatebot.client.results import NotApproved
from gatebot.core.call import Call
from gatebot.demo import agent
from gatebot.demo.tour import HINTS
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


async def test_the_change_that_the_guide_suggests_reaches_the_agent_and_is_made(world):
    await world.drop("spring-ad", amount="150.00", currency="USD")
    words = re.search("“(.*)”", HINTS["spring-ad"])[1]
    await world.modify("spring-ad", words)
    await wake(world)
    assert (world.look("spring-ad").revision, world.look("spring-ad").amount) == (2, 80)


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


async def test_of_an_instruction_that_it_cannot_follow_it_says_that_it_did_nothing(world):
    await world.say("/tell paint the shop")
    await wake(world)
    assert "did nothing" in world.last.text
    assert (await world.command("inbox")).owner_instructions == []


@pytest.mark.parametrize("agent_is_quicker", [False, True])
async def test_a_kept_rule_is_no_failure(world, agent_is_quicker):
    await world.say("/tell never post on Sundays")
    told = world.last
    if agent_is_quicker:
        await wake(world)
    await world.tap(told, "Keep as a rule")
    await wake(world)
    assert any("I have read it" in message.text for message in world.messages)
    assert not any("❌" in message.text for message in world.messages)
    assert len((await world.command("inbox")).rules) == 1


async def test_it_leaves_an_approved_call_to_its_caller_and_does_the_rest(world):
    call = Call("exec", "exec", {"argv": ["echo", "hello"]}, str(world.workspace))
    with pytest.raises(NotApproved):
        await world.command("claim_call", call)
    await world.settle()
    await world.tap(world.last, "Approve")
    await world.tap(await world.drop("call-the-supplier"), "Approve")
    await wake(world)
    assert (world.state(call.id), world.state("call-the-supplier")) == ("approved", "done")


async def test_it_asks_a_question_and_takes_the_answer(world):
    await asyncio.to_thread(agent.ask_for_scent, Client(world.workspace, timer=world.command_timer()))
    await world.settle()
    await world.tap(agent.QUESTION, "Fig")
    await wake(world)
    assert world.state(agent.QUESTION) == "done"
    assert any("I have your answer: “Fig”" in message.text for message in world.messages)
