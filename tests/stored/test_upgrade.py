import json
import shutil

import pytest

from gatebot.client.results import Claim
from gatebot.core.errors import GateError
from gatebot.daemon.startup import Record
from gatebot.ops.backup import restore
from gatebot.store.home import Home
from tests.stored.released import STATES, STORED, keeps_every_entry, lay_out, recorded_states
from tests.support.world import OWNER, labels


@pytest.fixture
def released(stopped_world):
    lay_out(stopped_world)
    return stopped_world


@pytest.fixture
async def world(released):
    await released.start(Record.MOVE)
    return released


async def granted(world):
    return [name for name in STATES if isinstance(await world.claim(name), Claim)]


async def test_every_packet_and_entry_is_kept_and_the_tickets_go(world):
    assert recorded_states(world) == STATES
    assert (world.workspace / "decisions.json").read_bytes() == (
        STORED / "workspace/decisions.json"
    ).read_bytes()
    assert not any((world.workspace / ".gatebot" / name).exists() for name in ("tickets", "receipts"))
    assert json.loads((world.workspace / ".gatebot/state.json").read_bytes())["version"] == 3
    assert "Two posts a week." in world.gate_md


async def test_only_an_open_ticket_becomes_a_claim_and_only_once(world):
    assert await granted(world) == ["plan", "unclaimed"]
    await world.stop()
    shutil.copytree(STORED / "workspace", world.workspace, dirs_exist_ok=True)
    await world.start()
    assert await granted(world) == []


async def test_no_claim_is_granted_before_the_new_bot_has_started(released):
    with pytest.raises(GateError):
        await released.claim("unclaimed")
    await released.start(Record.MOVE)
    assert (await released.claim("unclaimed")).files == ["post.md"]


async def test_waiting_receipts_arrive_with_their_notes(world):
    assert "Posted at noon" in world.card("done-meanwhile").text
    assert "Card declined" in world.card("failed-meanwhile").text


@pytest.mark.parametrize("name", ["claimed", "claimed-meanwhile", "unconfirmed", "no-ticket"])
async def test_a_run_reports_on_what_it_took_before_the_upgrade(world, name):
    await world.done(name)
    assert recorded_states(world)[name] == "done"


@pytest.mark.parametrize(
    ("name", "label", "state"),
    [
        ("undone", "Approve", "approved"),
        ("waiting", "Shelve", "shelved"),
        ("unclaimed", "Undo", "waiting"),
        ("attached", "Reopen", "waiting"),
        ("unconfirmed", "It happened", "done"),
        ("unconfirmed", "Try again", "approved"),
        ("no-ticket", "Try again", "approved"),
    ],
)
async def test_the_buttons_in_the_chat_work(world, name, label, state):
    await world.tap(name, label)
    assert recorded_states(world) == STATES | {name: state}
    assert isinstance(await world.claim(name), Claim) == (state == "approved")


async def test_an_undo_tapped_while_the_bot_was_down_wins(released):
    released.tg.tap(OWNER, released.card("unclaimed"), "Undo")
    await released.start(Record.MOVE, settle=False)
    assert (await released.claim("unclaimed")).state == "waiting"


async def test_an_open_prompt_takes_its_reply(world):
    (prompt,) = [one for one in world.messages if one.force_reply and "prompted" in one.text]
    await world.say("Shorter", reply_to=prompt)
    assert [(one["decision"], one["owner_words"]) for one in world.entries("prompted")] == [
        ("modify", "Shorter")
    ]


async def test_queued_messages_are_sent_once(world):
    await world.start()
    assert [labels(card)[0] for card in world.cards("queued")] == ["✅ Approve"]
    assert sum(message.text.startswith("On a card") for message in world.messages) == 1


async def test_an_approved_action_runs_once_its_window_is_over(world):
    assert "Undo" in labels(world.card("action"))[0]
    await world.wait(10)
    assert world.state("action") == "done"
    assert "published" in world.look("action").note


async def test_the_caps_count_what_was_approved_and_not_what_was_undone(world):
    await world.say("approve waiting")
    assert "only 700.00 USD left" in world.last.text
    assert world.state("waiting") == "waiting"


async def test_the_owners_attachment_comes_back_from_the_record(released):
    shutil.rmtree(released.workspace / ".gatebot")
    await released.start(Record.MOVE)
    (path,) = released.entries("attached")[0]["owner_files"]
    assert (released.workspace / path).read_text() == "A blue jar."
    assert path in released.gate_md
    assert await granted(released) == []


async def test_a_released_backup_restores_with_the_answers_given_since(released):
    world = released
    shutil.rmtree(world.home)
    with (STORED / "backup.tar.gz").open("rb") as backup:
        restore(Home(world.home), backup)
    await world.start(Record.MOVE)

    # Its ticket is open, but the folder may be as old as the backup.
    assert recorded_states(world) == STATES | {"unclaimed": "unconfirmed"}
    assert world.state("action") == "unconfirmed"
    assert keeps_every_entry(world)
    assert "Two posts a week." in world.gate_md
    assert await granted(world) == []
    await world.say("approve waiting")
    assert "only 700.00 USD left" in world.last.text
