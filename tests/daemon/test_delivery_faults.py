"""Lost replies, missing rights, a group's allowance, and what the owner is told of each."""

from itertools import pairwise

import pytest

from gatebot.core.times import HOUR
from gatebot.demo.botapi import Attachment
from gatebot.demo.botapi.errors import Conflict
from gatebot.runtime.faults import Fault
from tests.daemon.test_delivery import PICTURE
from tests.faults.cycle import offer_action
from tests.owner.moves import saying
from tests.support.world import OWNER, PARTNER, TOKEN

GROUP = -1000000000500
PHOTO = Attachment("photo", "sketch.png", PICTURE)


async def start_in_group(world):
    world.tg.create_group(GROUP, [OWNER], bot_is_admin=True)
    world.chat_id = GROUP
    await world.start(chat_id=GROUP)
    return world.tg.chats[GROUP]


async def status(world):
    await world.say("/status", chat_id=OWNER.id)
    return world.tg.messages(OWNER.id)[-1].text


async def test_lost_replies_leave_two_copies_in_a_minute_and_then_ever_fewer(world):
    world.faults.fail("sendMessage", "drop", times=None)
    await world.drop("ad")
    await world.live_through(59, every=4)
    assert len(world.cards("ad")) == 2

    await world.live_through(600, every=20)
    dates = [card.date for card in world.cards("ad")]
    waits = [later - earlier for earlier, later in pairwise(dates)]
    assert len(waits) in (4, 5)
    assert waits == sorted(waits)
    world.faults.clear()
    await world.tap(world.cards("ad")[0], "Approve")
    assert world.decisions() == ["approved"]


@pytest.mark.parametrize("words", ["Waiting for you", "has a problem"])
async def test_other_messages_are_not_repeated_faster_either(world, words):
    world.faults.fail("sendMessage", "drop", times=None)
    world.bot.faults.note("disk", Fault("The disk is full", world.now, can_be_told=True))
    await world.say("/status")
    await world.live_through(58, every=4)
    assert len(saying(world, words)) in (1, 2)


@pytest.mark.parametrize(
    "refusal",
    [
        "",
        "CHAT_WRITE_FORBIDDEN",
        "have no write access to the chat",
        "need administrator rights in the channel chat",
    ],
)
async def test_a_muted_bot_waits_says_why_and_then_sends_all(stopped_world, refusal):
    world = stopped_world
    group = await start_in_group(world)
    group.barred = {"text messages", "photos", "videos", "documents"}
    group.refusal = refusal
    await world.drop("ad", files={"ad.png": PICTURE})
    assert (await status(world)).startswith("🚨 Running, with a problem\nThe bot may not post")

    group.barred, group.refusal = set(), ""
    await world.wait(10)
    [card] = world.messages
    assert (card.attachment.kind, card) == ("photo", world.card("ad"))
    assert (await status(world)).startswith("🟢")


async def test_a_ban_on_pictures_is_announced_and_holds_up_no_other_card(stopped_world):
    world = stopped_world
    group = await start_in_group(world)
    group.barred = {"photos"}
    await world.drop("ad", files={"ad.png": PICTURE})
    assert await world.drop("post")
    await world.live_through(90, every=30)
    assert len(saying(world, "not enough rights to send photos")) == 1
    assert not world.cards("ad")

    await world.drop("ad", status="cancelled")
    await world.wait(10)
    assert (await status(world)).startswith("🟢")


async def test_status_says_when_cards_cannot_be_updated(world):
    world.faults.fail("editMessageText", "502", times=None)
    await world.tap(await world.drop("ad"), "Shelve")
    assert (await status(world)).startswith("🚨 Running, with a problem\nTelegram is not answering")
    world.faults.clear()
    await world.wait(30)
    assert (await status(world)).startswith("🟢")


async def test_status_names_failed_and_broken_packets(world):
    for name in ("ad", "post"):
        await world.tap(await world.drop(name), "Approve")
        await world.claim(name)
        await world.done(name, failed=True)
    await world.drop("mail", "{not json")
    lines = [line.split(" · ")[0] for line in (await status(world)).split("\n")]
    assert lines[:6] == [
        "🟠 Running, with failed or broken requests",
        "Failed in the last 7 days: 2",
        "• Title of post",
        "• Title of ad",
        "Broken: 1",
        "• mail",
    ]


