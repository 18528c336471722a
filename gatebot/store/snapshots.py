"""Files as the owner was sent them, each kept once under its hash."""

import os
import shutil
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from gatebot.core.content import Content, File
from gatebot.core.errors import PacketError
from gatebot.core.fields import MANIFEST
from gatebot.core.secrets import mask
from gatebot.core.secrets.file_names import is_secret_name
from gatebot.core.text import as_readable, as_text
from gatebot.folder import EXECUTABLE, SHARED, Folder
from gatebot.store.home import private_file

MAX_TEXT_BYTES = 2**17
# An empty file beside a snapshot, so that its card still says so after a restart.
_WITHHELD = "withheld-"


class Snapshots:
    def __init__(self, root: Path) -> None:
        self._root = root
        # Only for this run, as the bot's own secrets may be others in the next.
        self._scanned: set[str] = set()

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
        self.scan(content)

    def scan(self, content: Content) -> None:
        """Slow for a file that is new to this run, so it belongs in a thread."""
        for file in content.files:
            if file.sha256 in self._scanned:
                continue
            # Loaded only now, with its archive readers, to keep the bot small.
            from gatebot.store.scanning import file_holds_secret

            with suppress(FileNotFoundError):
                if file_holds_secret(self.path(file)):
                    self._marker(file).touch(0o600)
                else:
                    self._marker(file).unlink(missing_ok=True)
                self._scanned.add(file.sha256)

    def is_withheld(self, file: File) -> bool:
        """Whether the file itself stays out of the chat: by its name, or by what the last scan found."""
        if is_secret_name(file.path) or mask(file.path) != file.path:
            return True
        return self._marker(file).exists()

    def text(self, file: File) -> str | None:
        """Not yet masked. None unless it is a short text, and not a file of credentials by its name."""
        if file.size > MAX_TEXT_BYTES or is_secret_name(file.path) or not self.path(file).exists():
            return None
        return as_text(self.path(file).read_bytes())

    def readable(self, file: File, characters: int) -> str | None:
        """The start of a text of any size, to be masked and looked at. It may not be exact."""
        if is_secret_name(file.path) or not self.path(file).exists():
            return None
        with self.path(file).open("rb") as source:
            # The start shows most files to be no text, at a fraction of the memory.
            if as_readable(source.read(2**16)) is None:
                return None
            source.seek(0)
            # No character takes more than four bytes.
            text = as_readable(source.read(4 * characters))
        return text and text[:characters]

    def _marker(self, file: File) -> Path:
        return self._root / f"{_WITHHELD}{file.sha256}"

    def copy_out(self, content: Content, folder: Folder, target: str) -> None:
        folder.write(f"{target}/{MANIFEST}", content.manifest_text.encode(), durable=False)
        for file in content.files:
            mode = EXECUTABLE if file.is_executable else SHARED
            with (
                self.path(file).open("rb") as source,
                folder.replacing(f"{target}/{file.path}", durable=False, mode=mode) as copy,
            ):
                shutil.copyfileobj(source, copy)

    def unwanted(self, wanted: Collection[str], written_before: float) -> list[str]:
        """Newer files are spared, as one may belong to a packet that is being read."""
        old: set[str] = set()
        new: set[str] = set()
        with suppress(FileNotFoundError), os.scandir(self._root) as entries:
            for entry in entries:
                sha256 = entry.name.removeprefix(_WITHHELD)
                if sha256 not in wanted:
                    (old if entry.stat().st_mtime < written_before else new).add(sha256)
        return list(old - new)

    def delete(self, sha256: str) -> None:
        self._scanned.discard(sha256)
        for name in (sha256, f"{_WITHHELD}{sha256}"):
            (self._root / name).unlink(missing_ok=True)
