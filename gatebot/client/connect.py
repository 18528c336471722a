"""Picks what carries out the operations."""

import os

from gatebot.client.folder.operations import FolderOperations
from gatebot.client.operations import Operations
from gatebot.client.timer import Timer


def connect(workspace: str | os.PathLike[str], timer: Timer | None = None) -> Operations:
    return FolderOperations(os.path.realpath(workspace), timer or Timer())