async def test_a_second_fault_is_announced_and_neither_is_repeated(world):
    for cause in ("The disk is full", "The folder is gone"):
        world.bot.faults.note(cause, Fault(cause, world.now, can_be_told=True))
        await world.wait(10)
        assert cause in world.last.text
    await world.live_through(3 * HOUR, every=HOUR)
    assert len(world.messages) == 2


async def test_one_conflict_is_not_worth_a_word(world, caplog):
    async def conflict(*_):
        del world.tg.updates.poll
        raise Conflict("terminated by other getUpdates request")

    world.tg.updates.poll = conflict
    await world.live_through(300, every=30)
    assert "poll" not in vars(world.tg.updates)
    assert world.messages == []
    assert "Another program" not in caplog.text


async def test_an_approval_edits_its_own_card_first_and_others_only_as_they_cross_a_cap(stopped_world):
    world = stopped_world
    (world.home / "actions.toml").write_text("[caps]\nUSD = { monthly = 100 }")
    await start_in_group(world)
    # Unlike titles, as a card that names one it resembles is edited with it.
    for number, title in enumerate(("Ads", "Art", "Tea", "Desks", "Email", "Fuel", "Gas", "Web", "Ink")):
        world.write(f"p{number}", title=title, amount=10, currency="USD")
    large = await world.drop("a-large", amount=65, currency="USD")
    for number in range(4):
        await world.tap(f"p{number}", "Approve")
        assert "Approved" in world.card(f"p{number}").text

    assert world.tg.calls["editMessageText"] == 5
    assert "Desks" in world.tg.html_sent[-2]
    assert "Over the cap" in large.text
    await world.start()
    assert world.tg.calls["editMessageText"] == 5
    await world.tap("p0", "Undo")
    assert "Over the cap" not in large.text


async def test_nothing_more_goes_to_a_former_owner(world):
    await world.tap(await world.drop("ad"), "Approve")
    await world.claim("ad")
    await world.drop("post")
    world.faults.fail("sendMessage", "429", seconds=40)
    await world.drop("film", files={"a.png": PICTURE}, summary="Too long for a caption. " * 50)
    before = [message.html for message in world.messages]
    world.tg.open_chat(PARTNER)
    await world.start(owner_ids=(PARTNER.id,))
    await world.done("ad", note="For the new owner only")
    await world.settle()

    assert [message.html for message in world.messages] == before
    world.chat_id = PARTNER.id
    assert world.cards("post")
    assert [message.attachment.data for message in world.messages if message.attachment] == [PICTURE]


@pytest.mark.parametrize("server", ["local", "unreadable", "elsewhere", "plain"])
async def test_a_photo_through_a_self_hosted_server_is_saved_or_the_cause_is_named(world, tmp_path, server):
    world.tg.self_host(None if server == "plain" else tmp_path / "server")
    if server == "elsewhere":
        world.tg.files.folder = tmp_path / "private"
    if server == "unreadable":
        world.tg.files.prepare_download = lambda _: {"file_path": str(tmp_path / TOKEN / "photos/1.jpg")}
    await world.tap(await world.drop("ad"), "Modify")
    await world.say(reply_to=world.last, attach=PHOTO)

    if server == "local":
        assert world.decisions() == ["modify"]
        assert [file.read_bytes() for file in world.workspace.rglob("*.jpg")] == [PICTURE]
    else:
        cause = {"unreadable": "--dir", "elsewhere": "outside this bot's folder", "plain": "--local"}[server]
        assert cause in world.last.text
        assert "20 MB" not in world.last.text
        assert TOKEN not in world.last.text


async def test_an_undo_queued_behind_another_update_still_stops_the_action(stopped_world, tmp_path):
    world, deeds = stopped_world, tmp_path / "deeds"
    offer_action(world, deeds)
    await world.start()
    card = await world.drop("post", files={"text.md": "Hello\n"}, action="publish")
    await world.tap(card, "Approve")
    world.tg.say(OWNER, "/status")
    world.tg.tap(OWNER, card, "Undo")
    world.now += world.settings.undo_window + 1
    # The repeat of the poll whose reply is lost gets one update only.
    world.faults.fail("getUpdates", "drop")
    await world.settle()

    assert not deeds.exists()
    assert world.decisions() == ["approved", "reopened"]
