"""A backup is made, life goes on, HOME is lost, and the backup is restored."""

import shutil
from decimal import Decimal

import pytest

from gatebot.client.results import Claim
from gatebot.core.amending import Edits
from gatebot.workspace.state import read_state
from tests.support.answers import answer
from tests.support.backups import back_up, go_back_to
from tests.support.world import OWNER, labels

POLICY = '[caps]\nUSD = { monthly = 1000 }\n[actions.publish]\ncommand = ["echo", "published"]\n'


@pytest.fixture
async def world(stopped_world):
    (stopped_world.home / "actions.toml").write_text(POLICY)
    await stopped_world.start()
    return stopped_world


async def is_granted(world, name):
    return isinstance(await world.claim(name), Claim)


async def take(world, step):
    match step:
        case "ask":
            await world.drop("p", amount=100, currency="USD", expires_utc="2027-01-06T10:00:00Z")
        case "revise":
            await world.drop("p", amount=250, currency="USD")
        case "withdraw":
            await world.drop("p", amount=100, currency="USD", status="draft")
        case "modify":
            await world.modify("p", "Use blue")
        case "add":
            await world.say("And be brief", reply_to=world.card("p"))
        case "claim":
            assert await is_granted(world, "p")
        case "done" | "fail":
            await world.done("p", failed=step == "fail")
        case "expire":
            await world.live_through(3 * 86400, every=86400)
        case label:
            await world.tap("p", label.replace("_", " "))


@pytest.mark.parametrize(
    ("before", "since", "state", "counted"),
    [
        ("ask Approve", "", "unconfirmed", 100),
        ("ask Approve", "claim", "unconfirmed", 100),
        # The manifest's status still says how it ended.
        ("ask Approve", "claim done", "done", 100),
        ("ask Approve claim fail", "Try_again claim done", "done", 100),
        ("ask Approve claim", "", "claimed", 100),
        ("ask Approve claim done", "", "done", 100),
        ("ask", "Approve", "unconfirmed", 100),
        ("", "ask Approve claim", "unconfirmed", 100),
        ("ask Approve", "Undo", "waiting", 0),
        ("ask", "Approve Undo Approve", "unconfirmed", 100),
        ("ask", "Shelve", "shelved", 0),
        ("ask", "Shelve add", "shelved", 0),
        ("ask Shelve", "Reopen", "waiting", 0),
        ("ask", "modify", "modify", 0),
        ("ask modify", "add", "modify", 0),
        ("ask", "modify add Reopen", "waiting", 0),
        ("ask", "modify revise", "waiting", 0),
        ("ask", "modify revise Approve", "unconfirmed", 250),
        ("", "ask modify revise Shelve", "shelved", 0),
        ("ask Approve", "claim done revise Approve", "unconfirmed", 350),
        ("ask Approve claim fail", "Try_again", "unconfirmed", 100),
        # No entry says that the first attempt failed, so it may have spent its money too.
        ("ask Approve", "claim fail Try_again", "unconfirmed", 200),
        ("ask", "expire", "expired", 0),
        ("ask Approve", "expire", "expired", 0),
        ("ask Approve", "revise", "waiting", 0),
        ("ask Approve", "withdraw", "idle", 0),
        ("", "ask Approve revise Approve", "unconfirmed", 250),
    ],
)
async def test_answers_since_the_backup_are_replayed(world, before, since, state, counted):
    for step in before.split():
        await take(world, step)
    backup = back_up(world)
    for step in since.split():
        await take(world, step)
    entries, was = world.entries(), read_state(world.folder).packet("p")

    await go_back_to(world, backup)
    packet = read_state(world.folder).packet("p")
    assert (packet.state, packet.revision, packet.fingerprint) == (state, was.revision, was.fingerprint)
    if state != "unconfirmed":
        assert [one.words.text for one in packet.change_requests] == [
            one.words.text for one in was.change_requests
        ]
    assert [words.text for words in packet.reasons] == [words.text for words in was.reasons]
    assert world.entries() == entries
    assert not await is_granted(world, "p")
    await world.drop("dear", amount=1001, currency="USD")
    await world.say("approve dear")
    assert f"only {1000 - counted:,}.00 USD left" in world.last.text


async def test_the_owner_can_give_an_unconfirmed_approval_again_and_a_restart_keeps_it(world):
    await take(world, "ask")
    await world.tap("p", "Approve")
    await go_back_to(world, back_up(world))
    await world.tap("p", "Try again")
    await world.start()
    assert [await is_granted(world, "p") for _ in range(2)] == [True, False]
    assert [entry["seq"] for entry in world.entries()] == [1, 2]


@pytest.mark.parametrize("is_in_backup", [True, False])
async def test_the_plan_stands_and_cannot_be_claimed(world, is_in_backup):
    early = back_up(world)
    await world.drop("plan", topic="plan", files={"plan.md": "Two posts a week."})
    await world.tap("plan", "Approve")
    await go_back_to(world, back_up(world) if is_in_backup else early)
    assert world.state("plan") == "approved"
    assert "Two posts a week." in world.gate_md
    assert not await is_granted(world, "plan")


async def test_an_approved_action_does_not_run(world):
    await world.drop("p", action="publish")
    await world.tap("p", "Approve")
    await go_back_to(world, back_up(world))
    await world.wait(30)
    assert world.state("p") == "unconfirmed"


async def test_a_button_from_before_a_replayed_answer_approves_nothing(world):
    await take(world, "ask")
    backup, card = back_up(world), world.card("p")
    approve = card.buttons[0][0].data
    await world.tap("p", "Shelve")
    await go_back_to(world, backup)
    world.tg.tap_data(OWNER, card, approve)
    await world.settle()
    assert world.decisions() == ["shelved"]


