"""A backup is made, life goes on, HOME is lost, and the backup is restored."""

import io
import shutil

import pytest

from gatebot.client.results import Claim
from gatebot.ops.backup import restore, write_backup
from gatebot.store.home import Home
from gatebot.workspace.state import read_state
from tests.support.world import OWNER

POLICY = '[caps]\nUSD = { monthly = 1000 }\n[actions.publish]\ncommand = ["echo", "published"]\n'


@pytest.fixture
async def world(stopped_world):
    (stopped_world.home / "actions.toml").write_text(POLICY)
    await stopped_world.start()
    return stopped_world


def back_up(world):
    backup = io.BytesIO()
    write_backup(Home(world.home), backup)
    return backup.getvalue()


async def go_back_to(world, backup):
    await world.stop()
    shutil.rmtree(world.home)
    restore(Home(world.home), io.BytesIO(backup))
    await world.start()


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
        assert [one.words.text for one in packet.instructions] == [one.words.text for one in was.instructions]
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
