"""Files as the owner was sent them, each kept once under its hash."""

import os
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from gatebot.core.content import Content, File
from gatebot.core.errors import PacketError
from gatebot.core.fields import MANIFEST
from gatebot.core.text import as_text
from gatebot.folder import EXECUTABLE, SHARED, Folder, copy_bytes
from gatebot.store.home import private_file

MAX_TEXT_BYTES = 2**17


class Snapshots:
    def __init__(self, root: Path) -> None:
        self._root = root

    def path(self, file: File) -> Path:
        return self._root / file.sha256

    def lacking(self, content: Content) -> list[File]:
        return [file for file in content.files if not self.path(file).exists()]

    def keep(self, content: Content, copy: Callable[[File, BinaryIO], bool]) -> None:
        """`copy` writes a file's bytes, and says whether they still had its hash."""
        self._root.mkdir(mode=0o700, exist_ok=True)
        for file in self.lacking(content):
            with private_file(self.path(file)) as target:
                if not copy(file, target):
                    raise PacketError(f"{file.path}: changed while it was being read", unfinished=True)

    def text(self, file: File) -> str | None:
        if file.size > MAX_TEXT_BYTES or not self.path(file).exists():
            return None
        return as_text(self.path(file).read_bytes())

    def copy_out(self, content: Content, folder: Folder, target: str) -> None:
        folder.write(f"{target}/{MANIFEST}", content.manifest_text.encode(), durable=False)
        for file in content.files:
            mode = EXECUTABLE if file.is_executable else SHARED
            with (
                self.path(file).open("rb") as source,
                folder.replacing(f"{target}/{file.path}", durable=False, mode=mode) as copy,
            ):
                copy_bytes(source, copy)

    def prune(self, wanted: Collection[str], written_before: float) -> None:
        """Newer files are spared, as one may belong to a packet that is being read."""
        with suppress(FileNotFoundError), os.scandir(self._root) as entries:
            for entry in entries:
                if entry.name not in wanted and entry.stat().st_mtime < written_before:
                    os.unlink(entry)
