"""Guarded functions that wait for a real bot."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest

import gatebot
from gatebot.workspace.layout import STATE
from tests.support.calls import answer
from tests.support.process import until


@pytest.fixture(autouse=True)
async def served(bot):
    """A caller in this process is quick enough to come before the bot's first look at the workspace."""
    await until((bot.workspace / STATE).exists)


@pytest.mark.parametrize("is_async", [False, True])
@pytest.mark.parametrize("changed", ["argument", "closure"])
async def test_a_list_that_changes_during_the_wait_is_asked_about_again(bot, changed, is_async):
    to, copies = ["ann"], ["ann"]

    def send(to):
        return to + copies

    async def send_later(to):
        return send(to)

    guard = gatebot.Client(bot.workspace).guard(wait=60)
    sending = asyncio.create_task(guard(send_later)(to) if is_async else asyncio.to_thread(guard(send), to))
    await until(lambda: any("ann" in message.text for message in bot.messages))
    {"argument": to, "closure": copies}[changed].append("everyone")
    await answer(bot)
    await until(lambda: sending.done() or any("everyone" in message.text for message in bot.messages))
    assert not sending.done()
    await answer(bot)
    assert "everyone" in await sending


async def test_eight_async_guards_wait_at_once_and_hold_no_thread_of_the_pool(bot):
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(1))
    client = gatebot.Client(bot.workspace)

    @client.guard(wait=60)
    async def refund(order):
        return order

    waits = [asyncio.create_task(refund(order)) for order in range(8)]
    await until(lambda: sum("order:" in message.text for message in bot.messages) == 8)
    assert await asyncio.to_thread(client.inbox)
    assert not any(wait.done() for wait in waits)
    for wait in waits:
        wait.cancel()
    await asyncio.wait(waits)
