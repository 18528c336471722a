"""`gatebot mcp`, driven by the SDK's own client."""

import asyncio
import json
import re
import sys
from contextlib import asynccontextmanager

import pytest
from mcp import Client, StdioServerParameters

from gatebot.cli import main
from gatebot.core.briefing import next_step, step_after_claim
from gatebot.core.packet import Packet, State
from gatebot.harnesses.mcp import running as operations
from gatebot.harnesses.mcp.server import make_server
from gatebot.harnesses.mcp.wording import for_tools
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
    await running.start_here()
    async with connected(running) as client:
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        assert tools.keys() == {
            "submit",
            "inbox",
            "check",
            "claim",
            "done",
            "ask",
            "notify",
            "withdraw",
            "more",
        }
        assert {name for name in tools if tools[name].annotations.read_only_hint} == {
            "inbox",
            "check",
            "more",
        }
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
        assert 'Call `claim(id="ad")`' in (await use(client, "inbox"))["text"]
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
    await running.start_here()
    async with connected(running) as client:
        await use(client, "submit", id="ad", title="Ad")
        running.tg.tap(OWNER, await running.card_of("ad"), "Approve")
        await until(running.entries)
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(client.call_tool("claim", {"id": "ad"}), 0.5)
        await asyncio.sleep(4)
        assert (await use(client, "claim", id="ad"))["granted"]


SHELL_TALK = re.compile(r"(?<!\S)--[a-z]|`gatebot |exits 0|manifest\.json")


@pytest.fixture
def tools(stopped_world, monkeypatch):
    """A client of the server in process, on the world's clock."""
    monkeypatch.setattr(operations, "Timer", stopped_world.command_timer)
    return Client(make_server(stopped_world.workspace))


async def refusal(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.is_error
    return result.content[0].text


async def in_full(client, tool, **arguments):
    """A result's first part, and the text of the fields in the others."""
    parts = [await use(client, tool, **arguments)]
    fields = {"text": parts[0].get("text", "")}
    while cursor := parts[-1]["more"]:
        assert cursor in parts[-1]["next"]
        parts.append(await use(client, "more", cursor=cursor))
        for name, piece in parts[-1]["fields"].items():
            fields[name] = fields.get(name, "") + piece
    assert all(len(json.dumps(part, ensure_ascii=False).encode()) < 10_000 for part in parts)
    return parts[0], fields


async def test_every_tool_refuses_an_unknown_argument_by_name(world, tools):
    await world.drop("ad")
    await world.tap("ad", "Approve")
    async with tools as client:
        for tool in (await client.list_tools()).tools:
            assert "has no argument budget" in await refusal(client, tool.name, budget=5)
        assert "outcome" in await refusal(client, "done", id="ad", failed=True)
        assert "amount" in await refusal(client, "submit", id="other", title="T", amount=True)
    assert world.state("ad") == "approved"


async def test_a_client_is_told_of_its_own_arguments_and_others_words_are_kept(world, tools):
    await world.drop("plan", files={"plan.md": "Use --again"}, topic="plan")
    await world.tap("plan", "Approve")
    await world.drop("post", title="About --revise")
    await world.modify("post", "Run `gatebot done x --failed`")
    await world.drop("ad", amount=20, currency="USD")
    await world.tap("ad", "Approve")
    await world.say("/tell Stop the ads")
    async with tools as client:
        text = (await use(client, "inbox"))["text"]
        for kept in ("| Use --again", '"About --revise"', "> Run `gatebot done x --failed`"):
            assert kept in text
            text = text.replace(kept, "")
        assert not SHELL_TALK.search(text)
        assert "Add revise=true" in (await use(client, "submit", id="ad", title="Other"))["refusal"]
        late = await refusal(client, "submit", id="late", title="T", expires_utc="2020-01-01")
        assert late.endswith("with expires_utc")
        assert 'outcome="failed"' in (await use(client, "claim", id="ad"))["next"]
        assert (await use(client, "done", id="ad", spent=12.345))["spent"] == "12.345"
        assert (await use(client, "submit", id="ad", again=True))["state"] == "waiting"


@pytest.mark.parametrize("state", State)
def test_no_step_speaks_of_the_command_line(state):
    packet = Packet("Ann's ad", "shop", state=state, duplicate_of="first", unsent="other")
    assert not SHELL_TALK.search(for_tools(f"{next_step(packet)} {step_after_claim(packet)}"))


async def test_replaced_files_do_not_stay_or_come_back(world, tools):
    async with tools as client:
        await use(client, "submit", id="ad", title="One", files={"old.md": "Old"})
        assert (world.workspace / "packets/ad/old.md").stat().st_mode & 0o004
        for is_written in (True, False):
            filed = await use(client, "submit", id="ad", title="One", files={}, revise=True)
            assert filed["written"] is is_written
        assert [path.name for path in (world.workspace / "packets/ad").iterdir()] == ["manifest.json"]
        await use(client, "submit", id="ad", title="Two", revise=True)
        await world.settle()
        await world.tap("ad", "Approve")
        assert (await use(client, "claim", id="ad"))["files"] == []


async def test_long_results_come_whole_in_parts(world, tools):
    files = {"long.txt": 'Свеча "é"\n' * 4000, "line.txt": "x" * 20_000, "short.txt": "Hi"}
    await world.drop("plan", files={"plan.md": "Sell wicks\n" * 1500}, topic="plan")
    await world.tap("plan", "Approve")
    await world.drop("ad", files=files)
    await world.tap("ad", "Approve")
    async with tools as client:
        first, fields = await in_full(client, "inbox")
        assert first["more"]
        assert fields["text"] == for_tools((await world.command("inbox_text")).text)
        first, fields = await in_full(client, "claim", id="ad")
        assert (first["granted"], first["texts"]["short.txt"]) == (True, "Hi")
        assert [fields["texts/long.txt"], fields["texts/line.txt"]] == [files["long.txt"], files["line.txt"]]
        assert "no such part" in await refusal(client, "more", cursor="none")


async def test_where_no_bot_serves_each_tool_says_only_that(tools):
    async with tools as client:
        results = [
            await use(client, "submit", id="ad", title="Ad"),
            await use(client, "notify", text="News"),
            await use(client, "ask", id="price", question="How much?", wait=40),
            await use(client, "claim", id="ad"),
            await use(client, "inbox"),
        ]
    for result in map(json.dumps, results):
        assert "nothing here reaches the owner" in result
        assert not re.search(r"\bsent\b|later run", result)


def test_without_the_extra_it_says_how_to_get_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "mcp", None)
    with pytest.raises(SystemExit, match=r"pipx install --force .\.\[mcp\]"):
        main(["mcp"])


async def test_seven_asks_wait_at_once_and_the_inbox_still_answers(bot):
    async with connected(bot) as client:
        asks = [
            asyncio.create_task(use(client, "ask", id=f"q{number}", question=f"Name {number}?", wait=40))
            for number in range(7)
        ]
        await until(lambda: all(bot.cards(f"q{number}") for number in range(7)))
        assert await use(client, "inbox")
        assert not any(ask.done() for ask in asks)
        for ask in asks:
            ask.cancel()
        await asyncio.wait(asks)
