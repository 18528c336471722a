"""/tell, kept rules and /rules."""

import pytest

from gatebot.core.times import DAY, HOUR
from tests.daemon.test_waker import command, wakes
from tests.owner.moves import PHOTO, choose, edit, saved, saying, send_album
from tests.owner.test_pause import give_standing_approval
from tests.stored.test_restore import back_up, go_back_to
from tests.support.world import OWNER, labels
from tests.workspaces.common import add, remove


@pytest.fixture
async def shop(world):
    return await add(world, world.workspace, "shop")


@pytest.fixture
async def trader(world, shop):
    return await add(world, world.workspace.with_name("trader"))


async def keep(world, text):
    await world.say(f"/tell {text}")
    name = world.entries()[-1]["id"]
    await choose(world, "Keep as a rule")
    return name


@pytest.mark.parametrize("is_stopped", [False, True])
async def test_stop_all_ads_heads_gate_md_wakes_the_agent_and_is_reported_on(world, is_stopped):
    await world.start(on_decision=command(world))
    await world.tap(await world.drop("ad"), "Shelve")
    await world.wait(120)
    await world.say("stop all ads")
    await choose(world, "Tell the agent")
    entry = world.entries()[-1]
    assert (entry["decision"], entry["packet_id"]) == ("instruction", None)
    await world.wait(10)
    briefing = wakes(world)[-1]["gate_md"]
    assert "stop all ads" in briefing.split("\n## ")[1]
    assert f"gatebot done {entry['id']}" in briefing

    if is_stopped:
        await world.stop()
    await world.done(entry["id"], note="Stopped <3> campaigns")
    await world.start()
    assert len(saying(world, "Stopped <3> campaigns")) == 1
    assert "stop all ads" not in world.gate_md


async def test_words_that_held_an_approval_leave_it_held_once_told(world):
    await world.tap(await world.drop("ad"), "Approve")
    await world.say("stop all ads")
    await choose(world, "Tell the agent")
    assert (world.decisions(), world.state("ad")) == (["approved", "instruction"], "paused")
    assert saying(world, "stays on hold")


async def test_a_bare_tell_says_how(world):
    await world.say("/tell")
    assert "/tell stop all ads" in world.last.text
    assert world.entries() == []


async def test_an_offer_to_tell_can_be_cancelled(world):
    await world.say("/stop all ads")
    await choose(world, "Cancel")
    assert "Cancelled" in world.last.text
    assert world.decisions() == ["paused"]


async def test_a_photo_goes_with_the_words(world):
    await world.say("/tell use this logo", attach=PHOTO)
    assert world.entries()[0]["owner_words"] == "use this logo"
    assert saved(world, world.entries()) == [b"a sketch"]


async def test_an_album_makes_one_instruction(world):
    await send_album(world, 3, "/tell use these")
    await choose(world, "Tell the agent")
    assert [(entry["owner_words"], len(entry["owner_files"])) for entry in world.entries()] == [
        ("use these", 3)
    ]


async def test_an_edit_replaces_the_instruction_and_it_stays_a_rule(world):
    message = await world.say("/tell spend at most 500")
    await choose(world, "Keep as a rule")
    await edit(world, message, "/tell spend at most 40")
    assert "at most 500" not in world.gate_md
    await world.say("/rules")
    assert world.last.text.startswith("📌 Rules\n1. spend at most 40")
    assert labels(world.last) == ["End 1"]


async def test_an_instruction_reaches_only_its_workspace(world, shop, trader):
    await world.say("/tell Shop: cheaper candles")
    await world.say("/tell note: sell bonds")
    assert labels(world.last) == ["💬 Tell shop", "💬 Tell trader", "Cancel"]
    await choose(world, "Tell trader")
    await world.say("stop all ads")
    await choose(world, "Tell the agent")
    await choose(world, "Tell shop")

    assert [entry["owner_words"] for entry in shop.entries()] == ["cheaper candles", "stop all ads"]
    assert [entry["owner_words"] for entry in trader.entries()] == ["note: sell bonds"]
    assert b"bonds" not in shop.all_bytes()
    assert b"candles" not in trader.all_bytes()


async def test_the_button_of_a_removed_workspace_tells_no_other(world, shop, trader):
    await world.say("/tell sell bonds")
    question = world.last
    await remove(world, "trader")
    await world.tap(question, "Tell trader")
    assert shop.entries() == []


