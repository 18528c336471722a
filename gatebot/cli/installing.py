"""What the commands that set up a harness share."""

from pathlib import Path

from gatebot.cli.parser import Parser
from gatebot.core.errors import GateError
from gatebot.folder import Folder
from gatebot.workspace.layout import WorkspaceError, require_packets


def add_install_options(parser: Parser) -> None:
    parser.add_workspace()
    parser.add_argument("--profile", metavar="NAME", help="A Hermes profile. Default: the one in use.")
    parser.add_flag("--dry-run", "Say what would change, and change nothing.")


def existing_workspace(workspace: Path) -> Path:
    try:
        require_packets(Folder(workspace))
    except WorkspaceError as error:
        raise GateError(f"{error}. Give the bot's workspace with --workspace.") from None
    return workspace
