"""A standing approval goes no further than its content, its count, its date and the caps."""

import pytest

from gatebot.client.results import Claim
from gatebot.core.packet import Answer
from gatebot.core.times import DAY
from gatebot.service.standing import approve_for_a_while
from tests.support.answers import BY_OWNER
from tests.support.world import labels

TOP_UP = {"title": "Top up", "amount": "20 USD"}
PAY = {"title": "Pay", "amount": "20 USD", "action": "pay", "params": {"to": "ads"}}
POLICY = """
caps.USD.monthly = 200
[actions.pay]
command = ["/bin/true", "{to}", "{amount}"]
params.to.choices = ["ads", "other"]
"""


async def for_a_while(world, packet_id, span=7 * DAY):
    packet = world.look(packet_id)
    async with world.bot.service.begin() as unit:
        result = await approve_for_a_while(unit, packet.key, packet.turn, Answer(BY_OWNER, unit.now), span)
    await world.settle()
    return result


async def finish(world, packet_id):
    await world.live_through(10)
    await world.done(packet_id)
    await world.settle()


@pytest.fixture
async def world(stopped_world):
    (stopped_world.home / "actions.toml").write_text(POLICY)
    await stopped_world.start(digest="off", remind_after="off")
    return stopped_world


async def give(world, manifest):
    await world.drop("first", manifest)
    await world.tap("first", "Approve")
    await finish(world, "first")
    assert labels(await world.drop("second", manifest))[3:] == ["🔂 Approve for a while"]
    await for_a_while(world, "second")
    await finish(world, "second")


async def test_it_is_offered_only_on_what_was_approved_before(world):
    assert len(labels(await world.drop("first", TOP_UP))) == 3
    assert (await for_a_while(world, "first")).reason == "not_offered"


async def test_a_use_is_an_ordinary_approval_with_a_silent_card_and_undo(world):
    await give(world, TOP_UP)
    await world.live_through(DAY)
    card = await world.drop("third", TOP_UP)

    (entry,) = world.entries("third")
    assert (entry["decision"], entry["standing"]) == ("approved", world.entries("second")[0]["standing"])
    assert (card.silent, labels(card), world.cards("third")) == (True, ["↩️ Undo"], [card])
    delivered = world.now
    assert isinstance(await world.claim("third"), Claim)
    assert world.now >= delivered + 10


async def test_it_answers_once_a_day_for_its_days_and_no_other_content(world):
    await give(world, TOP_UP)
    answered = []
    for day in range(9):
        for name, manifest in (
            (f"other-{day}", TOP_UP | {"amount": "19 USD"}),
            (f"a-{day}", TOP_UP),
            (f"b-{day}", TOP_UP),
        ):
            await world.drop(name, manifest)
            if world.entries(name):
                answered.append(name)
                await finish(world, name)
            else:
                await world.command("withdraw", name)
                await world.settle()
        await world.live_through(DAY, every=DAY)
    assert answered == [f"a-{day}" for day in range(1, 7)]


async def test_the_same_packet_asked_again_is_the_same_content(world):
    await give(world, TOP_UP)
    await world.live_through(DAY)
    await world.command("submit", "second", {}, again=True)
    await world.settle()
    assert world.state("second") == "approved"


@pytest.mark.parametrize(
    ("change", "is_covered"),
    [
        ({"amount": "15 USD", "title": "Pay for Tuesday"}, True),
        ({"amount": "20.01 USD"}, False),
        ({"params": {"to": "other"}}, False),
        ({"amount": "20 EUR"}, False),
    ],
    ids=str,
)
async def test_for_an_action_it_covers_the_same_command_up_to_that_amount(world, change, is_covered):
    await give(world, PAY)
    await world.live_through(DAY)
    await world.drop("third", PAY | change)
    assert bool(world.entries("third")) == is_covered


async def test_it_does_not_cover_a_command_that_has_been_changed(world):
    await give(world, PAY)
    (world.home / "actions.toml").write_text(POLICY.replace("true", "echo"))
    await world.start()
    await world.live_through(DAY)
    await world.drop("third", PAY)
    assert world.state("third") == "waiting"


async def test_it_stops_at_a_cap(world):
    await give(world, TOP_UP | {"amount": "90 USD"})
    await world.live_through(DAY)
    assert "Over the cap" in (await world.drop("third", TOP_UP | {"amount": "90 USD"})).text


async def test_it_never_answers_a_packet_that_the_owner_undid(world):
    await give(world, TOP_UP)
    await world.live_through(DAY)
    await world.drop("third", TOP_UP)
    await world.tap("third", "Undo")
    await world.live_through(DAY)
    for status in ("draft", "awaiting_owner"):
        await world.drop("third", TOP_UP | {"status": status})
    assert world.decisions("third") == ["approved", "reopened"]


@pytest.mark.parametrize("answers", [["Undo"], ["Undo", "Shelve"], ["Undo", "Approve"]], ids=" ".join)
async def test_a_no_to_one_of_its_uses_ends_it_and_says_so(world, answers):
    await give(world, TOP_UP)
    await world.live_through(DAY)
    await world.drop("third", TOP_UP)
    for label in answers:
        await world.tap("third", label)
    assert "standing approval has ended" in world.last.text
    await finish(world, "third")
    await world.command("withdraw", "third")
    await world.live_through(2 * DAY)
    await world.drop("fourth", TOP_UP)
    assert world.state("fourth") == "waiting"


async def test_shelving_what_it_would_have_approved_ends_it_and_a_larger_amount_does_not(world):
    await give(world, PAY)
    await world.tap(await world.drop("larger", PAY | {"amount": "25 USD"}), "Shelve")
    await world.say("/rules")
    assert "Standing approvals" in world.last.text
    await world.tap(await world.drop("twice-today", PAY), "Shelve")
    await world.say("/rules")
    assert "Standing approvals" not in world.last.text


async def test_undo_takes_back_all_that_it_gave_and_is_unspent(world):
    await give(world, PAY)
    await world.start(undo_window="3d")
    for day in ("third", "fourth"):
        await world.live_through(DAY)
        await world.drop(day, PAY | {"title": day})
    await world.tap("third", "Undo")
    assert [world.decisions(day) for day in ("third", "fourth")] == [["approved", "reopened"]] * 2


@pytest.mark.parametrize(("label", "state"), [(None, "waiting"), ("Keep", "approved"), ("Undo", "waiting")])
async def test_stop_after_a_use_holds_the_next_too(world, label, state):
    await give(world, PAY)
    await world.live_through(DAY)
    await world.drop("third", PAY)
    await world.say("stop")
    if label:
        await world.tap(world.last, label)
    await world.live_through(DAY)
    await world.drop("fourth", PAY | {"title": "Again"})
    assert world.decisions("fourth") == ([] if state == "waiting" else [state])


async def test_an_edit_of_what_it_covers_ends_it(world):
    top_up = {"title": "Top up", "amount": "20 USD"}
    await give(world, top_up)
    await world.say("approve 5", reply_to=await world.drop("same-day", top_up))
    await world.tap(world.last, "Approve 5")
    await finish(world, "same-day")
    await world.live_through(DAY)
    await world.drop("next-day", top_up)
    assert (world.decisions("same-day"), world.decisions("next-day")) == (["amended"], [])
