"""`gatebot proxy`, between the SDK's client and server, and between ones that write their own lines."""

import asyncio
import json
import signal
import sys
from contextlib import asynccontextmanager
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters

from gatebot.harnesses.proxy.messages import BadMessage, as_line, read_strictly
from tests.harnesses.story import ASKED, answer, filed, open_cards
from tests.support import plain_server
from tests.support.process import GATEBOT, until

SERVER = [sys.executable, str(Path(__file__).with_name("proxied_server.py"))]
PLAIN_SERVER = [sys.executable, plain_server.__file__]


def ran(bot):
    log = bot.log.with_name("ran")
    return log.read_text().splitlines() if log.exists() else []


def options(wait, server):
    return ["--name", "shop", "--wait", str(wait), "--", *server]


def connected(bot, wait=0, mode="auto", server=SERVER):
    arguments = [*GATEBOT[1:], "proxy", *options(wait, server)]
    # A key with a value would need a server. The name is enough to see whether it is passed on.
    env = bot.env | {"GATEBOT_AGENT_KEY": "", "SHOP_KEY": "key"}
    proxy = StdioServerParameters(command=GATEBOT[0], args=arguments, env=env, cwd=bot.log.parent)
    return Client(proxy, mode=mode)


async def refusal(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.is_error
    return result.content[0].text


async def use(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content
    return result.structured_content["result"]


class Wire:
    """A client that writes its own lines."""

    def __init__(self, process):
        self.process = process

    def send(self, method, params, **more):
        self.write(json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}))

    def write(self, line):
        self.process.stdin.write(line.encode() + b"\n")

    def refund(self, request_id, order):
        self.send("tools/call", {"name": "refund", "arguments": {"order": order}}, id=request_id)

    async def read(self):
        return json.loads(await asyncio.wait_for(self.process.stdout.readline(), 60))

    async def told(self, request_id):
        reply = await self.read()
        assert reply["id"] == request_id
        return reply["result"]["content"][0]["text"]


@asynccontextmanager
async def wired(bot, wait=60):
    pipe = asyncio.subprocess.PIPE
    wire = Wire(await bot.spawn(*options(wait, PLAIN_SERVER), command="proxy", stdin=pipe, stdout=pipe))
    hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}}
    try:
        wire.send("initialize", hello, id=0)
        assert "result" in await wire.read()
        wire.send("notifications/initialized", {})
        yield wire
    finally:
        wire.process.stdin.close()
        await asyncio.wait_for(wire.process.wait(), 60)


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_a_read_passes_and_an_approved_call_runs_once(bot, mode):
    async with connected(bot, mode=mode) as client:
        variables = set((await use(client, "variables")).split())
        assert "SHOP_KEY" in variables
        assert not variables & {"GATEBOT_TOKEN", "GATEBOT_AGENT_KEY"}
        for _ in range(2):
            assert ASKED in await refusal(client, "refund", order="A17")
        assert filed(bot) == 1
        call = await answer(bot, "mcp__shop__refund", "Approve")
        assert "proxied_server.py" in bot.card(call).text
        assert ASKED in await refusal(client, "refund", order="bad")
        assert ran(bot) == []
        assert await use(client, "refund", order="A17") == "Refunded A17"
        await bot.card_of(call, "Done")
        bad = await answer(bot, '"bad"', "Approve")
        assert "No such order" in await refusal(client, "refund", order="bad")
        await bot.card_of(bad, "The tool reported an error")
        assert ASKED in await refusal(client, "refund", order="A17")
    assert ran(bot) == ["A17", "bad"]


async def test_an_approval_covers_the_servers_command(bot):
    async with connected(bot) as client:
        await refusal(client, "refund", order="A17")
    await answer(bot, "A17", "Approve")
    async with connected(bot, server=[*SERVER, "--live"]) as client:
        assert ASKED in await refusal(client, "refund", order="A17")
    assert ran(bot) == []


async def test_the_current_list_decides_unless_a_rule_does(bot):
    rules = bot.workspace / "calls.toml"
    async with connected(bot) as client:
        assert await use(client, "stock") == 42
        await use(client, "unmark_stock")
        assert ASKED in await refusal(client, "stock")
        assert ASKED in await refusal(client, "unlisted")
        rules.write_text('ask.tools = ["mcp__shop__variables"]\nrefuse.tools = ["mcp__shop__unmark*"]')
        assert ASKED in await refusal(client, "variables")
        assert "rules refuse" in await refusal(client, "unmark_stock")
        rules.write_text("[allow")
        assert "has a fault" in await refusal(client, "refund", order="A18")
    assert ran(bot) == []


async def test_a_call_that_needs_input_goes_on_under_its_approval(bot):
    async with connected(bot, wait=60) as client:
        result, call = await asyncio.gather(use(client, "in_two_steps"), answer(bot, "two_steps", "Approve"))
        assert (result, ran(bot)) == ("Finished", ["both steps"])
        await bot.card_of(call, "Done")


