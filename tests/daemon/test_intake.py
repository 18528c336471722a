"""What becomes of a folder under packets/."""

import os
import shutil
from datetime import UTC

import pytest

from gatebot.core.times import DAY, HOUR
from gatebot.sync import intake
from gatebot.sync.scanner import Scanner
from gatebot.workspace.packets import Packets
from tests.support.world import labels


async def test_a_new_packet_whose_manifest_is_newest_goes_at_once(world):
    world.write("ad", files={"copy.md": "Hello"})
    await world.settle(patience=0)
    assert world.cards("ad")


async def test_any_other_change_waits_for_a_quiet_second(world):
    folder = world.write("ad", files={"copy.md": "Hel"})
    os.utime(folder / "manifest.json", (0, 0))
    await world.settle(patience=0)
    (folder / "copy.md").write_text("Hello")
    await world.settle(patience=0)
    assert world.messages == []

    await world.settle(patience=0)
    assert [message.text.split("\n")[-2:] for message in world.messages] == [["Hello", "ad"]]


async def test_a_half_written_packet_has_its_grace_and_holds_up_no_other(world):
    world.write("broken", '{"title": "Half')
    world.write("fine")
    await world.settle(patience=2)
    assert world.cards("fine")
    assert "broken" not in world.gate_md

    await world.settle()
    assert "packets/broken/manifest.json: not valid JSON at line 1" in world.gate_md
    assert await world.drop("broken")


async def test_the_owner_is_told_once_of_a_packet_broken_for_an_hour(world):
    await world.drop("ad", files=None, attachments=["ad.png"])
    await world.live_through(HOUR - 1)
    assert world.messages == []

    await world.live_through(DAY)
    await world.start()
    (notice,) = world.messages
    assert "ad.png: no such file" in notice.text


async def test_a_packet_that_never_rests_is_reported(world, monkeypatch):
    monkeypatch.setattr(intake, "RESTLESS", 3)
    await world.drop("ad")
    for size in range(3):
        (world.workspace / "packets/ad/log.txt").write_text("x" * size)
        await world.settle(patience=0)
    assert "keeps changing" in world.gate_md


async def test_reformatting_and_bookkeeping_make_no_revision(world):
    await world.drop("ad", '{"title": "T", "amount": 5.0, "currency": "USD"}')
    await world.drop(
        "ad",
        '{\r\n"Currency":"USD", "amount":5, "title":"T", "status":"pending", "updated":"2027-01-04"}',
    )
    assert len(world.cards("ad")) == 1


async def test_revisions_that_were_not_asked_for_ring_once_a_day(world):
    first = await world.drop("ad", summary="1")
    second = await world.drop("ad", summary="2")
    await world.modify("ad", "Once more")
    asked = await world.drop("ad", summary="3")
    await world.live_through(DAY + 1)
    next_day = await world.drop("ad", summary="4")

    assert [card.silent for card in (first, second, asked, next_day)] == [False, True, False, False]
    assert [bool(card.buttons) for card in (first, second, asked, next_day)] == [False, False, False, True]


async def test_a_packet_published_without_approval_is_noticed(world):
    card = await world.drop("ad")
    await world.drop("ad", status="published")
    assert "Withdrawn" in card.text
    assert "published" in card.text
    assert card.buttons == []

    assert labels(await world.drop("ad", status="pending"))[0] == "✅ Approve"
    assert world.entries() == []


async def test_a_mended_packet_stands_as_before(world):
    card = await world.drop("ad")
    await world.tap(card, "Shelve")
    await world.drop("ad", "{")
    assert world.state("ad") == "invalid"

    await world.drop("ad")
    assert world.state("ad") == "shelved"
    assert world.cards("ad") == [card]


@pytest.mark.parametrize("change", ["edit", "delete", "break"])
async def test_a_change_under_an_approval_voids_it(world, change):
    card = await world.drop("ad")
    await world.tap(card, "Approve")
    if change == "delete":
        shutil.rmtree(world.workspace / "packets/ad")
    else:
        world.write("ad", {"edit": {"title": "More"}, "break": "{"}[change])
    assert world.state("ad") != "approved"

    await world.settle()
    assert world.decisions() == ["approved", "superseded"]
    assert world.entries()[-1]["approves_files"] == {}
    assert world.state("ad") == {"edit": "waiting", "delete": "missing", "break": "invalid"}[change]
    assert card.buttons == []


async def test_an_edit_under_a_claim_is_asked_about_once_the_work_is_reported(world):
    await world.drop("ad")
    await world.tap("ad", "Approve")
    approval = (await world.claim("ad")).approval
    await world.drop("ad", summary="Next round")
    assert world.state("ad") == "claimed"

    await world.stop()
    await world.done("ad", approval=approval)
    await world.start()
    assert "Next round" in world.card("ad").text
    assert world.state("ad") == "waiting"


async def test_changes_made_while_the_bot_was_down_are_found(world):
    for name in ("edited", "deleted"):
        await world.drop(name)
    await world.tap("edited", "Shelve")
    await world.stop()
    world.write("edited", summary="Cheaper")
    world.write("new")
    shutil.rmtree(world.workspace / "packets/deleted")
    await world.start()

    assert "Cheaper" in world.card("edited").text
    assert "Withdrawn" in world.card("deleted").text
    assert world.cards("new")


