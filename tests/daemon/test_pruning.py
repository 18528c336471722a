"""What the daily job deletes, and what old messages lead to afterwards."""

import asyncio
import os
import shutil
from functools import partial

import pytest

from gatebot.client import client
from gatebot.client.hook import Ruling, ToolCall, before_call
from gatebot.core.packet import Answer, Event, PacketKey
from gatebot.core.times import DAY
from gatebot.jobs.pruning import Pruner
from gatebot.service.calls import note_waiting_caller
from gatebot.service.decide import decide
from gatebot.store import leftovers
from gatebot.store.database import read_only
from tests.owner.moves import choose, edit, open_prompt, reply
from tests.owner.test_pause import give_standing_approval
from tests.support.answers import BY_OWNER
from tests.support.world import OWNER
from tests.workspaces.common import add, remove


@pytest.fixture
async def world(stopped_world, monkeypatch):
    monkeypatch.setattr(leftovers, "BATCH", 2)
    await stopped_world.start(digest="off", remind_after="off")
    return stopped_world


def column(world, query):
    with read_only(world.home / "gatebot.db") as record:
        return [value for (value,) in record.execute(query)]


async def test_a_closed_question_goes_and_its_button_then_records_nothing(world):
    await world.drop("ad")
    await reply(world, "ad", "hmm, the colour")
    question = world.last
    button = question.buttons[0][0].data
    await choose(world, "Cancel")
    await reply(world, "ad", "and the price")
    still_open = world.last
    await world.wait(89 * DAY)
    assert column(world, "SELECT is_open FROM questions") == [0, 1]
    await world.wait(2 * DAY)
    assert column(world, "SELECT is_open FROM questions") == [1]

    tap = world.tg.tap_data(OWNER, question, button)
    await world.settle()
    assert "no longer in use" in tap.answer
    assert world.entries() == []
    await world.tap(still_open, still_open.buttons[0][0].text)
    assert [entry["owner_words"] for entry in world.entries()] == ["and the price"]


async def test_a_reply_to_an_old_closed_prompt_still_records_nothing(world):
    await world.drop("ad")
    prompt = await open_prompt(world, "ad")
    await world.say("cancel")
    await world.wait(91 * DAY)
    assert column(world, "SELECT topic FROM questions") == ["change"]
    await world.say("make it blue", reply_to=prompt)
    assert world.entries() == []


async def test_an_edit_of_old_loose_words_gives_no_fresh_answer(world):
    await world.drop("ad")
    said = await world.say("hmm, the colour")
    await choose(world, "Cancel")
    await world.wait(91 * DAY)
    await edit(world, said, "approve ad")
    assert world.entries() == []


async def test_ended_instructions_go_and_those_in_force_stay(world):
    await world.say("/tell dealt with")
    told = world.last
    await world.done(world.entries()[-1]["id"])
    await world.say("/tell a rule")
    rule = world.entries()[-1]["id"]
    await choose(world, "Keep as a rule")
    await world.done(rule)
    await world.say("/tell still open")
    entries = world.entries()
    await world.wait(91 * DAY)

    kept = column(world, "SELECT json_extract(data, '$.words.text') FROM instructions")
    assert kept == ["a rule", "still open"]
    assert "no longer in use" in (await world.tap(told, "Keep as a rule")).answer
    assert world.entries() == entries


async def test_an_ended_standing_approval_and_old_days_go_but_the_record_stays(world):
    await give_standing_approval(world)
    await world.say("/rules")
    rules = world.last
    await world.wait(90 * DAY)
    assert len(column(world, "SELECT id FROM standing")) == 1
    await world.wait(10 * DAY)

    assert column(world, "SELECT id FROM standing") == []
    assert column(world, "SELECT day FROM days_up") == ["2027-04-06", "2027-04-16"]
    assert len(column(world, "SELECT id FROM approvals")) == 2
    assert len(column(world, "SELECT position FROM entries")) == len(world.entries())
    assert "already ended" in (await world.tap(rules, "End 1")).answer


async def test_a_packet_that_was_never_asked_goes_once_its_folder_has(world):
    for name in ("draft", "deleted-draft"):
        await world.drop(name, status="draft")
    await world.drop("asked")
    async with world.bot.service.begin() as unit:
        await note_waiting_caller(unit, PacketKey("", "never-filed"), 10)
    for name in ("deleted-draft", "asked"):
        shutil.rmtree(world.workspace / "packets" / name)
    await world.wait(60)
    await world.wait(89 * DAY)
    assert len(column(world, "SELECT id FROM packets")) == 4
    await world.wait(2 * DAY)

    assert column(world, "SELECT id FROM packets ORDER BY id") == ["asked", "draft"]
    assert world.state("deleted-draft") == "missing"
    await world.tap(await world.drop("deleted-draft"), "Approve")
    assert world.state("deleted-draft") == "approved"


async def test_what_was_noted_of_a_removed_workspace_goes(world):
    trader = await add(world, world.workspace.with_name("trader"))
    await world.drop("ad")
    await trader.drop("buy")
    for side in (world, trader):
        (side.workspace / "decisions.json").write_text("[1]")
    await world.wait(10)

    def restored():
        return [subject for subject in world.bot.service.store.meta.told_at if "restored" in subject]

    assert len(restored()) == 2
    await remove(world, "trader")
    await world.wait(DAY)
    assert restored() == ["restored"]
    assert column(world, "SELECT packet_id FROM watches") == ["ad"]


async def test_a_hooks_marker_goes_if_its_call_is_never_reported_on(world, monkeypatch):
    call = ToolCall("claude", "call-1", "Bash", {"command": "git push"}, "/", "git push")

    monkeypatch.setattr(client, "Client", partial(client.Client, timer=world.command_timer()))

    async def hook():
        decision = await asyncio.to_thread(before_call, world.workspace, call, 0)
        await world.settle()
        return decision

    await world.tap((await hook()).packet_id, "Approve")
    await world.wait(60)
    assert (await hook()).ruling is Ruling.ALLOW
    (marker,) = world.workspace.glob(".gatebot/calls/*")
    os.utime(marker, (world.now, world.now))
    await world.wait(89 * DAY)
    assert marker.exists()
    await world.wait(2 * DAY)
    assert not marker.exists()


async def test_a_snapshot_that_comes_to_be_needed_while_the_job_runs_stays(world, monkeypatch):
    for name in ("reopened", "shelved"):
        await world.tap(await world.drop(name, files={"post.md": name}), "Shelve")
    for path in world.home.glob("snapshots/*"):
        os.utime(path, (0, 0))
    service, loop = world.bot.service, asyncio.get_running_loop()
    unwanted = service.snapshots.unwanted

    async def reopen():
        packet = world.look("reopened")
        async with service.begin() as unit:
            await decide(unit, packet.key, packet.turn, Event.REOPEN, Answer(BY_OWNER, unit.now))

    def reopened_meanwhile(*arguments):
        found = unwanted(*arguments)
        assert len(found) == 2
        asyncio.run_coroutine_threadsafe(reopen(), loop).result()
        return found

    monkeypatch.setattr(service.snapshots, "unwanted", reopened_meanwhile)
    world.now += 91 * DAY
    await Pruner(service).step()
    assert [path.read_text() for path in world.home.glob("snapshots/*")] == ["reopened"]
