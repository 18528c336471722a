"""/pause, /stop and /resume."""

import errno

import pytest

from gatebot.client.results import Claim
from gatebot.core.packet import Answer, Packet, PacketKey, Person
from gatebot.core.times import DAY
from gatebot.service.standing import approve_for_a_while
from gatebot.sync.publisher import DecisionsText
from tests.daemon.test_actions import approve as approve_action
from tests.daemon.test_actions import offer, runs
from tests.owner.moves import choose, reply, saying
from tests.stored.test_restore import back_up, go_back_to
from tests.support.world import OWNER, STRANGER, labels
from tests.workspaces.common import add


async def approve(world, packet_id, **fields):
    await world.tap(await world.drop(packet_id, **fields), "Approve")


async def resume(world, name=""):
    await world.say(f"/resume {name}")
    await choose(world, "Resume")


async def is_granted(world, packet_id):
    return isinstance(await world.claim(packet_id), Claim)


async def give_standing_approval(world):
    """For the title "Daily post"."""
    await approve(world, "first", title="Daily post")
    await world.claim("first")
    await world.done("first")
    await world.live_through(DAY)
    await world.drop("second", title="Daily post")
    async with world.bot.service.begin() as unit:
        packet = await unit.tx.packets.get("", "second")
        answer = Answer(Person(OWNER.id, OWNER.name), unit.now)
        given = await approve_for_a_while(unit, PacketKey("", "second"), packet.turn, answer, 7 * DAY)
    assert isinstance(given, Packet)
    await world.settle()
    await world.claim("second")
    await world.done("second")
    await world.live_through(DAY)


@pytest.mark.parametrize("text", ["/pause", "/stop", "/STOP all"])
async def test_a_pause_outlasts_a_restart_and_only_a_tap_ends_it(world, text):
    await approve(world, "begun")
    await world.claim("begun")
    await approve(world, "ad")
    await world.say(text)
    under_way, unclaimed = world.last.text.split("not yet picked up")
    assert "Title of begun" in under_way
    assert "Title of ad" in unclaimed

    await world.start()
    assert (await world.claim("ad")).state == "paused"
    await world.say("/status")
    assert world.last.text.startswith("⏸ Paused")
    await world.say("/resume")
    assert "Title of ad" in world.last.text
    assert not await is_granted(world, "ad")

    await choose(world, "Resume")
    assert await is_granted(world, "ad")
    assert [entry["decision"] for entry in world.entries() if entry["packet_id"] is None] == [
        "paused",
        "resumed",
    ]


async def test_a_stranger_cannot_pause(world):
    world.tg.open_chat(STRANGER)
    await world.say("/pause", by=STRANGER, chat_id=STRANGER.id)
    await world.say("/resume")
    assert world.last.text == "Nothing is paused."


async def test_a_pause_beats_a_claim_that_waits_for_the_undo_window(world):
    await approve(world, "ad")
    world.tg.say(OWNER, "/stop", chat_id=world.chat_id)
    assert (await world.claim("ad")).state == "paused"


async def test_an_action_in_its_undo_window_runs_only_after_resume(stopped_world):
    world = stopped_world
    offer(world)
    await approve_action(world)
    await world.say("/pause")
    await world.wait(60)
    assert runs(world) == []
    await resume(world)
    await world.wait(60)
    assert len(runs(world)) == 1


async def test_a_standing_approval_gives_nothing_while_paused(world):
    await give_standing_approval(world)
    await world.say("/pause")
    await world.drop("third", title="Daily post")
    assert (world.state("third"), world.decisions("third")) == ("waiting", [])
    await world.say("/resume")
    assert "1 standing approval will apply again" in world.last.text