async def plan_texts(world, agent=""):
    return [plan["text"] for plan in (await world.command("inbox", agent)).plans]


@pytest.mark.parametrize("edited_id", ["plan", "next-plan"])
async def test_a_plan_whose_edits_are_lost_gives_way_to_no_other_text(world, edited_id):
    await world.drop("plan", topic="plan", files={"plan.md": "Spend freely"})
    await world.tap("plan", "Approve")
    backup = back_up(world)
    await world.drop(edited_id, topic="plan", summary="Week 2", files={"plan.md": "Spend on ads"})
    await answer(world, edited_id, edits=Edits(texts={"plan.md": "Never spend on ads"}))
    await go_back_to(world, backup)

    assert await plan_texts(world) == []
    assert "| Spend" not in world.gate_md
    assert any("no longer stands" in message.text for message in world.messages)
    assert "restore lost" in world.card(edited_id).text
    await world.tap(edited_id, "Approve")
    assert "Spend on ads" in world.gate_md


async def test_a_lost_plan_ends_the_general_one_for_its_agent_and_no_other_agents(world):
    for name, agent in (("all", None), ("of-ads", "ads"), ("of-blog", "blog")):
        await world.drop(name, topic="plan", agent=agent, summary=f"Plan {name}")
        await world.tap(name, "Approve")
    backup = back_up(world)
    await world.drop("stricter", topic="plan", agent="ads", summary="Spend nothing")
    await world.tap("stricter", "Approve")
    await world.drop("stricter", topic="plan", agent="ads", summary="Spend everything")
    await go_back_to(world, backup)

    assert await plan_texts(world, "ads") == []
    assert await plan_texts(world, "blog") == ["Title of of-blog\n\nPlan of-blog"]
    assert (world.state("all"), world.state("stricter")) == ("waiting", "waiting")


@pytest.mark.parametrize(
    ("edits", "amount", "files"),
    [(Edits(Decimal(40)), "40.00", ["a.md", "b.md"]), (Edits(picked=("b.md",)), "60.00", ["b.md"])],
)
async def test_the_owners_amount_and_choice_of_files_survive(world, edits, amount, files):
    backup = back_up(world)
    await world.drop("p", amount="60 USD", files={"a.md": "One", "b.md": "Two"})
    await answer(world, "p", edits=edits)
    await go_back_to(world, backup)
    await world.tap("p", "Try again")
    claim = await world.claim("p", accept_edits=True)
    assert (claim.amount, claim.files) == (amount, files)


async def test_try_again_on_a_lost_text_asks_afresh(world):
    await world.drop("p", amount="60 USD", files={"post.md": "Half price"})
    backup = back_up(world)
    await answer(world, "p", edits=Edits(texts={"post.md": "Full price"}))
    await go_back_to(world, backup)
    assert "Half price" not in world.card("p").text

    await world.tap("p", "Try again")
    card = world.card("p")
    assert world.state("p") == "waiting"
    assert ("restore lost" in card.text, "Half price" in card.text) == (True, True)
    assert "940.00 USD left" in card.text
    assert "Approve" in labels(card)[0]


@pytest.mark.parametrize("is_in_backup", [True, False])
async def test_an_instruction_that_may_have_been_followed_is_put_to_the_owner(world, is_in_backup):
    early = back_up(world)
    await world.say("/tell refund order 17")
    backup = back_up(world) if is_in_backup else early
    await world.done(world.entries()[-1]["id"])
    await go_back_to(world, backup)
    assert "refund order 17" not in world.gate_md
    assert "Was this done?" in world.last.text

    await world.tap(world.last, "Tell it again")
    assert "> refund order 17" in world.gate_md


async def test_a_rule_stands_but_is_no_new_instruction(world):
    backup = back_up(world)
    await world.say("/tell never on Sundays")
    await world.tap(world.last, "Keep as a rule")
    await go_back_to(world, backup)
    inbox = await world.command("inbox")
    assert ([rule["owner_words"] for rule in inbox.rules], inbox.owner_instructions) == (
        ["never on Sundays"],
        [],
    )


async def test_what_was_spent_over_the_approval_still_counts(world):
    await take(world, "ask")
    await world.tap("p", "Approve")
    backup = back_up(world)
    await take(world, "claim")
    await world.done("p", spent="400")
    await go_back_to(world, backup)
    assert "600.00 USD left" in (await world.drop("next", amount="1 USD")).text


async def test_a_card_that_moved_on_with_no_entry_gets_working_buttons(world):
    for step in ("ask", "Approve", "claim", "fail"):
        await take(world, step)
    backup = back_up(world)
    await world.tap("p", "Drop")
    await go_back_to(world, backup)
    await world.tap("p", "It happened")
    assert world.state("p") == "done"


async def test_an_old_home_copied_into_place_grants_nothing_again(world, tmp_path):
    await take(world, "ask")
    await world.tap("p", "Approve")
    await world.stop()
    old = shutil.copytree(world.home, tmp_path / "old")
    await world.start()
    await take(world, "claim")
    await world.stop()
    shutil.rmtree(world.home)
    old.rename(world.home)
    await world.start()
    assert (await world.claim("p")).state == "unconfirmed"


async def test_a_card_from_after_the_backup_loses_its_buttons_at_a_tap(world):
    backup = back_up(world)
    lost = await world.drop("later")
    await world.tap(lost, "Approve")
    await go_back_to(world, backup)
    assert "Look for its newer card" in (await world.tap(lost, "Undo")).answer
    assert not lost.buttons
    assert world.state("later") == "unconfirmed"
