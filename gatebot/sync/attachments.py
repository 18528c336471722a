"""What owners attach. The agent reads it in the workspace; HOME has the copy that puts it back."""

from gatebot.daemon.gate import Gate
from gatebot.workspace.folder import Folder
from gatebot.workspace.layout import REPLIES, require_packets

_MAX_BYTES = 2**25


def save_attachment(gate: Gate, path: str, data: bytes) -> str:
    """Returns where the agent finds it."""
    require_packets(gate.folder)
    _kept(gate).write(path, data)
    gate.folder.write(f"{REPLIES}/{path}", data, shared=False)
    return f"{REPLIES}/{path}"


def restore_attachments(gate: Gate) -> None:
    kept = _kept(gate)
    for message in kept.names(""):
        for path in (f"{message}/{name}" for name in kept.names(message)):
            if not gate.folder.stat(f"{REPLIES}/{path}"):
                gate.folder.write(f"{REPLIES}/{path}", kept.read(path, _MAX_BYTES), shared=False)


def prune_attachments(gate: Gate, written_before: float) -> None:
    """Only HOME's copies go."""
    kept = _kept(gate)
    for message in kept.names(""):
        if (info := kept.stat(message)) and info.st_mtime < written_before:
            kept.remove(message)


def _kept(gate: Gate) -> Folder:
    gate.home.replies.mkdir(mode=0o700, exist_ok=True)
    return Folder(gate.home.replies)
