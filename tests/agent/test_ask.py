"""Questions, notices and withdrawals."""

import pytest

from gatebot.core.packet import Event
from gatebot.core.times import DAY
from tests.support.answers import answer
from tests.support.world import labels

ASK = ("ask", "price", "What should it cost?", "--number")


@pytest.mark.parametrize("is_running", [True, False])
async def test_a_question_waits_is_answered_and_stays_to_do_until_done(world, gatebot, is_running):
    assert (await gatebot(*ASK)).code == 3
    await world.settle()
    assert labels(world.card("price")) == ["💬 Reply", "🗄 Shelve"]
    await answer(world, "price", Event.ANSWER, value="12.5")
    assert (world.entries()[0]["decision"], world.entries()[0]["answer"]) == ("answered", "12.5")
    assert "### Answered: `price`" in world.gate_md
    assert [(await gatebot(command, "price")).code for command in ("check", "claim")] == [4, 4]
    if not is_running:
        await world.stop()

    result = await gatebot(*ASK)
    assert (result.code, result.out) == (0, "12.5\n")
    assert (await gatebot("inbox", "--wake", "--json")).json["to_do"] == [
        {"id": "price", "state": "answered"}
    ]
    assert (await gatebot("done", "price", "--failed")).code == 4
    assert (await gatebot("done", "price", "--note", "Price set")).code == 0
    await world.start()
    assert "Price set" in world.card("price").text
    assert [(await gatebot(*ASK, *again)).code for again in ([], ["--again"])] == [5, 3]


async def test_a_question_takes_no_approval_and_only_its_kind_of_answer(world, gatebot):
    await gatebot(*ASK)
    await gatebot("ask", "colour", "Which?", "--option", "Blue", "--option", "Green")
    await world.drop("ad")
    refusals = [
        await answer(world, "price"),
        await answer(world, "ad", Event.ANSWER, value="yes"),
        await answer(world, "price", Event.ANSWER, value="twelve"),
        await answer(world, "colour", Event.ANSWER, value="Red"),
    ]
    assert [refusal.reason for refusal in refusals] == ["out_of_turn"] * 2 + ["not_an_answer"] * 2
    assert world.entries() == []


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"expects": "choice"}, "options"),
        ({"expects": "text", "options": ["a", "b"]}, "options"),
        ({"expects": "nothing", "amount": 40}, "amount"),
    ],
    ids=str,
)
async def test_a_question_that_contradicts_itself_is_invalid(world, fields, cause):
    assert not await world.drop("q", **fields)
    assert f"manifest.json: {cause}" in world.look("q").error


async def test_any_other_value_of_expects_is_an_ordinary_field(world):
    card = await world.drop("ad", expects="40 sales")
    assert "expects: 40 sales" in card.text
    assert len(labels(card)) == 3


async def test_a_report_reads_like_a_card_and_is_sent_once_a_day(world, gatebot, tmp_path):
    (tmp_path / "orders.txt").write_text("Anna, 2 candles")
    notify = ("notify", "12 orders today\nUp from 9.", "--file", tmp_path / "orders.txt", "--json")
    first = (await gatebot(*notify)).json
    await world.settle()
    assert not (await gatebot(*notify)).json["written"]
    await world.settle()

    (card,) = world.cards(first["id"])
    assert card.text.startswith("📣 For your information")
    assert "12 orders today\nUp from 9." in card.text
    assert any("Anna, 2 candles" in message.text for message in world.messages)
    assert (card.buttons, world.entries()) == ([], [])
    assert ((await gatebot("check", first["id"])).code, first["state"]) == (4, "sent")
    assert first["id"] not in world.gate_md
    await world.live_through(DAY)
    assert (await gatebot(*notify)).json["written"]


async def test_notices_keep_within_the_hourly_cap(world, gatebot):
    await world.start(cards_per_hour=2)
    for number in range(3):
        await gatebot("notify", f"Report {number}", "--id", f"n{number}")
        await world.settle()
    assert [len(world.cards(f"n{number}")) for number in range(3)] == [1, 1, 0]
    assert "in its turn" in (await gatebot("check", "n2")).out


@pytest.mark.parametrize("is_running", [True, False])
async def test_withdrawing_closes_a_card_and_gives_up_an_approval(approved, gatebot, is_running):
    card = await approved.drop("post")
    if not is_running:
        await approved.stop()
    assert [(await gatebot("withdraw", name)).code for name in ("ad", "post", "post", "none")] == [0, 0, 0, 4]
    await approved.start(settle=False)
    assert (await gatebot("claim", "ad")).code == 4
    await approved.settle()
    assert (card.buttons, approved.decisions()) == ([], ["approved", "superseded"])


async def test_a_claimed_approval_cannot_be_withdrawn(approved, gatebot):
    await gatebot("claim", "ad")
    result = await gatebot("withdraw", "ad")
    assert result.code == 5
    assert "Claimed at 2027-01-04T10:00:10Z" in result.out


@pytest.mark.parametrize("command", [("notify", "Hello", "--id", "ad"), ("ask", "ad", "Which one?")])
async def test_a_refusal_advises_no_option_that_the_command_lacks(world, gatebot, command):
    await world.drop("ad")
    result = await gatebot(*command)
    assert (result.code, "--revise" in result.out) == (4, False)
    assert "use another id" in result.out
