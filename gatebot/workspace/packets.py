"""Reading packets, within their limits. Nothing here writes under `packets/`."""

import hashlib
import os
import posixpath
import re
import stat
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import tzinfo
from typing import Any, BinaryIO, NamedTuple

from gatebot.core.content import (
    ANY_CONTENT,
    FINGERPRINT_VERSION,
    MISSING,
    Content,
    File,
    Reading,
    call_problem,
)
from gatebot.core.errors import PacketError
from gatebot.core.fields import MANIFEST, status_of
from gatebot.core.jsontext import MAX_NESTING, parse_object
from gatebot.core.manifest import Manifest
from gatebot.core.packet import Packet
from gatebot.core.stray_files import is_stray
from gatebot.core.text import one_line
from gatebot.folder import Folder, Stamp
from gatebot.workspace.groups import asking_lately, nested_packets
from gatebot.workspace.layout import (
    MAX_FILES,
    MAX_MANIFEST_BYTES,
    MAX_PACKET_BYTES,
    PACKETS,
    id_problem,
    printable,
)

_MAX_PATHS = 1000
_SYSTEM_FOLDERS = ("__MACOSX", "__pycache__", "@eaDir", "$RECYCLE.BIN", "lost+found")
_BLOCK = 2**18
_TOO_MANY_FOLDERS = f"over the limit of {MAX_NESTING} folders deep, or {_MAX_PATHS:,} paths in all; zip them"
_TOO_MANY = f'more than the limit of {MAX_FILES} files; list fewer in "files", or zip them'


class _Forbidden(PacketError):
    """An error that the agent, who can read its own files, would not find by itself."""


class Watch(NamedTuple):
    """The paths whose change would change a packet, and their stamp when it was read."""

    paths: tuple[str, ...]
    stamp: int


@dataclass
class Survey:
    """A packet's manifest and the files that it covers, before any file is read."""

    fields: dict[str, Any] | None = None
    manifest: Manifest | None = None
    status: str | None = None
    sizes: dict[str, int] = field(default_factory=dict)
    # Each path's stamp from just before it was looked at, so that any later change shows.
    stamps: dict[str, Stamp] = field(default_factory=dict)
    error: PacketError | None = None
    version: int = FINGERPRINT_VERSION
    nested: tuple[str, ...] | None = None

    @property
    def manifest_stamp(self) -> str:
        """Its size and the time it was written, which a change of mode or owner leaves alone."""
        stamp = self.stamps.get(MANIFEST)
        return f"{stamp[1]}:{stamp[2]}" if stamp else ""

    @property
    def watch(self) -> Watch:
        return Watch(tuple(self.stamps), hash(tuple(self.stamps.values())))

    @property
    def manifest_is_newest(self) -> bool:
        stamps = [self.stamps.get(path, ()) for path in (MANIFEST, *self.sizes)]
        written = [stamp[2] for stamp in stamps if stamp]
        return self.error is None and len(written) == len(stamps) and written[0] == max(written)


def _copy_hashing(source: BinaryIO, size: int, target: BinaryIO | None = None) -> str:
    """Hashes, and perhaps copies, at most `size` bytes, so that a growing file cannot pass the limit."""
    digest = hashlib.sha256()
    while size and (block := source.read(min(size, _BLOCK))):
        size -= len(block)
        digest.update(block)
        if target:
            target.write(block)
    return digest.hexdigest()


def is_listed(name: str) -> bool:
    return name[0] != "." and name not in _SYSTEM_FOLDERS