async def test_a_copy_is_a_duplicate_until_its_original_goes(world):
    original = world.write("ad", {"title": "Same"})
    os.utime(original / "manifest.json", (0, 0))
    assert await world.drop("a-copy", {"title": "Same"}) is None
    assert "gatebot check ad" in world.gate_md

    shutil.rmtree(original)
    await world.settle()
    assert world.state("a-copy") == "waiting"
    assert world.cards("a-copy")


async def test_what_was_shelved_is_not_asked_again_for_30_days(world):
    await world.drop("ad", {"title": "Same"})
    await world.tap("ad", "Shelve")
    await world.drop("again", {"title": "Same"})
    await world.wait(29 * DAY)
    assert world.state("again") == "duplicate"

    await world.wait(2 * DAY)
    assert world.cards("again")


async def test_a_missing_packets_folder_is_not_the_deletion_of_its_packets(world):
    card = await world.drop("ad")
    await world.tap(card, "Approve")
    away = world.workspace.with_name("away")
    world.workspace.rename(away)
    world.workspace.mkdir()
    await world.wait(1)
    await world.wait(10)
    assert "gatebot has a problem" in world.last.text
    assert list(world.workspace.iterdir()) == []

    world.workspace.rmdir()
    away.rename(world.workspace)
    await world.wait(60)
    assert "working again" in world.last.text
    assert world.decisions() == ["approved"]
    assert world.state("ad") == "approved"


async def test_the_owner_is_told_when_what_was_finished_is_not_what_they_approved(world):
    card = await world.drop("ad", amount=50, currency="USD")
    await world.tap(card, "Approve")
    await world.drop("ad", amount=900, currency="USD", status="published")

    assert "not what you approved" in world.last.text
    assert "amount: 50 → 900" in world.last.text
    assert "changed it afterwards" in card.text


async def test_a_note_added_to_finished_work_raises_no_alarm(world):
    card = await world.drop("ad", amount=50, currency="USD")
    await world.tap(card, "Approve")
    await world.drop(
        "ad", files={"receipt.txt": "Paid"}, amount=50, currency="USD", status="published", post=17
    )

    assert world.messages == [card]
    assert "⚠️" not in card.text
    assert world.state("ad") == "done"


@pytest.mark.parametrize(("edit", "state"), [({"summary": "Next round"}, "waiting"), ({"post": 17}, "done")])
async def test_done_does_not_bury_a_new_question_in_the_same_folder(world, edit, state):
    await world.drop("ad")
    await world.tap("ad", "Approve")
    await world.claim("ad")
    await world.drop("ad", **edit)
    await world.done("ad")
    await world.settle()

    assert "Done" in world.cards("ad")[0].text
    assert world.state("ad") == state


@pytest.mark.parametrize(
    "status", ["changes_done", "revision complete", "posted_for_feedback", "done, over to you"]
)
async def test_a_revision_that_calls_itself_done_is_sent(world, status):
    await world.drop("ad")
    await world.modify("ad", "Use blue")
    assert "revision 2" in (await world.drop("ad", summary="Blue", status=status)).text


async def test_every_packet_that_was_not_sent_is_named_in_gate_md(world):
    for number in range(10):
        world.write(f"copy-{number}", {"title": "Same"})
    await world.settle()
    assert all(f"`copy-{number}`" in world.gate_md for number in range(10))


async def test_a_folder_renamed_just_after_it_came_is_seen_to_go_among_many_that_wait(world):
    await world.start(cards_per_hour=1000)
    for number in range(120):
        world.write(f"other-{number}")
    await world.settle()
    await world.settle(seconds=40)
    folder = world.write("first", title="Launch it")
    await world.settle(seconds=0)
    await world.settle(seconds=0)
    assert world.cards("first")
    folder.rename(folder.with_name("second"))
    await world.bot.events.step()
    intake = next(iter(world.bot.workspaces.workers.values())).intake
    assert {"first", "second"} <= intake.unread()


async def test_a_finished_packet_revised_after_a_restart_is_found_while_another_is_being_read(world):
    await world.drop("ad")
    await world.tap(await world.drop("post"), "Approve")
    await world.done("post")
    await world.settle()
    await world.start()
    world.write("ad")
    world.write("post", title="A second post", status="awaiting_owner")
    await world.settle()
    assert "A second post" in world.card("post").text


async def test_an_edit_in_any_of_a_thousand_live_packets_is_found_within_ten_seconds(stopped_world):
    names = [f"ad-{number}" for number in range(1000)]
    packets = Packets(stopped_world.folder, UTC)
    scanner = Scanner(packets)
    for name in names:
        stopped_world.write(name, files={"copy.md": "Hello"})
        scanner.watch(name, packets.survey(name).watch)
    scanner.live.update(names)
    assert scanner.changed(0) == set()
    assert not scanner.checks_all_live_in_a_round

    for name in names:
        (stopped_world.workspace / "packets" / name / "copy.md").write_text("Hello again")
    assert set().union(*(scanner.changed(second) for second in range(1, 10))) == set(names)
