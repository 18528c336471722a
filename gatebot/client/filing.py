"""The agent's own writes under `packets/`, made so that the bot never sees half of a packet."""

import os
import stat
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from gatebot.core.errors import PacketError
from gatebot.core.fields import MANIFEST, with_status
from gatebot.core.jsontext import dumps, parse_object
from gatebot.folder import EXECUTABLE, SHARED, Folder, copy_bytes
from gatebot.workspace.layout import (
    MAX_FILES,
    MAX_MANIFEST_BYTES,
    MAX_PACKET_BYTES,
    PACKETS,
    STAGING,
    id_problem,
)


def check_submission(packet_id: str, files: Sequence[Path]) -> None:
    if problem := id_problem(packet_id):
        raise PacketError(problem)
    names = [path.name for path in files]
    if MANIFEST in names or len(set(names)) < len(names):
        raise PacketError(f"--file: each needs a name of its own, other than {MANIFEST}")
    for path in files:
        if not path.is_file():
            raise PacketError(f"--file: {path} does not exist, or is not a plain file")
    if len(names) > MAX_FILES or sum(path.stat().st_size for path in files) > MAX_PACKET_BYTES:
        raise PacketError(f"--file: the limit is {MAX_FILES} files and 1 GiB a packet")


def notice_id(text: str, files: Sequence[Path], now: float) -> str:
    # Not at the top, as it loads OpenSSL, which submit and done do without.
    import hashlib

    check_submission("notice", files)
    digest = hashlib.sha256(text.encode(errors="surrogatepass"))
    for path in files:
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return f"notice-{time.strftime('%Y-%m-%d', time.gmtime(now))}-{digest.hexdigest()[:8]}"


@contextmanager
def staged(folder: Folder, packet_id: str, fields: dict[str, Any], files: Sequence[Path]) -> Iterator[None]:
    """Puts what was given where the submission can be judged, and clears it away afterwards."""
    # A run that was killed may have left its files.
    folder.remove(STAGING)
    try:
        _stage(folder, packet_id, fields, files)
        yield
    finally:
        folder.remove(STAGING)


def _stage(folder: Folder, packet_id: str, fields: dict[str, Any], files: Sequence[Path]) -> None:
    for path in files:
        mode = EXECUTABLE if path.stat().st_mode & stat.S_IXUSR else SHARED
        with (
            path.open("rb") as source,
            folder.replacing(f"{STAGING}/{packet_id}/{path.name}", mode=mode) as copy,
        ):
            copy_bytes(source, copy)
    if files:
        fields = fields | {"files": [path.name for path in files]}
    else:
        share(folder, packet_id)
    folder.write(
        f"{STAGING}/{packet_id}/{MANIFEST}", dumps(fields).encode(errors="surrogatepass"), durable=False
    )


def move_in(folder: Folder, packet_id: str, manifest: str, files: Sequence[Path]) -> None:
    """A new packet arrives by one rename. An existing folder keeps its other files; the manifest is last."""
    staged, target = f"{STAGING}/{packet_id}", f"{PACKETS}/{packet_id}"
    folder.write(f"{staged}/{MANIFEST}", manifest.encode())
    if not folder.stat(target):
        folder.rename(staged, target)
        return
    for name in (*(path.name for path in files), MANIFEST):
        folder.rename(f"{staged}/{name}", f"{target}/{name}")


def share(folder: Folder, packet_id: str) -> None:
    """Lets those who can read the workspace read the packet, since some tools write files with mode 600."""
    readable = folder.root.stat().st_mode & 0o055
    top = folder.root / PACKETS / packet_id
    if top.is_symlink():
        return
    for parent, folders, files in os.walk(top):
        folders[:] = [name for name in folders if not name.startswith(".")]
        for path in (parent, *(f"{parent}/{name}" for name in files if not name.startswith("."))):
            with suppress(OSError):
                mode = os.lstat(path).st_mode
                wanted = readable if stat.S_ISDIR(mode) else readable & 0o044
                if mode & wanted != wanted and not stat.S_ISLNK(mode):
                    os.chmod(path, stat.S_IMODE(mode) | wanted)


def set_status(folder: Folder, packet_id: str, status: str, sha256: str | None = None) -> bool:
    """Whether it was written. With `sha256`, only a manifest that has that hash is."""
    path = f"{PACKETS}/{packet_id}/{MANIFEST}"
    try:
        manifest = folder.read(path, MAX_MANIFEST_BYTES)
        fields = parse_object(manifest)
    except (FileNotFoundError, PacketError):
        # A folder that is gone or broken has no status to give.
        return False
    if sha256:
        import hashlib

        if sha256 != hashlib.sha256(manifest).hexdigest():
            return False
    folder.write(path, dumps(with_status(fields, status)).encode())
    return True