class Packets:
    def __init__(self, folder: Folder, zone: tzinfo, root: str = PACKETS) -> None:
        self.folder = folder
        self.zone = zone
        self.root = root

    def ids(self) -> dict[str, int]:
        """Each packet's id, with its inode. A link or a loose JSON file is a packet too: an invalid one."""
        with self.folder.scan(self.root) as entries:
            return {
                printable(entry.name): entry.inode()
                for entry in entries
                if is_listed(entry.name)
                and (entry.name.endswith(".json") or not entry.is_file(follow_symlinks=False))
            }

    def path(self, packet_id: str, path: str = "") -> str:
        if path:
            return f"{self.root}/{packet_id}/{path}"
        return f"{self.root}/{packet_id}"

    def stamp(self, packet_id: str, paths: tuple[str, ...]) -> int:
        return hash(tuple(self.folder.hint(self.path(packet_id, path)) for path in paths))

    def exists(self, packet_id: str) -> bool:
        if id_problem(packet_id):
            return packet_id in self.ids()
        return self.folder.stat(self.path(packet_id)) is not None

    def survey(
        self, packet_id: str, version: int = FINGERPRINT_VERSION, manifest: bytes | None = None
    ) -> Survey:
        """With `manifest`, the packet as it would be if that were its manifest."""
        stamps = {path: self.folder.hint(self.path(packet_id, path)) for path in ("", MANIFEST)}
        if manifest is not None:
            stamps[MANIFEST] = ()
        survey = Survey(stamps=stamps, version=version)
        try:
            if problem := id_problem(packet_id):
                raise PacketError(f"{self.path(one_line(packet_id, 200))}: rename it; {problem}")
            if manifest is None and not stamps[MANIFEST] and self._is_group(packet_id, survey):
                return survey
            self._read_manifest(packet_id, survey, manifest)
            self._find_files(packet_id, survey)
        except PacketError as error:
            survey.error = error
        return survey

    def read(self, packet: Packet, survey: Survey | None = None) -> Reading:
        """The packet's folder. While it holds the latest revision, it is read by that revision's rules."""
        if not self.exists(packet.id):
            return MISSING
        if packet.revision and packet.fingerprint_version != FINGERPRINT_VERSION:
            old = self.read_surveyed(packet.id, self.survey(packet.id, packet.fingerprint_version))
            if old.content and old.content.fingerprint == packet.fingerprint:
                return old
        return self.read_surveyed(packet.id, survey or self.survey(packet.id))

    def read_surveyed(self, packet_id: str, survey: Survey) -> Reading:
        if survey.nested is not None:
            return Reading(nested=survey.nested)
        try:
            if survey.error:
                raise survey.error
            files = tuple(self._hash(packet_id, path, size) for path, size in survey.sizes.items())
        except PacketError as error:
            refused = ANY_CONTENT if isinstance(error, _Forbidden) else ""
            return Reading(
                status=survey.status, error=str(error), unfinished=error.unfinished, refused=refused
            )
        assert survey.manifest
        assert survey.fields is not None
        content = Content.of(packet_id, survey.manifest, survey.fields, files, survey.version)
        if problem := call_problem(packet_id, content):
            return Reading(status=survey.status, error=f"{self.path(packet_id, MANIFEST)}: {problem}")
        return Reading(status=survey.status, content=content, manifest_stamp=survey.manifest_stamp)

    def copy(self, packet_id: str, file: File, target: BinaryIO) -> bool:
        """Copies a file, and says whether it still had the hash that it was read with."""
        with self._open(packet_id, file.path) as source:
            return _copy_hashing(source, file.size, target) == file.sha256

    def _open(self, packet_id: str, path: str) -> BinaryIO:
        try:
            return self.folder.open(self.path(packet_id, path))
        except OSError as error:
            raise self._unreadable(packet_id, path, error) from None

    def _hash(self, packet_id: str, path: str, size: int) -> File:
        try:
            with self.folder.open(self.path(packet_id, path)) as file:
                is_executable = bool(os.fstat(file.fileno()).st_mode & stat.S_IXUSR)
                return File(path, size, _copy_hashing(file, size), is_executable)
        except OSError as error:
            raise self._unreadable(packet_id, path, error) from None

    def _unreadable(self, packet_id: str, path: str, error: OSError) -> PacketError:
        cause = error.strerror or "cannot be read"
        if isinstance(error, PermissionError):
            cause = "the bot's user may not read it; allow the group to (chmod -R g+rX)"
            return _Forbidden(f"{self._shown(packet_id, path)}: {cause}")
        if isinstance(error, NotADirectoryError):
            cause = f"{one_line(str(error.filename), 100)} {cause}; a packet is a plain folder of plain files"
        elif isinstance(error, FileNotFoundError):
            return PacketError(
                f"{self._shown(packet_id, path)}: no such file (letter case counts)", unfinished=True
            )
        return PacketError(f"{self._shown(packet_id, path)}: {cause}")

    def _shown(self, packet_id: str, path: str) -> str:
        return one_line(self.path(packet_id, path), 400)

    def _is_group(self, packet_id: str, survey: Survey) -> bool:
        nested = nested_packets(self.folder, self.path(packet_id))
        if nested:
            survey.nested = asking_lately(self.folder, self.path(packet_id), nested)
            watched = {posixpath.dirname(path) for path in nested} | {
                f"{path}/{MANIFEST}" for path in survey.nested
            }
            for path in sorted(watched)[:MAX_FILES]:
                survey.stamps.setdefault(path, self.folder.hint(self.path(packet_id, path)))
        return bool(nested)

    def _misnamed_manifest(self, packet_id: str) -> PacketError | None:
        for name in sorted(self.folder.names(self.path(packet_id))[:_MAX_PATHS]):
            if name != MANIFEST and re.match(r"manifest\b", name, re.IGNORECASE):
                cause = (
                    f"the manifest must be JSON, in a file named {MANIFEST} in lower case, and there is none"
                )
                return PacketError(f"{self._shown(packet_id, name)}: {cause}", unfinished=True)
        return None

    def _read_manifest(self, packet_id: str, survey: Survey, data: bytes | None) -> None:
        try:
            if data is None:
                data = self.folder.read(self.path(packet_id, MANIFEST), MAX_MANIFEST_BYTES)
        except FileNotFoundError as error:
            raise self._misnamed_manifest(packet_id) or self._unreadable(packet_id, MANIFEST, error) from None
        except OSError as error:
            raise self._unreadable(packet_id, MANIFEST, error) from None
        try:
            survey.fields = parse_object(data)
            survey.status = status_of(survey.fields)
            survey.manifest = Manifest.parse(survey.fields, self.zone, survey.version)
        except PacketError as error:
            raise PacketError(
                f"{self.path(packet_id, MANIFEST)}: {error}", unfinished=error.unfinished
            ) from None

    def _find_files(self, packet_id: str, survey: Survey) -> None:
        assert survey.manifest
        listed = survey.manifest.files
        if listed and len(listed) > MAX_FILES:
            raise PacketError(f"{self.path(packet_id, MANIFEST)}: files: {_TOO_MANY}")
        starts = [""] if listed is None else [self._inside(packet_id, item.name) for item in listed]
        for start in starts:
            for path, size in self._walk(packet_id, start, survey):
                if path != MANIFEST:
                    survey.sizes[path] = size
                if len(survey.sizes) > MAX_FILES:
                    raise PacketError(f"{self.path(packet_id)}: {_TOO_MANY}")
        if sum(survey.sizes.values()) > MAX_PACKET_BYTES:
            raise PacketError(f"{self.path(packet_id)}: its files are over the limit of 1 GiB")

    def _inside(self, packet_id: str, written: str) -> str:
        """A listed path, from the packet's folder. Agents also write them from the workspace or from "/"."""
        path = posixpath.normpath(written.replace("\\", "/"))
        before, found, after = f"/{path}".partition(f"/{PACKETS}/{packet_id}/")
        if found and (not before or path.startswith("/")):
            path = after
        if path.startswith("/") or path.split("/")[0] == ".." or "\0" in path:
            shown = one_line(written, 200)
            raise PacketError(
                f'{self.path(packet_id, MANIFEST)}: files: "{shown}" is outside the packet\'s folder'
            )
        return "" if path == "." else path

    def _walk(self, packet_id: str, path: str, survey: Survey) -> Iterator[tuple[str, int]]:
        if path.count("/") > MAX_NESTING or len(survey.stamps) >= _MAX_PATHS:
            raise PacketError(f"{self.path(packet_id)}: {_TOO_MANY_FOLDERS}")
        if printable(path) != path:
            raise PacketError(f"{self._shown(packet_id, path)}: rename it; its name is not plain UTF-8 text")
        survey.stamps.setdefault(path, self.folder.hint(self.path(packet_id, path)))
        try:
            info = self.folder.stat(self.path(packet_id, path))
            if info is None or not stat.S_ISDIR(info.st_mode):
                # Opening it raises the precise cause if it is missing, a link or a device.
                self.folder.open(self.path(packet_id, path)).close()
                yield path, info.st_size if info else 0
                return
            with self.folder.scan(self.path(packet_id, path)) as entries:
                names = (entry.name for entry in entries if not is_stray(entry.name, survey.version))
                first = sorted(name for name, _ in zip(names, range(MAX_FILES + 2), strict=False))
        except OSError as error:
            raise self._unreadable(packet_id, path, error) from None
        if len(first) > MAX_FILES + 1:
            raise PacketError(f"{self.path(packet_id)}: {_TOO_MANY}")
        for name in first:
            yield from self._walk(packet_id, posixpath.join(path, name), survey)
