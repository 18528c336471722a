"""Where things are in the workspace."""

import stat

from gatebot.core.errors import GateError
from gatebot.core.text import visible
from gatebot.folder import Folder

PACKETS = "packets"
STAGING = f"{PACKETS}/.staging"
GATE_MD = "GATE.md"
PRIVATE = ".gatebot"
STATE = f"{PRIVATE}/state.json"
PUBLIC_KEY = f"{PRIVATE}/public.key"
HEARTBEAT = f"{PRIVATE}/heartbeat"
REQUESTS = f"{PRIVATE}/requests"
REPLIES = f"{PRIVATE}/replies"
CLAIMS = f"{PRIVATE}/claims"
# For each call that a hook let through and has yet to report on: its packet and its approval.
CHECK_INS = f"{PRIVATE}/check-ins"
WAKES = f"{PRIVATE}/wakes"
SET_ASIDE = f"{PRIVATE}/set-aside"

NOT_SERVED = (
    "No bot serves this folder, so nothing here reaches the owner. Use the bot's workspace, or have the "
    "owner run `gatebot workspace add` on this one (`gatebot run` here, if there is no bot yet)."
)

MAX_RECORD_BYTES = 512 * 2**20
MAX_MANIFEST_BYTES = 2**20
MAX_FILES = 100
MAX_PACKET_BYTES = 2**30


class WorkspaceError(GateError):
    """The workspace cannot be used just now. This never means that its packets were deleted."""


def require_packets(folder: Folder) -> None:
    """An unmounted volume looks like an empty folder, so `packets/` is the sign of a real workspace."""
    info = folder.stat(PACKETS)
    if info is None or not stat.S_ISDIR(info.st_mode):
        raise WorkspaceError(f"{folder.root / PACKETS} is missing, or is not a plain folder")
    # Opening it raises if it cannot be read.
    folder.make(PACKETS)


def ignore_in_git(folder: Folder) -> None:
    if not folder.stat(f"{PRIVATE}/.gitignore"):
        folder.write(f"{PRIVATE}/.gitignore", b"*\n", durable=False)


def clear_way(folder: Folder, path: str) -> None:
    """Sets aside a folder that stands where the bot keeps a file, as no rename can replace one."""
    if (info := folder.stat(path)) and stat.S_ISDIR(info.st_mode):
        set_aside(folder, path, "folder")


def set_aside(folder: Folder, path: str, label: str) -> str:
    """Saves something that the bot did not write and is about to replace, and returns where."""
    name = path.rpartition("/")[2].lstrip(".")
    target = f"{SET_ASIDE}/{label}-{name}"
    number = 1
    while folder.stat(target):
        number += 1
        target = f"{SET_ASIDE}/{label}-{number}-{name}"
    try:
        source = folder.open(path)
    except OSError:
        folder.rename(path, target)
        return target
    # Copied where it can be, so that a reader never finds the file missing.
    with source:
        folder.copy_in(source, target)
    return target


def id_problem(packet_id: str) -> str | None:
    is_plain = packet_id == printable(" ".join(packet_id.split())) and not {"/", "\\"} & set(packet_id)
    if not packet_id or packet_id[0] in ".-" or not is_plain or len(packet_id.encode()) > 200:
        return (
            'an id is a plain folder name of up to 200 bytes that does not start with "." or "-", '
            "with no hidden characters or extra spaces"
        )
    return None


def printable(name: str) -> str:
    """A name that can be stored and shown. One that needed changing has a backslash, so it is no valid id."""
    if name.isascii() and name.isprintable():
        return name
    is_plain = "\n" not in name and "‹U+" not in visible(name)
    return name if is_plain else ascii(name)[1:-1]
