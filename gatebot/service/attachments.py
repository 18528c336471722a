"""What owners attach. HOME keeps each file, and a workspace gets a copy once the words are recorded there."""

from collections.abc import Iterable
from pathlib import Path

from gatebot.folder import READABLE, Folder
from gatebot.service.workspaces import Workspace
from gatebot.workspace.layout import REPLIES, require_packets

_MAX_BYTES = 2**25
# Files that have yet to be meant for any workspace, and the folders of workspaces other than the first.
_NEW = "new"
_ADDED = "workspaces"


class Attachments:
    def __init__(self, root: Path) -> None:
        self._root = root

    def keep(self, path: str, data: bytes) -> str:
        """`path` is a folder for the message, and the file's name. Returns where an agent would find it."""
        self._kept().write(f"{_NEW}/{path}", data)
        return f"{REPLIES}/{path}"

    def deliver(self, workspace: Workspace, files: Iterable[str]) -> None:
        for file in files:
            kept, path = self._kept(), file.removeprefix(f"{REPLIES}/")
            own = f"{_folder_of(workspace)}/{path}"
            # Copied and not moved, since the owner may yet send the same words to another workspace.
            if not kept.stat(own) and kept.stat(f"{_NEW}/{path}"):
                kept.write(own, kept.read(f"{_NEW}/{path}", _MAX_BYTES))
            if kept.stat(own) and not workspace.folder.stat(file):
                require_packets(workspace.folder)
                workspace.folder.write(file, kept.read(own, _MAX_BYTES), mode=READABLE)

    def restore(self, workspace: Workspace) -> None:
        kept, folder = self._kept(), _folder_of(workspace)
        for message in set(kept.names(folder)) - {_NEW, _ADDED}:
            names = kept.names(f"{folder}/{message}")
            self.deliver(workspace, (f"{REPLIES}/{message}/{name}" for name in names))

    def prune(self, written_before: float) -> None:
        """Only HOME's copies go."""
        kept = self._kept()
        for folder in ("", _NEW, *(f"{_ADDED}/{name}" for name in kept.names(_ADDED))):
            for message in set(kept.names(folder)) - {_NEW, _ADDED}:
                info = kept.stat(f"{folder}/{message}")
                if info and info.st_mtime < written_before:
                    kept.remove(f"{folder}/{message}")

    def _kept(self) -> Folder:
        self._root.mkdir(mode=0o700, exist_ok=True)
        return Folder(self._root)


def _folder_of(workspace: Workspace) -> str:
    return "" if workspace.is_first else f"{_ADDED}/{workspace.id}"
