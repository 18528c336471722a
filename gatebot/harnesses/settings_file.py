"""Another program's settings file, changed so that its encoding, line ends, mode and links stay."""

import codecs
import os
import stat
from contextlib import suppress
from pathlib import Path

from gatebot.core.errors import GateError
from gatebot.folder import PRIVATE_MODE, Folder


class SettingsFile:
    """`text` is empty if there is no file, and has no BOM. If every line ended in CRLF, it has LF."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.exists = path.exists()
        data = path.read_bytes() if self.exists else b""
        self._encoding = "utf-8-sig" if data.startswith(codecs.BOM_UTF8) else "utf-8"
        self._line_end = "\r\n" if data.count(b"\r\n") == data.count(b"\n") > 0 else "\n"
        try:
            self.text = data.decode(self._encoding).replace(self._line_end, "\n")
        except UnicodeDecodeError:
            raise self.invalid("it is not UTF-8") from None

    def invalid(self, cause: object) -> GateError:
        return GateError(f"{self.path} is not valid: {cause}. Mend it, and run this again.")

    def save(self, text: str) -> None:
        """With no text, the file goes, unless it is a link."""
        if not text and not self.path.is_symlink():
            self.path.unlink(missing_ok=True)
            return
        target = self.path.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        with Folder(target.parent).replacing(target.name, mode=PRIVATE_MODE) as file:
            file.write(text.replace("\n", self._line_end).encode(self._encoding))
            if self.exists:
                before = target.stat()
                with suppress(PermissionError):
                    os.fchown(file.fileno(), before.st_uid, before.st_gid)
                os.fchmod(file.fileno(), stat.S_IMODE(before.st_mode))
