"""Picks what carries out the operations. Each is imported only if it is used."""

import os

from gatebot.client.operations import Operations
from gatebot.client.server_settings import Server, server_for
from gatebot.client.timer import Timer


def connect(
    workspace: str | os.PathLike[str], timer: Timer | None = None, server: Server | None = None
) -> Operations:
    folder = os.path.realpath(workspace)
    if server := server or server_for(folder):
        from gatebot.client.remote.operations import RemoteOperations

        return RemoteOperations(server, timer or Timer())
    from gatebot.client.folder.operations import FolderOperations

    return FolderOperations(folder, timer or Timer())
