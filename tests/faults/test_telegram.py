"""Telegram at its worst."""

import asyncio
import logging
from contextlib import suppress

import pytest

from gatebot.core.times import HOUR, utc_text
from gatebot.demo.botapi.errors import Conflict
from gatebot.telegram import api
from tests.faults.cycle import Cycles, button, offer_action
from tests.faults.share import IS_FULL, amount, repeats
from tests.faults.stepped import Stepped, said, serving
from tests.support.world import OWNER

# After lost replies a send waits 1, 1, 2, 4 and 8 minutes.
PATIENCE = 1200
NONSENSE = [
    {},
    {"message": None},
    {"message": "hello"},
    {"message": {"message_id": 1}},
    {"message": {"message_id": 1, "date": 10**30, "chat": {"id": OWNER.id, "type": "private"}, "text": "hi"}},
    {"message": {"message_id": 1, "date": 1, "chat": [], "from": 7, "text": ["approve", "ad"]}},
    {"edited_message": {"message_id": "x", "date": "today", "chat": {"id": "y", "type": "private"}}},
    {"callback_query": {"id": "1"}},
    {"callback_query": []},
    {"a_kind_from_next_year": {"approve": "ad"}},
]


def count_faults(scene):
    return {f"calls given a {kind}": count for kind, count in scene.faults.injected.items()}


@pytest.mark.parametrize("seed", range(repeats(1, 10)))
async def test_cycles_come_through_when_three_calls_in_ten_fail(tmp_path, monkeypatch, figures, seed):
    monkeypatch.setattr(api, "READ_TIMEOUT", 0.2)
    async with serving(Stepped(tmp_path, seed)) as world:
        world.faults.chaos(0.3, stall_seconds=0.25)
        cycles = Cycles(world, patience=PATIENCE)
        for number in range(amount(1, 3)):
            await cycles.play(number)
        figures.update(await cycles.judge(), **count_faults(world))
    assert len(world.faults.injected) == 4


if IS_FULL:

    async def test_a_real_process_comes_through_them_too(running, figures):
        running.env |= {"GATEBOT_UNDO_WINDOW": "0", "GATEBOT_CARDS_PER_HOUR": "1000"}
        running.faults.chaos(0.3)
        cycles = Cycles(running, patience=PATIENCE)
        await running.start()
        await asyncio.gather(*map(cycles.play, range(3)))
        figures.update(await cycles.judge(), **count_faults(running))


async def test_after_an_hours_outage_typed_answers_count_and_the_owner_is_asked_to_tap_again(world):
    tapped, typed = await world.drop("ad"), await world.drop("post")
    await world.drop("sale", expires_utc=utc_text(world.now + HOUR / 2))
    await world.server.stop()
    world.tg.tap(OWNER, tapped, "Approve")
    world.tg.say(OWNER, "shelve: too dear", reply_to=typed)
    world.write("new")
    for _ in range(6):
        await world.wait(HOUR / 6)
    await world.server.start()
    await world.wait(30)

    assert [world.decisions(name) for name in ("ad", "post", "sale")] == [[], ["shelved"], ["expired"]]
    assert "Expired" in world.card("sale").text
    assert len(world.cards("new")) == len(said(world, "tap it again")) == 1
    await world.tap(tapped, "Approve")
    assert world.decisions("ad") == ["approved"]


async def test_every_update_replayed_changes_nothing(tmp_path):
    async with serving(Stepped(tmp_path)) as world:
        cycles = Cycles(world)
        await cycles.play("spring")
        await world.drop("open")
        await world.say("shelve open")
        await world.say("reopen open")
        before = world.entries(), [(message.id, message.html) for message in world.messages]
        updates = world.tg.delivered_updates
        for replayed in (updates, updates[::-1]):
            for update in replayed:
                world.tg.push_update(update)
            await world.start()

        assert (world.entries(), [(message.id, message.html) for message in world.messages]) == before
        assert world.decisions("open") == ["shelved", "reopened"]
        assert world.tg.pending_updates == []


