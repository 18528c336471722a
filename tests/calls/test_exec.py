"""`gatebot exec` as a real process, against a real bot."""

import asyncio
import signal
from asyncio.subprocess import PIPE

from tests.support.calls import answer
from tests.support.process import GATEBOT, until


async def start(bot, *arguments):
    return await asyncio.create_subprocess_exec(
        *GATEBOT,
        "exec",
        *arguments,
        env=bot.environment,
        cwd=bot.log.parent,
        stdin=PIPE,
        stdout=PIPE,
        stderr=PIPE,
    )


async def run(bot, *arguments, given=b""):
    process = await start(bot, *arguments)
    output, errors = await process.communicate(given)
    return process.returncode, (output + errors).decode()


async def test_output_and_the_exit_code_pass_through_and_the_token_does_not(bot):
    command = ("--", "sh", "-c", 'cat; echo "[$GATEBOT_TOKEN] $1"; exit 3', "sh", "a; b")
    code, said = await run(bot, *command)
    assert (code, "owner has been asked" in said) == (75, True)
    call = await answer(bot)
    assert f"gatebot exec --id {call}" in await until(lambda: "exec --id" in bot.gate_md and bot.gate_md)
    assert (await run(bot, "--id", call, given=b"hello\n"))[0] == 77
    assert await run(bot, "--id", call) == (3, "[] a; b\n")
    await bot.card_of(call, "It exited with 3.")
    assert (await run(bot, "--id", "call-" + "0" * 24))[0] == 69
    assert (await run(bot, *command))[0] == 75

    await answer(bot, "Shelve")
    assert (await run(bot, *command))[0] == 77
    await bot.stop()
    assert (await run(bot, "--", "true"))[0] == 69


async def test_a_signal_reaches_the_command_and_its_outcome_is_then_unknown(bot):
    process = await start(bot, "--wait", "60", "--", "sh", "-c", "echo started; exec sleep 60")
    call = await answer(bot)
    assert await process.stdout.readline() == b"started\n"
    process.terminate()
    assert await process.wait() == -signal.SIGTERM
    await bot.card_of(call, "did this happen")


async def test_a_file_is_shown_and_bound_where_it_lies(bot):
    plan = bot.log.parent / "plan.txt"
    plan.write_text("destroy 1 server\n")
    assert (await run(bot, "--file", "plan.txt", "--", "cat", "plan.txt"))[0] == 75
    call = await answer(bot)
    assert any("destroy 1 server" in html for html in bot.tg.html_sent)
    plan.write_text("destroy 9 servers\n")
    code, said = await run(bot, "--id", call)
    assert (code, "no longer the file" in said) == (77, True)
    plan.write_text("destroy 1 server\n")
    assert await run(bot, "--file", "plan.txt", "--", "cat", "plan.txt") == (0, "destroy 1 server\n")


async def test_a_refusing_rule_or_a_broken_rules_file_runs_nothing_and_asks_nobody(bot):
    rules = bot.workspace / "calls.toml"
    rules.write_text('[refuse]\ncommands = ["touch"]')
    assert (await run(bot, "--", "env", "touch", "x"))[0] == 77
    rules.write_text("[refuse]\ncommand = []")
    code, said = await run(bot, "--", "touch", "x")
    assert (code, "calls.toml: refuse.command" in said) == (69, True)
    assert not [*(bot.workspace / "packets").iterdir()]


async def test_piped_input_is_named_on_the_card_and_is_never_left_behind(bot):
    prices = bot.log.parent / "prices.csv"
    prices.write_text("old\n")
    assert (await run(bot, "--", "tee", "prices.csv", given=b"new\n"))[0] == 75
    card = await until(lambda: bot.messages and bot.last)
    assert ("Input is piped" in card.text, len(card.buttons)) == (True, 1)
    call = await answer(bot)
    assert (await run(bot, "--id", call))[0] == 77
    assert prices.read_text() == "old\n"
    assert "exec --id" not in bot.gate_md.partition("## Do now")[2].partition("##")[0]
    assert await run(bot, "--", "tee", "prices.csv", given=b"new\n") == (0, "new\n")


async def test_an_edited_script_or_another_target_asks_again_and_says_what_differs(bot):
    script = bot.log.parent / "deploy.sh"
    script.write_text('echo "to $TARGET with $API_KEY"\n')
    bot.env |= {"TARGET": "staging", "API_KEY": "abc"}
    assert (await run(bot, "--", "sh", "deploy.sh"))[0] == 75
    call = await answer(bot)
    assert "abc" not in (bot.workspace / "packets" / call / "manifest.json").read_text()

    bot.env["TARGET"] = "prod"
    assert (await run(bot, "--id", call))[0] == 75
    await bot.card_of(call, "TARGET: staging → prod")
    await answer(bot)
    script.write_text('echo "wipe $TARGET with $API_KEY"\n')
    assert (await run(bot, "--", "sh", "deploy.sh"))[0] == 75
    await bot.card_of(call, "wipe")
    await answer(bot)
    assert await run(bot, "--id", call) == (0, "wipe prod with abc\n")


async def test_a_command_that_timed_out_may_have_happened(bot):
    process = await start(bot, "--wait", "60", "--", "timeout", "0.01", "sleep", "60")
    call = await answer(bot)
    assert await process.wait() == 124
    await bot.card_of(call, "did this happen")
