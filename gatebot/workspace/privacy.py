"""Who may read what an agent's command writes. Of a private file, the bot is the only new reader."""

import os
import stat
from contextlib import suppress

from gatebot.folder import Folder
from gatebot.workspace.layout import PACKETS, STATE


def bot_is_another_user(folder: Folder) -> bool:
    if state := folder.stat(STATE):
        return state.st_uid != os.geteuid()
    # No bot has run yet. This bit is how a workspace is set up for two users.
    return bool(os.stat(folder.location).st_mode & stat.S_ISGID)


def for_the_bot(folder: Folder) -> Folder:
    return folder.private(with_group=bot_is_another_user(folder))


def rewrite(folder: Folder, path: str, data: bytes, *, durable: bool = True) -> None:
    """A private file stays private."""
    writer = for_the_bot(folder) if folder.is_private(path) else folder
    writer.write(path, data, durable=durable)


def is_private_source(workspace: str, path: str) -> bool:
    """Whether its own mode, or a folder that is not also above the workspace, keeps other users from it."""
    if not os.stat(path).st_mode & stat.S_IROTH:
        return True
    above = os.path.dirname(os.path.realpath(path))
    while os.path.commonpath([above, workspace]) != above:
        if not os.stat(above).st_mode & stat.S_IXOTH:
            return True
        above = os.path.dirname(above)
    return False


def share(folder: Folder, packet_id: str) -> None:
    """Lets a bot that is another user read the packet, since some tools write files with mode 600."""
    top = f"{folder.location}/{PACKETS}/{packet_id}"
    if not bot_is_another_user(folder) or os.path.islink(top):
        return
    group = os.stat(folder.location).st_gid
    for parent, folders, files in os.walk(top):
        folders[:] = [name for name in folders if not name.startswith(".")]
        for path in (parent, *(f"{parent}/{name}" for name in files if not name.startswith("."))):
            with suppress(OSError):
                _let_group_read(path, group)


def _let_group_read(path: str, group: int) -> None:
    info = os.lstat(path)
    if stat.S_ISLNK(info.st_mode):
        return
    if info.st_gid != group:
        if info.st_mode & stat.S_IROTH:
            return
        os.chown(path, -1, group)
    wanted = 0o050 if stat.S_ISDIR(info.st_mode) else 0o040
    if info.st_mode & wanted != wanted:
        os.chmod(path, stat.S_IMODE(info.st_mode) | wanted)
