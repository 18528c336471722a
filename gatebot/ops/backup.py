"""One file that holds all of HOME's lasting content."""

import gzip
import os
import re
import shutil
import sqlite3
import stat
import tarfile
import tempfile
import time
import zlib
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import BinaryIO

from gatebot.core.errors import GateError
from gatebot.core.times import utc_label
from gatebot.folder import PRIVATE_MODE
from gatebot.ops.workspaces import clash, served_workspaces
from gatebot.store.agent_keys import AGENTS, AgentKeys
from gatebot.store.database import (
    VERSION,
    integrity_problem,
    read_only,
    read_registrations,
    read_version,
    write_registrations,
)
from gatebot.store.home import Home, private_file, writing_in

_MEMBER = re.compile(r"gatebot\.db|signing\.key|\.env|actions\.toml|agents\.json|snapshots/[0-9a-f]{64}")


@dataclass(frozen=True)
class Restored:
    # Files that HOME already had, which stay in place of the backup's.
    kept: list[Path]
    old_record: Path | None


def back_up(home: Home, target: Path) -> None:
    _check_outside_workspaces(home, target)
    with writing_in(target.parent, 'Give another folder, or give "-" and redirect the output.'):
        if target.exists():
            raise GateError(f"{target} exists. Give a new name, such as one with today's date.")
        if not target.parent.is_dir():
            raise GateError(f"There is no folder {target.parent}.")
        with private_file(target) as file:
            write_backup(home, file)


def back_up_to_stream(home: Home, stream: BinaryIO) -> None:
    """A file that the shell opened is kept as private as one that is named."""
    if stat.S_ISREG(os.fstat(stream.fileno()).st_mode):
        # Under sudo, the way to the file may be closed to this user.
        with suppress(OSError):
            _check_outside_workspaces(home, Path(f"/dev/fd/{stream.fileno()}").readlink())
        # And the file is then another user's, whose umask decides.
        with suppress(PermissionError):
            os.fchmod(stream.fileno(), PRIVATE_MODE)
    write_backup(home, stream)


def _check_outside_workspaces(home: Home, target: Path) -> None:
    for workspace in served_workspaces(home):
        if target.resolve().is_relative_to(workspace.path):
            raise GateError(
                f"{target} is inside the workspace {workspace.name}, where the agent could read the token "
                "and the key from it. Give a path outside."
            )


def write_backup(home: Home, file: BinaryIO) -> None:
    """Safe while the bot runs: SQLite copies one consistent moment, and snapshots never change."""
    if not home.database.exists():
        raise GateError(f"There is no record in {home.root} to back up.")
    home.signing_key(may_create=False)
    with _scratch_folder(home) as scratch:
        copy = Path(scratch, home.database.name)
        _copy_database(home.database, copy)
        with tarfile.open(fileobj=file, mode="w:gz", compresslevel=1, dereference=True) as archive:
            archive.add(copy, copy.name)
            archive.add(home.key, home.key.name)
            for path in (home.env, home.actions, home.root / AGENTS, *home.snapshots.glob("[0-9a-f]*")):
                with suppress(FileNotFoundError):
                    archive.add(path, str(path.relative_to(home.root)))


def _scratch_folder(home: Home) -> tempfile.TemporaryDirectory[str]:
    with writing_in(home.root):
        return tempfile.TemporaryDirectory(dir=home.root)


def _copy_database(database: Path, copy: Path) -> None:
    try:
        with read_only(database) as source, closing(sqlite3.connect(copy)) as destination:
            source.backup(destination)
            destination.execute("PRAGMA journal_mode = DELETE")
    except sqlite3.DatabaseError as error:
        raise GateError(f"Cannot copy {database}: {error}.") from None
    if problem := integrity_problem(copy):
        raise GateError(f"{database} is damaged ({problem}), so no backup was made. Keep your earlier ones.")


def restore(home: Home, source: BinaryIO) -> Restored:
    """A record that HOME already has is set aside, and only once the backup has proved sound."""
    home.create()
    if home.is_in_use():
        raise GateError(
            f"The bot is running with {home.root}, so nothing was changed. Stop it, and run this again.\n"
            "  With Docker:    docker compose stop\n"
            "  With systemd:   systemctl --user stop gatebot\n"
            "  With two users: sudo systemctl --user --machine gatebot@ stop gatebot"
        )
    with writing_in(home.root), home.locked(), _scratch_folder(home) as scratch:
        unpacked = Home(Path(scratch))
        _unpack(source, unpacked)
        old_record = None
        if home.has_record():
            _keep_workspaces(home, unpacked)
            old_record = home.make_way_for_backup(utc_label(time.time()))
        kept = [path for path in (home.env, home.actions) if path.exists()]
        home.snapshots.mkdir(mode=0o700, exist_ok=True)
        home.restored.touch()
        if (unpacked.root / AGENTS).exists() and not (home.root / AGENTS).exists():
            AgentKeys(unpacked.root).disable_all()
            (unpacked.root / AGENTS).rename(home.root / AGENTS)
        # A key may have been removed since the backup, for a reason.
        AgentKeys(home.root).disable_all()
        # The database goes last, so that a restore cut short can simply be repeated.
        for path in (
            *unpacked.snapshots.iterdir(),
            unpacked.key,
            unpacked.env,
            unpacked.actions,
            unpacked.database,
        ):
            if path.exists() and (target := home.root / path.relative_to(unpacked.root)) not in kept:
                path.rename(target)
    return Restored(kept, old_record)


def _keep_workspaces(home: Home, backup: Home) -> None:
    """The list stays as it is, like the actions.toml that names them. The bot then catches up with it.

    A record that is damaged, or is another bot's, has nothing to add.
    """
    with suppress(GateError, OSError, sqlite3.DatabaseError, ValueError):
        if home.key.read_bytes() != backup.key.read_bytes():
            return
        listed = {one.id: one for one in read_registrations(home.database)}
        served = [one for one in listed.values() if not one.is_removed]
        for one in read_registrations(backup.database):
            # The backup is the newer of the two if an older one has been restored before it.
            if one.is_removed or (one.id not in listed and clash(one, served)):
                listed[one.id] = replace(one, is_removed=True)
        write_registrations(backup.database, list(listed.values()))


def _unpack(source: BinaryIO, target: Home) -> None:
    target.snapshots.mkdir()
    try:
        with gzip.open(source) as stream, tarfile.open(fileobj=stream, mode="r|") as archive:
            for member in archive:
                is_ours = member.isfile() and _MEMBER.fullmatch(member.name)
                if not (is_ours and (data := archive.extractfile(member))):
                    raise tarfile.TarError("it holds other files")
                with private_file(target.root / member.name) as file:
                    shutil.copyfileobj(data, file)
            # gzip's checksum lies past the archive's end, and is checked only on reaching it.
            stream.read()
    except (tarfile.TarError, EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise GateError(f"{source.name} is not a whole gatebot backup: {error}.") from None
    if not target.key.exists() or not target.database.exists() or integrity_problem(target.database):
        raise GateError(f"{source.name} does not hold a whole, sound record.")
    if read_version(target.database) > VERSION:
        raise GateError(f"{source.name} was written by a newer gatebot. Upgrade gatebot, and run this again.")