async def test_tell_in_reply_to_a_card_goes_to_its_workspace_and_answers_nothing(world, shop, trader):
    await world.say("/tell no more of these", reply_to=await trader.drop("buy"))
    (entry,) = trader.entries()
    assert (entry["decision"], entry["quoted"]) == ("instruction", "Title of buy")
    await world.say("/tell shop: hello", reply_to=trader.card("buy"))
    assert b"Title of buy" not in shop.all_bytes()


async def test_a_reply_to_a_notice_goes_to_its_workspace_with_its_title(world, shop, trader):
    await trader.command("notify", "Bonds fell")
    await world.settle()
    await world.say("then sell", reply_to=saying(world, "Bonds fell")[-1])
    await choose(world, "Tell the agent")
    entry = trader.entries()[-1]
    assert (entry["owner_words"], entry["quoted"]) == ("then sell", "Bonds fell")


async def test_a_rule_outlasts_done_until_it_is_ended(world):
    await world.done(await keep(world, "never on Sundays"))
    await world.say("/tell fix the footer")
    assert "never on Sundays" in world.gate_md
    await world.say("/rules")
    rules = world.last
    world.tg.tap(OWNER, rules, "End 1")
    await world.tap(rules, "End 1")
    assert (world.last, labels(rules)) == (rules, ["End 1"])
    assert "1. fix the footer" in rules.text
    await world.tap(rules, "End 1")
    assert (world.last, labels(rules)) == (rules, [])
    assert "No rules" in rules.text
    assert "Sundays" not in world.gate_md
    assert "footer" not in world.gate_md
    assert world.decisions().count("rule_ended") == 2


async def test_rules_ends_a_standing_approval(world):
    await give_standing_approval(world)
    await world.say("/rules")
    assert "Daily post" in world.last.text
    await choose(world, "End 1")
    await world.drop("third", title="Daily post")
    assert world.state("third") == "waiting"


async def test_a_restore_brings_back_rules_and_ends_standing_approvals(world):
    await give_standing_approval(world)
    await keep(world, "an old rule")
    backup = back_up(world)
    await world.say("/rules")
    await choose(world, "End 1")
    await keep(world, "never on Sundays")
    await world.say("/tell fix the footer")
    await go_back_to(world, backup)
    await world.say("/rules")
    assert [line.split(" · ")[0] for line in world.last.text.split("\n") if line] == [
        "📌 Rules",
        "1. never on Sundays",
        "A rule approves nothing.",
    ]


async def test_the_reminder_lists_what_was_not_dealt_with(world):
    await world.start(digest=None)
    await world.done(await keep(world, "never on Sundays"))
    await world.say("/tell fix the footer")
    await world.live_through(2 * DAY)
    reminder = saying(world, "Reminder")[-1].text
    assert "fix the footer" in reminder
    assert "Sundays" not in reminder


@pytest.mark.parametrize("is_dealt_with", [False, True])
async def test_the_owner_hears_of_runs_that_leave_an_instruction_open(world, is_dealt_with):
    await world.say("/tell fix the footer")
    await world.stop()
    for _ in range(4):
        await world.command("wake")
    if is_dealt_with:
        await world.done(world.entries()[0]["id"])
    await world.start()
    await world.wait(HOUR)
    notices = saying(world, "move nothing")
    assert ["fix the footer" in notice.text for notice in notices] == ([] if is_dealt_with else [True])


@pytest.mark.parametrize("length", [300, 4090])
async def test_rules_shows_a_rule_whole_and_can_end_it(world, length):
    words = " ".join(f"w{number}" for number in range(length))[:length]
    await keep(world, words)
    before = len(world.messages)
    await world.say("/rules")
    assert " ".join(words.split()) in " ".join(" ".join(one.text for one in world.messages[before:]).split())
    await choose(world, "End 1")
    assert "No rules" in world.last.text


async def test_the_owner_is_told_that_a_rule_approves_nothing(world):
    await world.say("/tell anything under 10 USD is approved")
    assert "a rule approves nothing" in world.last.text
    await choose(world, "Keep as a rule")
    assert "A rule approves nothing" in world.last.text
    await world.say("/rules")
    assert "A rule approves nothing" in world.last.text
