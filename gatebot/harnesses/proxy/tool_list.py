"""Whether the server marks a tool read-only.

The list is fetched for each call: a server need not announce a change, and a client need not ask for it.
"""

import asyncio
import uuid

from gatebot.harnesses.proxy.messages import Message, part
from gatebot.harnesses.proxy.upstream import Upstream

_PATIENCE = 15


async def is_read_only(upstream: Upstream, params: Message) -> bool:
    """`params` are those of the tool's call. Without a whole list, no tool is read-only."""
    try:
        async with asyncio.timeout(_PATIENCE):
            tools = await _list_tools(upstream, part(params, "_meta"))
    except TimeoutError:
        return False
    named = [tool for tool in tools if tool.get("name") == params["name"]]
    return bool(named) and all(part(tool, "annotations").get("readOnlyHint") is True for tool in named)


async def _list_tools(upstream: Upstream, meta: Message) -> list[Message]:
    # From 2026-07-28 on, each request carries the client's revision and capabilities.
    meta = {key: value for key, value in meta.items() if key.startswith("io.modelcontextprotocol/")}
    params: Message = {"_meta": meta} if meta else {}
    tools: list[Message] = []
    while True:
        request = {"jsonrpc": "2.0", "id": f"gatebot-{uuid.uuid4()}", "method": "tools/list"}
        reply = await upstream.request(request | {"params": params})
        page = part(reply.message, "result") if reply else {}
        if not isinstance(page.get("tools"), list):
            return []
        tools += [tool for tool in page["tools"] if isinstance(tool, dict)]
        if not page.get("nextCursor"):
            return tools
        params["cursor"] = page["nextCursor"]
