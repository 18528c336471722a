"""The command line: parsing and printing only.

Each command is a module with `add_arguments(parser)` and either `run(arguments)` or subcommands.
It is imported when it is called.
"""

import gc
import io
import sys
from collections.abc import Sequence
from importlib import import_module

from gatebot.cli.parser import Parser, UsageError
from gatebot.core.errors import GateError, PacketError

_SECTIONS = {
    "For the owner": {
        "run": "Run the bot.",
        "demo": "Try the whole loop in a browser, with no account.",
        "workspace": "Add, list or remove the folders that the bot serves.",
        "agent": "Add, list or remove the keys of agents on other machines.",
        "doctor": "Check the set-up, and say how to fix it.",
        "health": "Exit 0 only if the bot is polling.",
        "export": "Write the approvals as a CSV file.",
        "verify": "Check the signatures of a decisions.json.",
        "backup": "Write the record to one file.",
        "restore": "Bring a record back from a backup.",
        "service": "Keep the bot running with systemd.",
        "hook": "Gate a harness's own calls: Hermes, Claude Code, Codex.",
        "hermes": "Set up Hermes Agent for a workspace.",
    },
    "For the agent": {
        "submit": "File a packet for the owner to answer.",
        "inbox": "Show what to do now, and what to leave alone.",
        "check": "Show a packet's state.",
        "claim": "Take up an approval, once.",
        "done": "Report on an approval.",
        "tidy": "Give shelved and expired packets that status.",
        "ask": "Ask the owner for words, a number or a choice.",
        "notify": "Send the owner a message that needs no answer.",
        "withdraw": "Close a card, or give up an approval.",
        "exec": "Run a command once it is approved.",
        "mcp": "Offer these commands as MCP tools.",
        "proxy": "Gate the tools of another MCP server.",
        "schema": "Print the manifest's JSON Schema.",
    },
}


def main(argv: Sequence[str] | None = None) -> None:
    name, *rest = (sys.argv[1:] if argv is None else argv) or ["--help"]
    if name in ("-h", "--help"):
        print(_help())
        sys.exit(0)
    if name == "--version":
        from importlib.metadata import version

        print(f"gatebot, version {version('gatebot')}")
        sys.exit(0)
    if not any(name in section for section in _SECTIONS.values()):
        Parser("gatebot", usage="gatebot COMMAND [OPTIONS]").error(f"there is no command {name!r}")
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Whatever the locale, or a claim could be spent and then fail to print.
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")
    # Imports make no garbage to speak of, and most commands end soon after them.
    gc.set_threshold(50_000)
    code = _run(name, rest)
    # Python would otherwise search every module for garbage before it exits.
    gc.freeze()
    sys.exit(code)


def _run(name: str, arguments: list[str]) -> int | str:
    """The exit code, or the message to exit 1 with."""
    command = import_module(f"{__name__}.{name}")
    parser = Parser(f"gatebot {name}", description=command.__doc__)
    parser.set_defaults(run=getattr(command, "run", None))
    command.add_arguments(parser)
    try:
        parsed = parser.parse_args(arguments)
        return parsed.run(parsed) or 0
    except (UsageError, PacketError) as error:
        parser.error(str(error))
    except GateError as error:
        return f"gatebot: {error}"
    except OSError as error:
        return f"gatebot: {error.filename or 'a system call failed'}: {error.strerror or error}"
    except (KeyboardInterrupt, EOFError):
        return "gatebot: stopped."


def _help() -> str:
    lines = [
        "usage: gatebot COMMAND [OPTIONS]",
        "",
        "A Telegram approval gate for agents that run on a schedule.",
    ]
    for heading, commands in _SECTIONS.items():
        lines += ["", f"{heading}:", *(f"  {name:<11}{summary}" for name, summary in commands.items())]
    return "\n".join([*lines, "", "`gatebot COMMAND --help` has its options and examples."])
