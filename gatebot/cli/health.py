"""Exit 0 only if the bot is running and Telegram has lately answered its poll.

For a container's health check or a monitor. It uses no network.
"""

from gatebot.cli.parser import Arguments, Parser
from gatebot.core.errors import GateError
from gatebot.ops.health import polling_problem
from gatebot.ops.ownership import own_home
from gatebot.settings import load_settings


def add_arguments(parser: Parser) -> None:
    parser.add_env_file()


def run(arguments: Arguments) -> None:
    if problem := polling_problem(own_home(load_settings(arguments.env_file))):
        raise GateError(problem)
    print("The bot is polling.")
