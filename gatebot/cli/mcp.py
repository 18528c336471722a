"""Offer the agent's commands as MCP tools, on standard input and output. None of them approves."""

from importlib.util import find_spec

from gatebot.cli.parser import Arguments, Parser
from gatebot.client.client import Client
from gatebot.core.errors import GateError

_EPILOG = """\
Example:
  claude mcp add gatebot -- gatebot mcp --workspace ~/gate"""


def add_arguments(parser: Parser) -> None:
    parser.epilog = _EPILOG
    parser.add_workspace()


def run(arguments: Arguments) -> None:
    if not find_spec("mcp"):
        raise GateError("This needs the mcp extra. Install gatebot with it: pipx install --force '.[mcp]'")
    from gatebot.harnesses.mcp.server import make_server

    make_server(Client(arguments.workspace).workspace).run()