async def test_a_pause_is_acknowledged_though_decisions_json_cannot_be_written(world, monkeypatch):
    await approve(world, "ad")
    await world.drop("other")

    def fail(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(DecisionsText, "write", fail)
    await world.say("shelve other")
    await world.say("/pause")
    assert saying(world, "Paused. Work that needs")
    assert world.decisions() == ["approved"]

    monkeypatch.undo()
    await world.start()
    assert world.decisions()[-1] == "paused"
    assert not await is_granted(world, "ad")


@pytest.mark.parametrize("is_resumed_between", [True, False])
async def test_an_old_resume_button_does_not_end_a_later_pause(world, is_resumed_between):
    await world.say("/pause")
    await world.say("/resume")
    old = world.last
    if is_resumed_between:
        await resume(world)
    await world.say("/pause")
    await world.tap(old, "Resume")
    assert "Not resumed" in old.text
    assert world.decisions()[-1] == "paused"


async def test_resume_releases_no_approval_that_it_did_not_list(world):
    await world.say("/pause")
    await world.say("/resume")
    question = world.last
    await approve(world, "ad")
    await world.tap(question, "Resume")
    assert "Title of ad" in question.text
    assert not await is_granted(world, "ad")
    await world.tap(question, "Resume")
    assert await is_granted(world, "ad")


async def test_stop_with_words_pauses_and_offers_to_tell(world):
    await world.say("/stop all <ads>")
    assert world.decisions() == ["paused"]
    await choose(world, "Tell the agent")
    assert world.entries()[-1]["owner_words"] == "stop all <ads>"
    assert saying(world, "Paused. Work that needs")


async def test_stop_in_reply_to_an_approval_also_holds_it(world):
    await approve(world, "ad")
    await reply(world, "ad", "/stop")
    await resume(world)
    assert world.decisions() == ["approved", "paused", "resumed"]
    assert labels(world.card("ad")) == ["▶️ Go ahead", "↩️ Undo"]


async def test_one_workspace_is_paused_and_resumed_by_name(world):
    shop = await add(world, world.workspace, "shop")
    trader = await add(world, world.workspace.with_name("trader"))
    await shop.approve("ad")
    await trader.approve("buy")
    await world.say("/pause Shop")
    assert (await shop.is_granted("ad"), await trader.is_granted("buy")) == (False, True)

    await world.say("/pause tradr")
    assert trader.decisions()[-1] == "paused"
    await world.say("/resume tradr")
    assert "Nothing resumed" in world.last.text
    await resume(world, "shop")
    assert await shop.is_granted("ad")
    assert trader.decisions()[-1] == "paused"


async def test_a_pause_covers_a_missing_workspace_and_one_added_later(world):
    trader = await add(world, world.workspace.with_name("trader"))
    await trader.approve("buy")
    away = trader.workspace.rename(world.home.with_name("away"))
    await world.start()
    await world.say("/pause")
    assert saying(world, "Paused. Work that needs")
    away.rename(trader.workspace)
    await world.wait(60)
    assert not await trader.is_granted("buy")
    assert trader.decisions() == ["approved", "paused"]

    late = await add(world, world.workspace.with_name("late"))
    await late.approve("ad")
    assert not await late.is_granted("ad")


async def test_done_and_deadlines_go_on(world):
    await approve(world, "begun")
    await world.claim("begun")
    await world.drop("soon", expires_utc="2027-01-04T12:00:00Z")
    await world.say("/pause")
    await world.done("begun")
    await world.live_through(3 * 3600)
    assert (world.state("begun"), world.state("soon")) == ("done", "expired")


async def test_the_reminder_blames_the_pause_and_not_the_agent(world):
    await world.start(digest=None)
    await approve(world, "ad")
    await world.say("/pause")
    await world.live_through(2 * DAY)
    reminder = saying(world, "Reminder")[-1].text
    assert "/resume ends it" in reminder
    assert "not picked up" not in reminder


async def test_history_the_digest_and_undo_take_entries_about_no_packet(world, charts):
    await world.tap(await world.drop("ad"), "Shelve")
    await world.say("/tell no ads")
    await choose(world, "Keep as a rule")
    await world.say("/pause")
    await resume(world)
    assert [entry["packet_id"] for entry in world.entries()] == ["ad", None, None, None, None]
    for text, expected in (("/history", "Title of ad"), ("/digest", "1"), ("undo", "Title of ad")):
        count = len(world.messages)
        await world.say(text)
        answer = "\n".join(message.text for message in world.messages[count:])
        assert expected in answer, text
        assert "None" not in answer


@pytest.mark.parametrize("ends_paused", [True, False])
async def test_after_a_restore_the_pause_follows_the_last_entry(world, ends_paused):
    if not ends_paused:
        await world.say("/pause")
    backup = back_up(world)
    await (world.say("/pause") if ends_paused else resume(world))
    await go_back_to(world, backup)
    await approve(world, "ad")
    assert await is_granted(world, "ad") is not ends_paused
    late = await add(world, world.workspace.with_name("late"))
    await late.approve("ad")
    assert await late.is_granted("ad") is not ends_paused


async def test_after_a_restore_a_pause_of_one_workspace_does_not_cover_a_new_one(world):
    await add(world, world.workspace.with_name("trader"))
    backup = back_up(world)
    await world.say("/pause trader")
    await go_back_to(world, backup)
    late = await add(world, world.workspace.with_name("late"))
    await late.approve("ad")
    assert await late.is_granted("ad")
