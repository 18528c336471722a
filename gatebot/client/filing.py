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
    MAX_MANIFEST_BYTES,
    MAX_PACKET_BYTES,
    PACKETS,
    SET_ASIDE,
    STAGING,
    id_problem,
    ignore_in_git,
)
from gatebot.workspace.privacy import for_the_bot, is_private_source, rewrite, share

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_GITIGNORE = ".gitignore"
_EVERYTHING = b"*\n"


def check_submission(packet_id: str, files: Sequence[str]) -> None:
    if problem := id_problem(packet_id):
        raise PacketError(problem)
    names = file_names(files)
    if MANIFEST in names or len(set(names)) < len(names):
        raise PacketError(f"each file needs a name of its own, other than {MANIFEST}")
    for path in files:
        if not os.path.isfile(path):
            raise PacketError(f"the file {path} does not exist, or is not a plain file")
    if len(names) > MAX_FILES or sum(map(os.path.getsize, files)) > MAX_PACKET_BYTES:
        raise PacketError(f"the limit is {MAX_FILES} files and 1 GiB a packet")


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
    staged = f"{STAGING}/{packet_id}"
    # A call can hold anything that the agent had in hand.
    is_call = isinstance(fields.get("call"), dict)
    private = [path for path in files if is_call or is_private_source(folder, path)]
    folder.make(staged)
    if is_call or private:
        folder.write(f"{staged}/{_GITIGNORE}", _ignoring_everything(folder, packet_id), durable=False)
    for path, name in zip(files, file_names(files), strict=True):
        writer = for_the_bot(folder) if path in private else folder
        mode = EXECUTABLE if os.stat(path).st_mode & stat.S_IXUSR else SHARED
        with open(path, "rb") as source, writer.replacing(f"{staged}/{name}", mode=mode) as copy:
            copy_bytes(source, copy)
    if files:
        fields = fields | {"files": file_names(files)}
    else:
        share(folder, packet_id)
    writer = folder
    if is_call or folder.is_private(f"{PACKETS}/{packet_id}/{MANIFEST}"):
        writer = for_the_bot(folder)
    writer.write(f"{staged}/{MANIFEST}", dumps(fields).encode(errors="surrogatepass"), durable=False)


def _ignoring_everything(folder: Folder, packet_id: str) -> bytes:
    """The packet's .gitignore, with any lines that it has."""
    try:
        lines = folder.read(f"{PACKETS}/{packet_id}/{_GITIGNORE}", MAX_MANIFEST_BYTES).splitlines()
    except OSError:
        lines = []
    return b"".join(line + b"\n" for line in lines if line != b"*") + _EVERYTHING


def move_in(folder: Folder, packet_id: str, manifest: str, files: Sequence[str]) -> None:
    """A new packet arrives by one rename. An existing folder keeps its other files; the manifest is last."""
    staged, target = f"{STAGING}/{packet_id}", f"{PACKETS}/{packet_id}"
    is_new = not folder.stat(target)
    rewrite(folder, f"{staged}/{MANIFEST}", manifest.encode(), durable=not is_new)
    if is_new:
        folder.rename(staged, target, durable=False)
        # It replaces nothing, so the bot can start on it while it reaches the disk.
        folder.sync(f"{target}/{MANIFEST}")
        return
    for name in (_GITIGNORE, *file_names(files), MANIFEST):
        if folder.stat(f"{staged}/{name}"):
            folder.rename(f"{staged}/{name}", f"{target}/{name}")


def move_out(folder: Folder, packet_id: str, paths: Sequence[str]) -> None:
    """Takes replaced files out of the packet, lest a later revision send them. They may be the only copy."""
    for path in paths:
        # The manifest no longer lists it, so one that cannot be moved is still not sent.
        with suppress(OSError):
            ignore_in_git(folder)
            folder.rename(f"{PACKETS}/{packet_id}/{path}", f"{SET_ASIDE}/{packet_id}/{path}")
