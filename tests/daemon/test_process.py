"""`gatebot run` as its user starts and stops it."""

import asyncio
import os
import pty
import re
import signal
import stat

import pytest

from tests.support.process import until
from tests.support.world import OWNER, STRANGER, TOKEN


async def refusal(running, *arguments, **options):
    running.log.write_text("")
    process = await running.spawn(*arguments, **options)
    assert await process.wait() == 1
    return running.output


async def test_a_kill_between_card_and_tap_loses_nothing(running):
    await running.start()
    running.write("ad")
    card = await running.card_of("ad")
    await running.stop(signal.SIGKILL)

    running.tg.tap(OWNER, card, "Approve")
    await running.start()
    await running.card_of("ad", "Approved")

    assert running.decisions() == ["approved"]
    assert (await running.command("check", "ad")).bot_running
    assert await running.stop() == 0
    assert not (await running.command("check", "ad")).bot_running


async def test_a_second_bot_is_refused(running, tmp_path):
    await running.start()
    assert "already running with" in await refusal(running)
    running.env["GATEBOT_HOME"] = str(tmp_path / "other")
    assert "Another gatebot is already running on" in await refusal(running)


async def test_the_first_run_asks_for_a_token_and_pairs(running):
    for name in ("TOKEN", "OWNER_IDS", "WORKSPACE"):
        del running.env[f"GATEBOT_{name}"]
    keyboard, terminal = pty.openpty()
    running.process = await running.spawn(stdin=terminal, cwd=running.workspace, start_new_session=True)
    for count, typed in enumerate(("hello", "123:wrong", TOKEN), 1):
        await until(lambda count=count: running.output.count("Token:") == count)
        os.write(keyboard, f"{typed}\n".encode())
    code = (await until(lambda: re.search(r"t\.me/gatebot_demo_bot\?start=(\S+)", running.output)))[1]

    assert all(words in running.output for words in ("/newbot", "not a bot token", "does not know", "█"))
    assert stat.S_IMODE((running.home / ".env").stat().st_mode) == 0o600
    assert stat.S_IMODE(running.home.stat().st_mode) == 0o700
    running.write("ad")
    running.tg.say(STRANGER, "/start guess")
    running.tg.say(OWNER, f"/start {code}")
    running.tg.say(STRANGER, f"/start {code}")
    await running.card_of("ad")
    await until(lambda: any("You now own this gate" in message.text for message in running.messages))
    assert all(message.sender for message in running.tg.messages(STRANGER.id))

    await running.stop()
    await running.start(cwd="/")
    running.tg.tap(OWNER, running.card("ad"), "Approve")
    await running.card_of("ad", "Approved")
    os.close(keyboard)
    os.close(terminal)


async def test_with_no_terminal_and_no_token_it_gives_the_cause(running):
    del running.env["GATEBOT_TOKEN"]
    (running.workspace / ".env").write_text(f"GATEBOT_TOKEN={TOKEN}")
    assert "--env-file" in await refusal(running, cwd=running.workspace)


async def test_a_wrong_token_and_a_webhook_each_get_one_line(running):
    running.tg.webhook_url = "https://example.invalid/hook"
    assert re.fullmatch(r"gatebot: This bot has a webhook.*\n", await refusal(running))
    running.env["GATEBOT_TOKEN"] = TOKEN + "x"
    assert re.fullmatch(r"gatebot: Telegram rejected the token.*\n", await refusal(running))


@pytest.mark.parametrize(("name", "value"), [("DIGEST", "mondays"), ("TIMEZONE", "Mars/Base")])
async def test_a_bad_setting_is_refused_by_name(running, name, value):
    running.env[f"GATEBOT_{name}"] = value
    assert f"GATEBOT_{name}" in await refusal(running)


async def test_a_missing_network_is_waited_out(running):
    await running.server.stop()
    running.process = await running.spawn()
    running.write("ad")
    await until(lambda: "Cannot reach" in running.output)
    assert running.state("ad") == "waiting"
    await running.server.start()
    await running.card_of("ad")

    assert running.output.count("Cannot reach Telegram") == 1


async def test_an_error_page_gets_one_plain_line_and_is_not_quoted(running):
    running.faults.fail("*", "502", times=None)
    doctor = await running.spawn(command="doctor")
    await doctor.wait()
    running.process = await running.spawn()
    await until(lambda: running.output.count("Telegram is not answering properly") == 2)

    assert "html" not in running.output


async def test_a_slow_upload_and_a_429_hold_up_no_tap(running):
    await running.start()
    running.write("ad")
    running.write("post")
    cards = [await running.card_of(name) for name in ("ad", "post")]
    running.faults.fail("sendDocument", "slow", seconds=600)
    running.write("film", files={"film.bin": b"\0" * 1000})
    await until(lambda: running.faults.injected["slow"])

    running.tg.tap(OWNER, cards[0], "Approve")
    await running.card_of("ad", "Approved")
    running.faults.fail("editMessageText", "429", seconds=600)
    running.tg.tap(OWNER, cards[0], "Undo")
    await until(lambda: running.faults.injected["429"])
    tap = running.tg.tap(OWNER, cards[1], "Shelve")
    await until(lambda: tap.answered)

    assert running.decisions() == ["approved", "reopened", "shelved"]


async def test_stopping_waits_for_no_long_poll(running):
    running.env["GATEBOT_UNDO_WINDOW"] = "0"
    await running.start()
    running.faults.fail("getUpdates", "slow", seconds=600)
    running.tg.say(OWNER, "/help")
    await until(lambda: running.faults.injected["slow"])

    assert await asyncio.wait_for(running.stop(signal.SIGINT), 60) == 0
