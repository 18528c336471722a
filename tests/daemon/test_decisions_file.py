"""decisions.json and the bot's other files, whatever else touches them."""

import json
import shutil

import pytest

from gatebot.core.errors import GateError
from gatebot.core.times import DAY
from gatebot.daemon.startup import Record
from gatebot.demo.botapi import Attachment

HISTORY = (
    '{"id": "old",  "packet_id": "ad", "decision": "approved", "budget": 1.10, "owner_words": "ja, schön"}'
)


def set_aside(world):
    return [path.read_text() for path in sorted(world.workspace.glob(".gatebot/set-aside/*"))]


async def approved(world, packet_id="ad"):
    await world.drop(packet_id)
    await world.tap(packet_id, "Approve")
    return world.workspace / "decisions.json"


@pytest.mark.parametrize("saved", [f"[{HISTORY}]", f"\ufeff[\r\n{HISTORY}\r\n]\r\n"])
async def test_history_stays_to_the_letter_and_cannot_be_claimed(stopped_world, saved):
    world, path = stopped_world, stopped_world.workspace / "decisions.json"
    path.write_bytes(saved.encode())
    await world.start(settle=False)
    await world.start()
    assert "An earlier record has this as approved" in (await world.drop("ad")).text
    assert (await world.claim("ad")).state == "waiting"

    await world.tap("ad", "Shelve")
    assert HISTORY in path.read_text()
    assert [entry.get("seq") for entry in json.loads(path.read_text("utf-8"))] == [None, 2]
    assert set_aside(world) == []


@pytest.mark.parametrize("broken", ['[{"id": ', '{"decisions": []}'])
async def test_a_file_that_cannot_be_parsed_stops_the_first_run_and_is_left_alone(stopped_world, broken):
    path = stopped_world.workspace / "decisions.json"
    path.write_text(broken)
    with pytest.raises(GateError, match=r"decisions\.json"):
        await stopped_world.start()
    assert path.read_text() == broken


@pytest.mark.parametrize("while_running", [True, False])
@pytest.mark.parametrize("edit", ["[1]", "[{", "forged"])
async def test_an_outside_edit_is_set_aside_and_undone(world, edit, while_running):
    path = await approved(world)
    ours = path.read_text()
    if edit == "forged":
        edit = json.dumps([*world.entries(), world.entries()[0] | {"packet_id": "other", "seq": 2}])
    if not while_running:
        await world.stop()
    path.write_text(edit)
    await (world.settle() if while_running else world.start())

    assert path.read_text() == ours
    assert set_aside(world) == [edit]
    assert "was restored" in world.gate_md
    assert "edited decisions.json" in world.last.text


async def test_the_owner_hears_of_edits_at_most_once_a_day(world):
    path = await approved(world)
    for seconds in (0, DAY - 1, 1):
        world.now += seconds
        path.unlink()
        await world.settle()

    assert world.decisions() == ["approved"]
    assert sum("deleted decisions.json" in message.text for message in world.messages) == 2


async def test_no_file_is_written_through_a_symlink(world, tmp_path):
    await approved(world)
    outside = tmp_path / "outside"
    outside.write_text("mine")
    for name in ("decisions.json", "GATE.md", ".gatebot/state.json", ".gatebot/public.key"):
        (world.workspace / name).unlink()
        (world.workspace / name).symlink_to(outside)
    await world.settle()

    assert outside.read_text() == "mine"
    assert world.state("ad") == "approved"


async def test_a_symlinked_private_folder_is_not_followed(world, tmp_path):
    await world.drop("ad")
    outside = tmp_path / "outside"
    outside.mkdir()
    shutil.rmtree(world.workspace / ".gatebot")
    (world.workspace / ".gatebot").symlink_to(outside)
    await world.settle()
    tap = await world.tap("ad", "Approve")

    assert list(outside.iterdir()) == []
    assert tap.answer.startswith("Saved, but the agent cannot see it yet")
    assert "Approved" not in world.card("ad").text


async def test_a_gate_md_that_the_bot_did_not_write_is_set_aside(stopped_world):
    (stopped_world.workspace / "GATE.md").write_text("My own notes")
    await stopped_world.start()
    await approved(stopped_world)
    await stopped_world.start()

    assert set_aside(stopped_world) == ["My own notes"]
    assert (stopped_world.workspace / ".gatebot/.gitignore").read_text() == "*\n"


async def test_a_record_belongs_to_one_workspace(world):
    await approved(world)
    await world.stop()
    world.workspace = world.workspace.rename(world.workspace.with_name("moved"))
    with pytest.raises(GateError, match=r"(?s)--move-record.*--new-record"):
        await world.start()

    await world.start(Record.MOVE)
    assert (await world.claim("ad")).approval == world.entries()[0]["id"]
    assert len(world.cards("ad")) == 1


async def test_a_new_record_keeps_the_old_one_and_the_owner(stopped_world):
    world = stopped_world
    await world.start(owner_ids=())
    await world.say("/start " + world.links[0].rpartition("=")[2])
    await approved(world)
    await world.stop()
    world.workspace = world.workspace.with_name("another")
    world.workspace.mkdir()
    await world.start(Record.NEW)
    await approved(world, "post")

    assert [(entry["packet_id"], entry["seq"]) for entry in world.entries()] == [("post", 1)]
    assert len(list(world.home.glob("old-records/*/gatebot.db"))) == 1


async def test_a_home_inside_the_workspace_is_refused(stopped_world):
    with pytest.raises(GateError, match="inside the workspace"):
        await stopped_world.start(home=stopped_world.workspace / "home")
    assert not (stopped_world.workspace / "home").exists()


async def test_an_owners_attachment_is_put_back_after_a_wipe(world):
    await world.drop("ad")
    await world.tap("ad", "Modify")
    await world.say("Like this", reply_to=world.last, attach=Attachment("document", "logo.svg", b"<svg/>"))
    shutil.rmtree(world.workspace / ".gatebot")
    await world.settle()

    assert (world.workspace / world.entries()[0]["owner_files"][0]).read_bytes() == b"<svg/>"
