import asyncio

import pytest

from gatebot.ops.doctor import listener
from tests.ops.common import message_with
from tests.support.oracle import check_html
from tests.support.world import OWNER, STRANGER


@pytest.fixture
def live(cli, server, home, tg):
    yield lambda: asyncio.create_task(cli("doctor", "--live"))
    assert tg.violations == []


@pytest.fixture
def real_card(tg):
    return tg.chats[OWNER.id].post(tg.now(), None, None, text="A real card")


def pending(tg):
    return [update["callback_query"]["data"] for update in tg.pending_updates]


@pytest.mark.parametrize("as_reply", [True, False])
async def test_a_picture_a_tap_a_reply_and_an_edit_pass_and_leave_nothing(
    live, tg, home, workspace, as_reply
):
    record = home.database.read_bytes()
    tg.say(STRANGER, "hello")
    running = live()

    card = await message_with(tg, "A test from gatebot doctor")
    assert tg.messages(OWNER.id)[0].attachment.kind == "photo"
    tap = tg.tap(OWNER, card, "I see the picture")
    prompt = await message_with(tg, "Reply to this")
    reply = tg.say(OWNER, "approve", reply_to=prompt) if as_reply else tg.say(OWNER, "Test")
    await message_with(tg, "choose Edit")
    tg.edit(reply, "approve it")

    assert (await running).code == 0
    assert (tap.answered, card.edits, card.buttons) == (True, 1, [])
    assert "The test passed" in tg.messages(OWNER.id)[-1].text
    assert tg.pending_updates == []
    assert home.database.read_bytes() == record
    assert [path.name for path in workspace.iterdir()] == ["packets"]
    for html in tg.html_sent:
        check_html(html)


async def test_it_refuses_while_the_bot_runs(live, tg, home):
    with home.locked():
        assert "Stop the bot" in (await live()).error
    assert not tg.calls


async def test_a_real_tap_that_is_pending_is_left_for_the_bot(live, tg, real_card):
    tg.tap_data(OWNER, real_card, "real")
    assert "Start the bot now" in (await live()).error
    assert pending(tg) == ["real"]
    assert tg.messages(OWNER.id) == [real_card]


async def test_a_real_tap_during_the_test_ends_it_and_is_left_for_the_bot(live, tg, real_card):
    running = live()
    card = await message_with(tg, "A test from gatebot doctor")
    tg.tap(OWNER, card, "I see the picture")
    real = tg.tap_data(OWNER, real_card, "real")

    assert "Start the bot now" in (await running).error
    assert (pending(tg), real.answered) == (["real"], False)
    assert ("The test stopped" in card.text, card.buttons) == (True, [])


async def test_a_typed_answer_during_the_test_is_left_for_the_bot(live, tg):
    running = live()
    await message_with(tg, "A test from gatebot doctor")
    tg.say(OWNER, "approve spring-ad")

    assert (await running).code == 1
    assert [update["message"]["text"] for update in tg.pending_updates] == ["approve spring-ad"]


async def test_a_strangers_tap_in_a_group_does_not_pass_it(live, tg, shell, monkeypatch):
    monkeypatch.setattr(listener, "STEP_SECONDS", 1)
    tg.create_group(-1005, [OWNER, STRANGER], forum=True)
    shell(chat_id=-1005, thread_id=7)
    running = live()
    card = await message_with(tg, "A test from gatebot doctor", -1005)
    tg.tap(STRANGER, card, "I see the picture")

    assert "No tap came from an owner" in (await running).error
    assert card.thread_id == 7


async def test_a_blocked_bot_is_explained(live, tg):
    tg.chats[OWNER.id].blocked = True
    assert "Start or Unblock" in (await live()).error
