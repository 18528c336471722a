"""The life of a call, through the Python API."""

import asyncio
import inspect
import shutil
import subprocess
import sys
import threading
from typing import get_type_hints

import pytest
from pydantic import SecretStr

import gatebot
from gatebot.core.call import Call
from gatebot.core.times import DAY, HOUR
from tests.support.world import OWNER, labels

PUSH = Call("claude", "Bash", {"command": "git push origin <main>"}, "/srv/app", may_go_unreported=True)


async def attempt(world, call=PUSH, **options):
    """The claim, or the state that refused it."""
    try:
        return await world.command("claim_call", call, **options)
    except gatebot.NotApproved as refusal:
        return refusal.status.state
    finally:
        await world.settle()


async def approved(world, call=PUSH):
    assert await attempt(world, call) == "waiting"
    await world.tap(call.id, "Approve")
    await world.wait(60)


async def finish(world, claim, outcome="done"):
    client = gatebot.Client(world.workspace, timer=world.command_timer())
    await asyncio.to_thread(client.done, claim.id, approval=claim.approval, outcome=outcome)
    await world.settle()


async def in_a_run(world, function, *arguments):
    client = gatebot.Client(world.workspace, timer=world.command_timer())
    try:
        return await asyncio.to_thread(function, client, *arguments)
    finally:
        await world.settle()


async def test_a_late_answer_releases_exactly_that_call_once(world):
    assert [await attempt(world) for _ in range(3)] == ["waiting"] * 3
    (card,) = world.cards(PUSH.id)
    assert "git push origin <main>" in card.text
    assert "/srv/app" in card.text
    await world.live_through(5 * HOUR)
    await world.tap(card, "Approve")
    await world.wait(60)
    assert "git push origin <main>" in world.gate_md

    assert await attempt(world, PUSH._replace(folder="/srv/other")) == "waiting"
    assert await attempt(world, PUSH._replace(arguments={"command": "git push -f"})) == "waiting"
    claim = await attempt(world)
    await finish(world, claim)
    assert "Done" in card.text
    assert not (world.workspace / "packets" / PUSH.id).exists()
    assert await attempt(world) == "waiting"
    assert len(world.cards(PUSH.id)) == 2


async def test_a_waiting_caller_passes_the_hourly_cap(world):
    await world.start(cards_per_hour=1)
    await world.drop("first")
    assert not await world.drop("second")
    await attempt(world, wait=5)
    assert world.cards(PUSH.id)
    assert not world.cards("second")


@pytest.mark.parametrize("state", ["shelved", "modify"])
async def test_a_no_stands_for_a_day_with_the_owners_words(world, state):
    await attempt(world)
    if state == "modify":
        await world.modify(PUSH.id, "Not on a Monday")
    else:
        await world.tap(PUSH.id, "Shelve")
        await world.say("Not on a Monday", reply_to=world.card(PUSH.id))
    for _ in range(3):
        with pytest.raises(gatebot.NotApproved) as refusal:
            await world.command("claim_call", PUSH)
        assert (refusal.value.status.state, refusal.value.status.owner_words) == (state, "Not on a Monday")
        await world.wait(30)
    assert len(world.cards(PUSH.id)) == 1
    await world.live_through(DAY)
    assert await attempt(world) == "waiting"
    assert "Approve" in labels(world.card(PUSH.id))[0]


async def test_a_call_whose_outcome_is_unknown_does_not_ask_again(world):
    await approved(world)
    await finish(world, await attempt(world), "unknown")
    assert await attempt(world) == "unconfirmed"
    assert "did this happen" in world.card(PUSH.id).text


@pytest.mark.parametrize("is_reported", [True, False])
async def test_with_no_outcome_a_hooked_call_ends_quietly(world, is_reported):
    await approved(world)
    claim, sent = await attempt(world), len(world.messages)
    await (finish(world, claim, "let_through") if is_reported else world.live_through(7 * HOUR))
    assert ("Let through" if is_reported else "no word on whether it ran") in world.card(PUSH.id).text
    assert len(world.messages) == sent
    await world.say("/history")
    assert ("let through" if is_reported else "unconfirmed") in world.last.text
    assert await attempt(world) == "waiting"


