"""The agent's own writes under `packets/`, made so that the bot never sees half of a packet."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from gatebot.client.files import File, check_files, names_of
from gatebot.core.errors import PacketError
from gatebot.core.fields import MANIFEST
from gatebot.core.json_writing import dumps
from gatebot.folder import EXECUTABLE, SHARED, Folder
from gatebot.workspace.layout import (
    MAX_MANIFEST_BYTES,
    PACKETS,
    SET_ASIDE,
    STAGING,
    id_problem,
    ignore_in_git,
)
from gatebot.workspace.privacy import for_the_bot, rewrite, share

_GITIGNORE = ".gitignore"
_EVERYTHING = b"*\n"


def check_submission(packet_id: str, files: Sequence[File]) -> None:
    if problem := id_problem(packet_id):
        raise PacketError(problem)
    check_files(files)


@contextmanager
def staged(folder: Folder, packet_id: str, fields: dict[str, Any], files: Sequence[File]) -> Iterator[None]:
    """Puts what was given where the submission can be judged, and clears it away afterwards."""
    # A run that was killed may have left its files.
    folder.remove(STAGING)
    try:
        _stage(folder, packet_id, fields, files)
        yield
    finally:
        folder.remove(STAGING)


def _stage(folder: Folder, packet_id: str, fields: dict[str, Any], files: Sequence[File]) -> None:
    staged = f"{STAGING}/{packet_id}"
    # A call can hold anything that the agent had in hand.
    is_call = isinstance(fields.get("call"), dict)
    # Moving it in makes it durable.
    folder.make(staged, durable=False)
    if is_call or any(file.is_private for file in files):
        folder.write(f"{staged}/{_GITIGNORE}", _ignoring_everything(folder, packet_id), durable=False)
    for file in files:
        writer = for_the_bot(folder) if is_call or file.is_private else folder
        mode = EXECUTABLE if file.is_executable else SHARED
        with file.open() as source:
            writer.copy_in(source, f"{staged}/{file.name}", mode=mode)
    if files:
        fields = fields | {"files": names_of(files)}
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


def move_in(folder: Folder, packet_id: str, manifest: str, files: Sequence[File]) -> None:
    """A new packet arrives by one rename. An existing folder keeps its other files; the manifest is last."""
    staged, target = f"{STAGING}/{packet_id}", f"{PACKETS}/{packet_id}"
    is_new = not folder.stat(target)
    rewrite(folder, f"{staged}/{MANIFEST}", manifest.encode(), durable=not is_new)
    if is_new:
        folder.rename(staged, target, durable=False)
        # It replaces nothing, so the bot can start on it while it reaches the disk.
        folder.sync(f"{target}/{MANIFEST}")
        return
    for name in (_GITIGNORE, *names_of(files), MANIFEST):
        if folder.stat(f"{staged}/{name}"):
            folder.rename(f"{staged}/{name}", f"{target}/{name}")


def move_out(folder: Folder, packet_id: str, paths: Sequence[str]) -> None:
    """Takes replaced files out of the packet, lest a later revision send them. They may be the only copy."""
    for path in paths:
        # The manifest no longer lists it, so one that cannot be moved is still not sent.
        with suppress(OSError):
            ignore_in_git(folder)
            folder.rename(f"{PACKETS}/{packet_id}/{path}", f"{SET_ASIDE}/{packet_id}/{path}")
