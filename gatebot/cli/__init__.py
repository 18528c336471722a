"""The command line: parsing and printing only. Each command's module is imported when it is called."""

import importlib
import sys

import click

from gatebot.core.errors import GateError

_SECTIONS = {
    "For the owner": {
        "run": "Run the bot.",
        "demo": "Try the whole loop in a browser, with no account.",
        "doctor": "Check the set-up, and say how to fix it.",
        "health": "Exit 0 only if the bot is polling.",
        "backup": "Write the record to one file.",
        "restore": "Bring a record back from a backup.",
        "service": "Keep the bot running with systemd.",
        "hermes": "Set up Hermes Agent for a workspace.",
    },
    "For the agent": {
        "submit": "File a packet for the owner to answer.",
        "inbox": "Show what to do now, and what to leave alone.",
        "check": "Show a packet's state.",
        "claim": "Take up an approval, once.",
        "done": "Report on an approval.",
        "schema": "Print the manifest's JSON Schema.",
    },
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for section in _SECTIONS.values() for name in section]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = importlib.import_module(f"{__name__}.{cmd_name}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for heading, commands in _SECTIONS.items():
            with formatter.section(heading):
                formatter.write_dl(list(commands.items()))


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="gatebot")
def gatebot() -> None:
    """A Telegram approval gate for agents that run on a schedule."""


def main() -> None:
    try:
        gatebot(prog_name="gatebot")
    except GateError as error:
        sys.exit(f"gatebot: {error}")
    except OSError as error:
        sys.exit(f"gatebot: {error.filename or 'a system call failed'}: {error.strerror or error}")