async def test_an_approval_of_a_hooked_call_lasts_a_day(world):
    await approved(world)
    await world.live_through(DAY + 60)
    assert await attempt(world) == "waiting"


async def test_a_pause_holds_an_approved_call(world):
    await approved(world)
    await world.say("/pause")
    assert await attempt(world) == "paused"


async def for_an_hour(world):
    await attempt(world)
    await world.tap(PUSH.id, "for a while")
    assert "once a day" not in world.last.text.lower()
    await world.tap(world.last, "1 h")


async def test_a_call_can_be_approved_for_an_hour(world):
    await for_an_hour(world)
    began = world.now
    await finish(world, await attempt(world))
    assert world.now - began >= world.settings.undo_window
    began = world.now
    for _ in range(3):
        await finish(world, await attempt(world))
    assert world.now - began < world.settings.undo_window
    await world.live_through(HOUR)
    assert await attempt(world) == "waiting"


async def test_undo_and_then_a_plain_approval_give_one_run(world):
    await for_an_hour(world)
    await world.tap(PUSH.id, "Undo")
    await world.tap(PUSH.id, "Approve")
    await finish(world, await attempt(world))
    assert await attempt(world) == "waiting"


@pytest.mark.parametrize(("label", "runs"), [(None, False), ("End it", False), ("Keep it", True)])
async def test_stop_just_after_a_run_holds_the_standing_approval(world, label, runs):
    await for_an_hour(world)
    await finish(world, await attempt(world))
    await world.say("stop")
    assert "End the standing approval?" in world.last.text
    if label:
        await world.tap(world.last, label)
    assert isinstance(await attempt(world), gatebot.Claim) == runs


@pytest.mark.parametrize("is_typed", [False, True])
async def test_an_undo_that_comes_too_late_still_ends_the_standing_approval(world, is_typed):
    await for_an_hour(world)
    card = world.card(PUSH.id)
    undo = card.buttons[0][0].data
    await finish(world, await attempt(world))
    if is_typed:
        await world.say("undo", reply_to=card)
    else:
        world.tg.tap_data(OWNER, card, undo)
        await world.settle()
    assert await attempt(world) == "waiting"


class Killed(BaseException):
    pass


async def killed_while_it_waits(world, can_say_so):
    timer = world.command_timer()
    client, sleep = gatebot.Client(world.workspace, timer=timer), timer.sleep

    def die_once_the_card_is_there(seconds):
        sleep(seconds)
        if world.cards(PUSH.id):
            timer.sleep = sleep if can_say_so else die
            die()

    def die(*_):
        raise Killed

    timer.sleep = die_once_the_card_is_there
    with pytest.raises(Killed):
        await asyncio.to_thread(client.claim_call, PUSH, wait=2 * HOUR)


@pytest.mark.parametrize(("can_say_so", "before", "after"), [(True, 0, 0), (False, 6, 0), (False, 0, 5)])
async def test_a_caller_that_was_interrupted_leaves_the_undo_window(world, can_say_so, before, after):
    await killed_while_it_waits(world, can_say_so)
    await world.wait(before)
    assert ("no Undo" in world.card(PUSH.id).text) == bool(after)
    await world.tap(PUSH.id, "Approve")
    approved_at = world.now
    await world.wait(after)
    await attempt(world)
    assert world.now - approved_at >= world.settings.undo_window


async def test_try_again_on_a_failed_call_lets_the_next_one_through(world):
    await approved(world)
    await finish(world, await attempt(world), "failed")
    await world.tap(PUSH.id, "Try again")
    assert (await attempt(world)).id == PUSH.id


async def test_a_refusal_that_the_agent_has_seen_can_be_reopened(world):
    await attempt(world)
    await world.tap(PUSH.id, "Shelve")
    assert await attempt(world) == "shelved"
    await world.tap(PUSH.id, "Reopen")
    await world.tap(PUSH.id, "Approve")
    assert (await attempt(world)).id == PUSH.id


async def test_a_card_offers_nothing_that_needs_a_folder_which_has_gone(world):
    await approved(world)
    await finish(world, await attempt(world), "failed")
    shutil.rmtree(world.workspace / "packets" / PUSH.id)
    await world.settle()
    assert labels(world.card(PUSH.id)) == ["✔️ It happened", "🗑 Drop"]