async def test_updates_that_cannot_be_read_hold_up_no_answer(world):
    card = await world.drop("ad")
    for update in NONSENSE:
        world.tg.push_update(update)
    await world.tap(card, "Shelve")

    assert world.decisions() == ["shelved"]
    assert world.tg.pending_updates == []


@pytest.mark.parametrize("next_id", [2_000_000, 700_000_001, 999_999_999])
@pytest.mark.parametrize("restarts", [False, True])
async def test_answers_count_once_when_updates_are_numbered_afresh(world, next_id, restarts):
    ad, post = await world.drop("ad"), await world.drop("post")
    await world.tap(ad, "Approve")
    world.tg.tap(OWNER, ad, "Undo")
    # Taken, but not yet confirmed.
    await world.bot.polling.attempt()
    if restarts:
        await world.start(settle=False)
    world.tg.renumber_updates(next_id)
    await world.settle()
    await world.tap(post, "Shelve")

    assert world.decisions() == ["approved", "reopened", "shelved"]


async def test_what_a_blocked_bot_could_not_send_arrives_once_it_is_unblocked(world, caplog):
    old = await world.drop("ad", summary="First")
    await world.drop("post")
    await world.tap("post", "Approve")
    world.tg.block(OWNER)
    world.write("ad", summary="Second")
    world.write("new")
    await world.done("post")
    await world.live_through(HOUR, every=240)
    world.tg.unblock(OWNER)
    await world.wait(60)

    assert caplog.text.count("tap Start or Unblock") == 1
    assert "Done" in world.card("post").text
    assert [len(world.cards(name)) for name in ("ad", "new")] == [2, 1]
    assert old.buttons == []
    await world.tap("ad", "Approve")
    assert [(entry["revision"], entry["decision"]) for entry in world.entries("ad")] == [(2, "approved")]


async def test_a_second_poller_is_reported_once_and_a_tap_that_it_took_can_be_made_again(world, caplog):
    caplog.set_level(logging.INFO, "gatebot")
    card = await world.drop("ad")
    for _ in range(10):
        world.bot.poller.longest_wait = 1
        poll = asyncio.create_task(world.bot.polling.attempt())
        while not poll.done():
            with suppress(Conflict):
                await world.tg.updates.poll(0, 100, timeout=0.005)
            await asyncio.sleep(0.02)
        world.bot.poller.longest_wait = 0
        await world.wait(3)
    stolen = world.tg.tap(OWNER, card, "Approve")
    await world.tg.updates.poll(world.tg.pending_updates[-1]["update_id"] + 1, 100, timeout=0)
    await world.live_through(600, every=60)

    assert caplog.text.count("Another program") == len(said(world, "Another program")) == 1
    assert said(world, "working again")
    assert not stolen.answered
    assert world.entries() == []
    await world.tap(card, "Approve")
    assert world.decisions() == ["approved"]


@pytest.fixture
async def in_the_undo_window(stopped_world):
    """An action has just been approved. Gives its card, and the file that it would write."""
    world, deeds = stopped_world, stopped_world.workspace.parent / "deeds"
    offer_action(world, deeds)
    await world.start()
    await world.drop("post", files={"text.md": "Hello\n"}, action="publish")
    await world.tap("post", "Approve")
    return world, world.card("post"), deeds


async def test_an_undo_made_while_a_poll_stalls_still_stops_the_action(in_the_undo_window):
    world, card, deeds = in_the_undo_window

    async def stalled(*_, **__):
        del world.tg.updates.poll
        world.tg.tap(OWNER, card, "Undo")
        world.now += world.settings.undo_window + 1
        return []

    world.tg.updates.poll = stalled
    await world.settle()

    assert not deeds.exists()
    assert world.decisions() == ["approved", "reopened"]
    assert button(card, "Approve")


async def test_an_undo_that_an_outage_swallowed_does_not_let_the_action_run(in_the_undo_window):
    world, card, deeds = in_the_undo_window
    await world.server.stop()
    world.tg.tap(OWNER, card, "Undo")
    await world.wait(HOUR)
    await world.server.start()
    for _ in range(3):
        await world.wait(20)

    assert not deeds.exists()
    assert button(world.card("post"), "Try again")
