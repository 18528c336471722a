"""The bot's sign of life in a workspace."""

from contextlib import suppress

from gatebot.folder import Folder
from gatebot.workspace.layout import HEARTBEAT

HEARTBEAT_EVERY = 30


def beat(folder: Folder, system_time: float) -> None:
    folder.write(HEARTBEAT, b"%d\n" % system_time, durable=False)


def is_beating(folder: Folder, system_time: float) -> bool:
    with suppress(OSError, ValueError):
        return abs(system_time - int(folder.read(HEARTBEAT, 32))) < 3 * HEARTBEAT_EVERY
    return False
