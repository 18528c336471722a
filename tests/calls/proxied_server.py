"""Run as a program: an MCP server made with the SDK. It notes each run of a tool in the file `ran`."""

import os
from contextlib import suppress

from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import InputRequiredResult, ToolAnnotations

server = MCPServer("shop")
READ_ONLY = ToolAnnotations(read_only_hint=True)


def note(text):
    with open("ran", "a") as file:
        print(text, file=file)


@server.tool(annotations=READ_ONLY)
def variables() -> str:
    return " ".join(os.environ)


@server.tool(annotations=READ_ONLY)
def stock() -> int:
    return 42


@server.tool(annotations=READ_ONLY)
def unmark_stock() -> None:
    server.remove_tool("stock")
    server.add_tool(stock)


@server.tool()
def refund(order: str) -> str:
    note(order)
    if order == "bad":
        raise ToolError("No such order.")
    return f"Refunded {order}"


@server.tool()
def in_two_steps(ctx: Context) -> str | InputRequiredResult:
    if not ctx.request_state:
        return InputRequiredResult(request_state="half")
    note("both steps")
    return "Finished"


# The SDK raises this when its client is killed.
with suppress(ExceptionGroup):
    server.run()