async def test_a_harmless_packet_under_a_calls_id_does_not_cover_it(world):
    await world.tap(await world.drop(PUSH.id, title="Say hello"), "Approve")
    await world.wait(60)
    assert await attempt(world) == "waiting"
    assert "git push" in world.card(PUSH.id).text


async def test_a_packet_that_shows_another_call_than_its_id_is_not_sent(world):
    assert not await world.drop(PUSH.id, call=PUSH._replace(arguments={"command": "ls"}).as_field())
    assert world.state(PUSH.id) == "invalid"


async def test_a_call_is_not_claimed_by_hand(world):
    await approved(world)
    with pytest.raises(gatebot.GateError, match="not claimed by hand"):
        await world.claim(PUSH.id)


async def test_with_the_bot_stopped_an_approved_call_is_refused(world):
    await approved(world)
    await world.stop()
    with pytest.raises(gatebot.GateError, match="not running"):
        await world.command("claim_call", PUSH)


@pytest.mark.parametrize(("error", "state"), [(None, "done"), (KeyError("sk-private"), "unconfirmed")])
async def test_a_with_block_reports(world, error, state):
    def work(client):
        with client.claim("ad"):
            if error:
                raise error

    await world.tap(await world.drop("ad"), "Approve")
    assert await asyncio.gather(in_a_run(world, work), return_exceptions=True) == [error]
    assert world.state("ad") == state
    assert "sk-private" not in world.card("ad").text


@pytest.mark.parametrize("is_async", [False, True])
async def test_a_guarded_function_runs_once_for_each_approval(world, is_async):
    refunded = []

    def refund(order, amount=5):
        refunded.append((order, amount))
        return "refunded"

    async def refund_later(order, amount=5):
        return refund(order, amount)

    def run(client, *arguments):
        result = client.guard(refund_later if is_async else refund)(*arguments)
        return asyncio.run(result) if is_async else result

    assert "owner has been asked" in await in_a_run(world, run, "A1")
    assert 'order: "A1"' in world.last.text
    await world.tap(world.last, "Approve")
    assert "Not run" in await in_a_run(world, run, "A1", 50)
    assert "hides a secret" in await in_a_run(world, run, SecretStr("A1"))
    assert "cannot be shown" in await in_a_run(world, run, object())
    assert await in_a_run(world, run, "A1", 5) == "refunded"
    assert "Not run" in await in_a_run(world, run, "A1")
    assert refunded == [("A1", 5)]


def test_importing_the_package_imports_nothing_else_of_it():
    code = "import sys, gatebot; print([name for name in sys.modules if name.startswith('gatebot.')])"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"


async def test_a_guarded_function_that_is_cancelled_while_it_waits_claims_nothing(world):
    async def refund():
        return "refunded"

    timer, asked, cancelled = world.command_timer(), threading.Event(), threading.Event()
    sleep = timer.sleep

    def sleep_once_cancelled(seconds):
        if any((world.workspace / "packets").glob("call-*")):
            asked.set()
            cancelled.wait(20)
        sleep(seconds)

    timer.sleep = sleep_once_cancelled
    client = gatebot.Client(world.workspace, timer=timer)

    async def run():
        waiting = asyncio.create_task(client.guard(wait=45)(refund)())
        await asyncio.to_thread(asked.wait, 20)
        waiting.cancel()
        await asyncio.wait([waiting])
        was_cancelled.set()

    was_cancelled = threading.Event()
    caller = asyncio.create_task(asyncio.to_thread(asyncio.run, run()))
    await asyncio.to_thread(was_cancelled.wait, 20)
    await world.live_through(5)
    await world.tap(world.last, "Approve")
    cancelled.set()
    await caller
    assert await in_a_run(world, lambda client: asyncio.run(client.guard(refund)())) == "refunded"


def test_a_framework_can_read_the_types_of_the_public_methods():
    for _, method in inspect.getmembers(gatebot.Client, inspect.isfunction):
        assert "return" in get_type_hints(method)
    for result in (gatebot.Status, gatebot.Inbox, gatebot.Claim):
        assert get_type_hints(result)["bot_running"] is bool
