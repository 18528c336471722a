"""Stand between an MCP client and the stdio MCP server that COMMAND starts.

A tool that the server marks read-only passes. Any other call of a tool needs the owner's approval.
"""

import asyncio
import re

from gatebot.cli.agents_side import add_wait
from gatebot.cli.parser import Arguments, Parser, UsageError
from gatebot.client.client import Client
from gatebot.harnesses.proxy.relay import serve

# MCP clients commonly give up on a call after a minute.
_WAIT = 45
_EPILOG = """\
Example:
  gatebot proxy --name files --workspace ~/gate -- mcp-server-filesystem ~/shop"""


def add_arguments(parser: Parser) -> None:
    parser.epilog = _EPILOG
    parser.add_argument(
        "command", nargs="+", metavar="COMMAND", help="The server's program and its arguments, after --."
    )
    parser.add_argument("--name", required=True, help="Cards and rules name its tools mcp__NAME__TOOL.")
    add_wait(parser, f"How long a call waits for the answer. Default: {_WAIT}.", _WAIT)
    parser.add_workspace()


def run(arguments: Arguments) -> int:
    if not re.fullmatch(r"[\w.-]+", arguments.name):
        raise UsageError("--name takes letters, digits, dots, - and _.")
    workspace = Client(arguments.workspace).workspace
    return asyncio.run(serve(workspace, arguments.name, arguments.command, arguments.wait))
