"""The agent's own writes under `packets/`, made so that the bot never sees half of a packet."""

from __future__ import annotations

import os
import stat
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from gatebot.core.errors import PacketError
from gatebot.core.fields import MANIFEST
from gatebot.core.json_writing import dumps
from gatebot.folder import EXECUTABLE, SHARED, Folder, copy_bytes
from gatebot.workspace.layout import (
    MAX_FILES,
    MAX_PACKET_BYTES,
    PACKETS,
    STAGING,
    id_problem,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def check_submission(packet_id: str, files: Sequence[str]) -> None:
    if problem := id_problem(packet_id):
        raise PacketError(problem)
    names = file_names(files)
    if MANIFEST in names or len(set(names)) < len(names):
        raise PacketError(f"--file: each needs a name of its own, other than {MANIFEST}")
    for path in files:
        if not os.path.isfile(path):
            raise PacketError(f"--file: {path} does not exist, or is not a plain file")
    if len(names) > MAX_FILES or sum(map(os.path.getsize, files)) > MAX_PACKET_BYTES:
        raise PacketError(f"--file: the limit is {MAX_FILES} files and 1 GiB a packet")


def file_names(files: Sequence[str]) -> list[str]:
    return [os.path.basename(path) for path in files]


def notice_id(text: str, files: Sequence[str], now: float) -> str:
    # Not at the top, as it loads OpenSSL, which submit and done do without.
    import hashlib

    check_submission("notice", files)
    digest = hashlib.sha256(text.encode(errors="surrogatepass"))
    for path in files:
        with open(path, "rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return f"notice-{time.strftime('%Y-%m-%d', time.gmtime(now))}-{digest.hexdigest()[:8]}"


@contextmanager
def staged(folder: Folder, packet_id: str, fields: dict[str, Any], files: Sequence[str]) -> Iterator[None]:
    """Puts what was given where the submission can be judged, and clears it away afterwards."""
    # A run that was killed may have left its files.
    folder.remove(STAGING)
    try:
        _stage(folder, packet_id, fields, files)
        yield
    finally:
        folder.remove(STAGING)


def _stage(folder: Folder, packet_id: str, fields: dict[str, Any], files: Sequence[str]) -> None:
    for path, name in zip(files, file_names(files), strict=True):
        mode = EXECUTABLE if os.stat(path).st_mode & stat.S_IXUSR else SHARED
        with (
            open(path, "rb") as source,
            folder.replacing(f"{STAGING}/{packet_id}/{name}", mode=mode) as copy,
        ):
            copy_bytes(source, copy)
    if files:
        fields = fields | {"files": file_names(files)}
    else:
        share(folder, packet_id)
    folder.write(
        f"{STAGING}/{packet_id}/{MANIFEST}", dumps(fields).encode(errors="surrogatepass"), durable=False
    )


def move_in(folder: Folder, packet_id: str, manifest: str, files: Sequence[str]) -> None:
    """A new packet arrives by one rename. An existing folder keeps its other files; the manifest is last."""
    staged, target = f"{STAGING}/{packet_id}", f"{PACKETS}/{packet_id}"
    is_new = not folder.stat(target)
    folder.write(f"{staged}/{MANIFEST}", manifest.encode(), durable=not is_new)
    if is_new:
        folder.rename(staged, target, durable=False)
        # It replaces nothing, so the bot can start on it while it reaches the disk.
        folder.sync(f"{target}/{MANIFEST}")
        return
    for name in (*file_names(files), MANIFEST):
        folder.rename(f"{staged}/{name}", f"{target}/{name}")


def share(folder: Folder, packet_id: str) -> None:
    """Lets those who can read the workspace read the packet, since some tools write files with mode 600."""
    readable = os.stat(folder.location).st_mode & 0o055
    top = f"{folder.location}/{PACKETS}/{packet_id}"
    if os.path.islink(top):
        return
    for parent, folders, files in os.walk(top):
        folders[:] = [name for name in folders if not name.startswith(".")]
        for path in (parent, *(f"{parent}/{name}" for name in files if not name.startswith("."))):
            with suppress(OSError):
                mode = os.lstat(path).st_mode
                wanted = readable if stat.S_ISDIR(mode) else readable & 0o044
                if mode & wanted != wanted and not stat.S_ISLNK(mode):
                    os.chmod(path, stat.S_IMODE(mode) | wanted)
