"""One file that holds all of HOME's lasting content."""

import gzip
import re
import shutil
import sqlite3
import tarfile
import tempfile
import zlib
from contextlib import closing, suppress
from pathlib import Path
from typing import BinaryIO

from gatebot.core.errors import GateError
from gatebot.ops.workspaces import served_workspaces
from gatebot.store.database import integrity_problem, read_only
from gatebot.store.home import Home, private_file

_MEMBER = re.compile(r"gatebot\.db|signing\.key|\.env|actions\.toml|snapshots/[0-9a-f]{64}")


def back_up(home: Home, target: Path) -> None:
    for workspace in served_workspaces(home):
        if target.resolve().is_relative_to(workspace.path):
            raise GateError(
                f"{target} is inside the workspace {workspace.name}, where the agent could read the token "
                "and the key from it. Give a path outside."
            )
    if target.exists():
        raise GateError(f"{target} exists. Give a new name, such as one with today's date.")
    if not target.parent.is_dir():
        raise GateError(f"There is no folder {target.parent}.")
    with private_file(target) as file:
        write_backup(home, file)


def write_backup(home: Home, file: BinaryIO) -> None:
    """Safe while the bot runs: SQLite copies one consistent moment, and snapshots never change."""
    if not home.database.exists():
        raise GateError(f"There is no record in {home.root} to back up.")
    home.signing_key(may_create=False)
    with tempfile.TemporaryDirectory(dir=home.root) as scratch:
        copy = Path(scratch, home.database.name)
        _copy_database(home.database, copy)
        with tarfile.open(fileobj=file, mode="w:gz", compresslevel=1, dereference=True) as archive:
            archive.add(copy, copy.name)
            archive.add(home.key, home.key.name)
            for path in (home.env, home.actions, *home.snapshots.glob("[0-9a-f]*")):
                with suppress(FileNotFoundError):
                    archive.add(path, str(path.relative_to(home.root)))


def _copy_database(database: Path, copy: Path) -> None:
    try:
        with read_only(database) as source, closing(sqlite3.connect(copy)) as destination:
            source.backup(destination)
            destination.execute("PRAGMA journal_mode = DELETE")
    except sqlite3.DatabaseError as error:
        raise GateError(f"Cannot copy {database}: {error}.") from None
    if problem := integrity_problem(copy):
        raise GateError(f"{database} is damaged ({problem}), so no backup was made. Keep your earlier ones.")


def restore(home: Home, source: BinaryIO) -> list[Path]:
    """Returns the files that HOME already had, which are kept in place of the backup's."""
    home.create()
    with home.locked(), tempfile.TemporaryDirectory(dir=home.root) as scratch:
        if record := sorted(path.name for path in home.root.glob(f"{home.database.name}*")):
            raise GateError(
                f"{home.root} already holds a record, and restore overwrites none. "
                f"Move {', '.join(record)} to another folder, or set GATEBOT_HOME to a new one."
            )
        unpacked = Home(Path(scratch))
        _unpack(source, unpacked)
        if home.key.exists() and home.key.read_bytes() != unpacked.key.read_bytes():
            raise GateError(f"{home.key} is another record's key. Move it aside first.")
        kept = [path for path in (home.env, home.actions) if path.exists()]
        home.snapshots.mkdir(mode=0o700, exist_ok=True)
        home.restored.touch()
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
    return kept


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