async def test_waiting_calls_hold_up_nothing_and_each_gets_its_own_answer(bot):
    async with wired(bot) as wire:
        for request_id, order in enumerate(["A17", "A18", "A19"], 1):
            wire.refund(request_id, order)
        await until(lambda: len(open_cards(bot, "refund")) == 3)
        wire.send("ping", {}, id=4)
        assert (await wire.read())["id"] == 4
        wire.send("tools/call", {"name": "stock"}, id=5)
        assert await wire.told(5) == "42"
        await answer(bot, "A18", "Approve")
        assert await wire.told(2) == "Refunded A18"
        await answer(bot, "A17", "Shelve")
        assert "The owner refused it" in await wire.told(1)

        # A cancelled call spends nothing, and of two that then want its approval, one gets it.
        assert "It waits until" in open_cards(bot, "A19")[0].text
        wire.send("notifications/cancelled", {"requestId": 3})
        await until(lambda: "It waits until" not in open_cards(bot, "A19")[0].text)
        call = await answer(bot, "A19", "Approve")
    assert (ran(bot), bot.state(call)) == (["A18"], "approved")
    async with wired(bot, wait=0) as wire:
        wire.refund(1, "A19")
        wire.refund(2, "A19")
        replies = [await wire.read(), await wire.read()]
        assert sorted(reply["result"]["isError"] for reply in replies) == [False, True]
    assert ran(bot) == ["A18", "A19"]


@pytest.mark.parametrize("end", ["server crashes", "cancelled", "client leaves", "terminated", "killed"])
async def test_a_call_that_is_cut_short_is_not_run_again(bot, end):
    order = "crash" if end == "server crashes" else "slow"
    async with wired(bot) as wire:
        wire.refund(1, order)
        call = await answer(bot, order, "Approve")
        await until(lambda: ran(bot))
        if end == "server crashes":
            assert "may have happened" in await wire.told(1)
            assert await wire.process.wait() == 1
        elif end == "cancelled":
            # The reply is lost: the client tries again, and then gives up.
            wire.refund(2, order)
            assert "already running" in await wire.told(2)
            wire.send("notifications/cancelled", {"requestId": 1})
            await until(lambda: bot.state(call) == "unconfirmed")
        elif end != "client leaves":
            wire.process.send_signal(signal.SIGKILL if end == "killed" else signal.SIGTERM)
            await wire.process.wait()
    # Nobody is left to report after a kill, so that claim has to run out.
    await until(lambda: bot.state(call) == ("claimed" if end == "killed" else "unconfirmed"))
    async with wired(bot) as wire:
        wire.refund(1, order)
        assert "Not run" in await wire.told(1)
    assert ran(bot) == [order]


async def test_an_unclear_message_is_answered_and_never_reaches_the_server(bot):
    call = '"method": "tools/call", "params": {"name": "refund", "arguments": {"order": "A17"}}'
    async with wired(bot) as wire:
        wire.refund(9, "waits")
        for line, request_id, words in [
            (f'[{{"jsonrpc": "2.0", "id": 1, {call}}}]', None, "Batches are refused"),
            (f'{{"jsonrpc": "2.0", "id": 2, "method": "ping", {call}}}', 2, "given twice"),
            (f'{{"jsonrpc": "2.0", {call}}}', None, "needs a text or a number"),
            (f'{{"jsonrpc": "2.0", "id": 9, {call}}}', None, "Another request has this id"),
            ("{", None, "not valid JSON"),
        ]:
            wire.write(line)
            reply = await wire.read()
            assert reply["id"] == request_id
            assert words in reply["error"]["message"]
        wire.send("tools/call", {"name": "refund", "arguments": {"order": "A17"}, "requestState": "x"}, id=3)
        assert "no approved call" in await wire.told(3)
    assert ran(bot) == []


@pytest.mark.parametrize(
    "line",
    [
        '{"id": 1, "Method": "tools/call"}',
        '{"id": 1, "method": "tools/call\\u0000"}',
        '{"id": 1, "method": ["tools/call"]}',
        '{"id": true, "method": "ping"}',
        '{"id": 1, "method": "tools/call", "params": {"name": "stock", "Name": "refund"}}',
        '{"id": 1, "method": "tools/call", "params": {"name": "a", "arguments": {"b": 1, "b": 2}}}',
        '{"id": 1, "method": "tools/call", "params": {"name": "a", "arguments": {"b": NaN}}}',
        '{"id": 1, "method": "tools/call", "params": {"name": "a", "arguments": [1]}}',
        '{"id": 1, "method": "tools/call", "params": ["refund"]}',
    ],
)
def test_a_message_that_reads_two_ways_is_refused(line):
    with pytest.raises(BadMessage):
        read_strictly(line.encode())


def test_numbers_and_text_are_relayed_as_they_came():
    line = '{"id": 1, "result": [0.10000000000000000001, 2.0, 12345678901234567890, "é\\ud83d\\n"]}\n'
    assert as_line(read_strictly(line.encode())).decode() == line


async def test_an_allowed_tool_passes_without_the_mark(bot):
    (bot.workspace / "calls.toml").write_text('allow.tools = ["mcp__shop__refund"]')
    async with connected(bot) as client:
        assert await use(client, "refund", order="A17") == "Refunded A17"
    assert (ran(bot), filed(bot)) == (["A17"], 0)
