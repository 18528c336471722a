"""`gatebot mcp`, driven by the SDK's own client."""

import asyncio
import sys
from contextlib import asynccontextmanager

import pytest
from mcp import Client, StdioServerParameters

from gatebot.cli import main
from tests.support.process import GATEBOT, until
from tests.support.world import OWNER


@asynccontextmanager
async def connected(running):
    arguments = [*GATEBOT[1:], "mcp", "--workspace", str(running.workspace)]
    async with Client(StdioServerParameters(command=GATEBOT[0], args=arguments, env=running.env)) as client:
        yield client


async def use(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content
    return result.structured_content


async def test_the_whole_loop(running):
    running.env["GATEBOT_UNDO_WINDOW"] = "0"
    await running.start()
    async with connected(running) as client:
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        assert tools.keys() == {"submit", "inbox", "check", "claim", "done", "ask", "notify", "withdraw"}
        assert {name for name in tools if tools[name].annotations.read_only_hint} == {"inbox", "check"}
        assert all(tool.output_schema and tool.description for tool in tools.values())
        assert "Start each run with inbox" in client.instructions

        filed = await use(
            client, "submit", id="ad", title="Ad", files={"post.md": "Café\r\n"}, amount=20.1, currency="USD"
        )
        assert filed["state"] == "waiting"
        refused = await use(client, "claim", id="ad")
        assert (refused["granted"], refused["state"]) == (False, "waiting")
        waiting = asyncio.create_task(use(client, "check", id="ad", wait=600))
        running.tg.tap(OWNER, await running.card_of("ad", "20.10 USD"), "Approve")
        assert (await waiting)["state"] == "approved"
        assert "gatebot claim ad" in (await use(client, "inbox"))["text"]
        claim = await use(client, "claim", id="ad")
        assert (claim["granted"], claim["texts"]["post.md"]) == (True, "Café\r\n")
        assert not (await use(client, "claim", id="ad"))["granted"]
        assert (await use(client, "done", id="ad", note="Live", spent="19"))["state"] == "done"
        await running.card_of("ad", "Spent: 19.00")

        question = {"id": "price", "question": "How much?", "number": True}
        await use(client, "ask", **question)
        running.tg.say(OWNER, "12", reply_to=await running.card_of("price"))
        assert (await use(client, "ask", **question, wait=30))["answer"] == "12"
        await running.card_of((await use(client, "notify", text="12 orders"))["id"], "12 orders")
        await use(client, "submit", id="late", title="Late")
        assert (await use(client, "withdraw", id="late"))["state"] == "idle"

        for wrong, named in [({"files": {"../x": ""}}, "plain file name"), ({"amount": "lots"}, "amount")]:
            result = await client.call_tool("submit", {"id": "bad", "title": "Bad", **wrong})
            assert result.is_error
            assert named in result.content[0].text


async def test_a_claim_that_is_cancelled_in_the_undo_window_claims_nothing(running):
    running.env["GATEBOT_UNDO_WINDOW"] = "3s"
    await running.start()
    async with connected(running) as client:
        await use(client, "submit", id="ad", title="Ad")
        running.tg.tap(OWNER, await running.card_of("ad"), "Approve")
        await until(running.entries)
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(client.call_tool("claim", {"id": "ad"}), 0.5)
        await asyncio.sleep(4)
        assert (await use(client, "claim", id="ad"))["granted"]


def test_without_the_extra_it_says_how_to_get_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "mcp", None)
    with pytest.raises(SystemExit, match=r"gatebot\[mcp\]"):
        main(["mcp"])
