"""A file that is handed to an operation by value."""

import os
import stat
from collections.abc import Callable, Sequence
from io import BytesIO
from typing import BinaryIO, NamedTuple, Self

from gatebot.core.errors import PacketError
from gatebot.core.fields import MANIFEST
from gatebot.workspace.layout import MAX_FILES, MAX_PACKET_BYTES
from gatebot.workspace.privacy import is_private_source


class File(NamedTuple):
    """`open` gives a new stream each time. Of a private file, the bot is to be the only new reader."""

    name: str
    size: int
    open: Callable[[], BinaryIO]
    is_executable: bool = False
    is_private: bool = False

    @classmethod
    def of_bytes(cls, name: str, data: bytes) -> Self:
        return cls(name, len(data), lambda: BytesIO(data))

    @classmethod
    def at(cls, path: str, workspace: str) -> Self:
        if not os.path.isfile(path):
            raise PacketError(f"the file {path} does not exist, or is not a plain file")
        info = os.stat(path)
        return cls(
            os.path.basename(path),
            info.st_size,
            lambda: open(path, "rb"),
            is_executable=bool(info.st_mode & stat.S_IXUSR),
            is_private=is_private_source(workspace, path),
        )


def names_of(files: Sequence[File]) -> list[str]:
    return [file.name for file in files]


def check_files(files: Sequence[File]) -> None:
    names = names_of(files)
    for name in names:
        if name in ("", ".", "..") or "/" in name or "\0" in name:
            raise not_a_file_name(name)
    if MANIFEST in names or len(set(names)) < len(names):
        raise PacketError(f"each file needs a name of its own, other than {MANIFEST}")
    if len(files) > MAX_FILES or sum(file.size for file in files) > MAX_PACKET_BYTES:
        raise PacketError(f"the limit is {MAX_FILES} files and 1 GiB a packet")


def not_a_file_name(name: str) -> PacketError:
    return PacketError(f"files: {name!r} must be a plain file name, such as post.md")
