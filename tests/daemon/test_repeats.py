"""What is not asked again, what is, and how the owner and the agent find out."""

import json
import shutil

import pytest

from gatebot.core.times import DAY, HOUR
from tests.support.world import labels

TOP_UP = {"title": "Top up the ad account", "amount": "20 USD"}


async def test_shelving_what_was_approved_before_refuses_it_for_that_day(world):
    await world.drop("day-1", TOP_UP)
    await world.tap("day-1", "Approve")
    await world.done("day-1")
    await world.drop("day-2", TOP_UP)
    await world.tap("day-2", "Shelve")
    assert "for that day only" in world.card("day-2").text
    assert not await world.drop("day-2-again", TOP_UP)
    shutil.rmtree(world.workspace / "packets/day-2-again")

    await world.live_through(14 * HOUR)
    assert await world.drop("day-3", TOP_UP)
    await world.say("/digest")
    assert "1 repeat not sent, of day-2" in world.last.text


async def test_an_approval_that_was_undone_does_not_shorten_a_refusal(world):
    await world.drop("ad", TOP_UP)
    for label in ("Approve", "Undo", "Shelve"):
        await world.tap("ad", label)
    await world.live_through(2 * DAY)
    assert not await world.drop("again", TOP_UP)


async def test_a_digest_counts_each_repeat_once(world):
    await world.drop("ad", TOP_UP)
    for name in ("b", "c"):
        await world.drop(name, TOP_UP)
    await world.live_through(15 * DAY, every=DAY)
    digests = [message.text for message in world.messages if "Digest" in message.text]
    assert ["2 repeats not sent, of ad ×2" in text for text in digests] == [True, False]


async def test_again_asks_about_a_repeat_only_once_its_original_is_over(world):
    for name in ("week-1", "week-2"):
        await world.drop(name, TOP_UP)
    assert (await world.command("submit", "week-2", {}, again=True)).state == "duplicate"
    await world.tap("week-1", "Approve")
    await world.done("week-1")

    assert (await world.command("submit", "week-2", {}, again=True)).state == "waiting"
    await world.settle()
    assert world.cards("week-2")


@pytest.mark.parametrize("answer", ["Shelve", "Approve"])
@pytest.mark.parametrize("fields", [{}, {"packet_id": "ad"}], ids=["plain", "with its id"])
async def test_renaming_a_shelved_or_claimed_folder_asks_nothing(world, answer, fields):
    await world.drop("ad", TOP_UP | fields)
    await world.tap("ad", answer)
    await world.claim("ad")
    (world.workspace / "packets/ad").rename(world.workspace / "packets/renamed")
    await world.settle()
    await world.done("ad")
    await world.settle()
    assert (world.cards("renamed"), world.state("renamed")) == ([], "duplicate")


@pytest.mark.parametrize("answer", [None, "Modify"])
async def test_a_folder_that_returns_unchanged_returns_to_its_state(world, tmp_path, answer):
    card = await world.drop("ad", files={"post.md": "Hello"})
    if answer:
        await world.modify("ad", "Shorter")
    before = world.state("ad"), labels(card)
    shutil.move(world.workspace / "packets/ad", tmp_path / "stash")
    await world.settle()
    shutil.copytree(tmp_path / "stash", world.workspace / "packets/ad", copy_function=shutil.copyfile)
    await world.settle()

    assert (world.state("ad"), labels(card)) == before
    assert world.cards("ad") == [card]
    assert ("> Shorter" in world.gate_md) == bool(answer)


async def test_an_approval_does_not_return_with_its_folder(world, tmp_path):
    await world.drop("ad")
    await world.tap("ad", "Approve")
    for move in (
        (world.workspace / "packets/ad", tmp_path / "stash"),
        (tmp_path / "stash", world.workspace / "packets/ad"),
    ):
        shutil.move(*move)
        await world.settle()
    assert (world.state("ad"), world.decisions()) == ("waiting", ["approved", "superseded"])


@pytest.mark.parametrize("listed", [{}, {"files": ["post.md"]}], ids=["no list", "a list"])
async def test_a_result_written_beside_a_finished_action_asks_nothing(stopped_world, listed):
    world = stopped_world
    (world.home / "actions.toml").write_text('[actions.publish]\ncommand = ["/bin/true"]')
    await world.start(undo_window=0)
    manifest = {"title": "Post", "action": "publish"} | listed
    folder = world.write("post", manifest, {"post.md": "Hello"})
    await world.settle()
    await world.tap("post", "Approve")
    (folder / "result.txt").write_text("Posted")
    await world.settle()
    assert world.state("post") == "done"

    (folder / "post.md").write_text("Hello again")
    await world.settle()
    assert world.state("post") == ("waiting" if listed else "done")
    await world.drop("post", manifest)
    assert world.state("post") == "waiting"


async def test_the_json_has_all_that_is_shelved_and_the_text_says_how_many_more(world):
    for number in range(40):
        world.write(f"idea-{number}")
    await world.settle()
    await world.say("reject the rest")
    await world.tap(next(m for m in world.messages if "Shelve all" in m.text), "Shelve")
    assert len((await world.command("inbox")).shelved) == 40
    assert "And 32 more" in world.gate_md


async def test_a_folder_of_packets_is_no_packet_but_a_new_one_in_it_is_pointed_out(world):
    await world.drop("old")
    await world.tap("old", "Shelve")
    archive = world.workspace / "packets/archive"
    archive.mkdir()
    (world.workspace / "packets/old").rename(archive / "old")
    world.write("archive/finished", status="done")
    await world.settle()
    assert "archive" not in world.gate_md

    world.write("archive/new")
    await world.settle()
    assert "packets/archive/new/. To ask the owner, move it" in world.gate_md
    assert not (await world.command("wake")).wakeAgent


@pytest.mark.parametrize("name", ["manifest.yaml", "Manifest.json", "manifest.json.txt"])
async def test_a_manifest_under_another_name_is_named(world, name):
    folder = world.write("ad")
    (folder / "manifest.json").rename(folder / name)
    await world.settle()
    assert f"packets/ad/{name}: the manifest must be JSON" in world.gate_md


@pytest.mark.parametrize("newline", [b"\n", b"\r\n"])
async def test_an_older_decisions_file_is_restored_quietly(world, newline):
    path = world.workspace / "decisions.json"
    await world.drop("ad")
    await world.tap("ad", "Shelve")
    older = path.read_bytes()
    await world.tap("ad", "Reopen")
    messages = len(world.messages)
    path.write_bytes(older.replace(b"\n", newline))
    await world.settle()

    assert len(json.loads(path.read_bytes())) == 2
    assert len(world.messages) == messages
    assert "was changed" not in world.gate_md


async def test_a_shelved_summary_under_a_new_id_and_title_says_what_it_resembles(world):
    await world.drop("podcast", title="Sponsor a podcast", summary="Pay for 3 episodes of Wax Talk.")
    await world.tap("podcast", "Shelve")
    card = await world.drop("audio", title="Try audio", summary="Pay for 4 episodes of wax talk")
    assert "Resembles podcast, which was shelved" in card.text
