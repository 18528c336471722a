"""One file that holds all of HOME's lasting content."""

import re
import shutil
import sqlite3
import tarfile
import tempfile
import zlib
from contextlib import closing, suppress
from pathlib import Path

from gatebot.core.errors import GateError
from gatebot.store.database import integrity_problem, read_only
from gatebot.store.home import Home, private_file

_MEMBER = re.compile(r"gatebot\.db|signing\.key|\.env|actions\.toml|snapshots/[0-9a-f]{64}")


def back_up(home: Home, target: Path) -> None:
    """Safe while the bot runs: SQLite copies one consistent moment, and snapshots never change."""
    if not home.database.exists():
        raise GateError(f"There is no record in {home.root} to back up.")
    if target.exists():
        raise GateError(f"{target} exists. Give a new name, such as one with today's date.")
    if not target.parent.is_dir():
        raise GateError(f"There is no folder {target.parent}.")
    with tempfile.TemporaryDirectory(dir=home.root) as scratch, private_file(target) as file:
        copy = Path(scratch, home.database.name)
        with read_only(home.database) as source, closing(sqlite3.connect(copy)) as destination:
            source.backup(destination)
            destination.execute("PRAGMA journal_mode = DELETE")
        with tarfile.open(fileobj=file, mode="w:gz", compresslevel=1, dereference=True) as archive:
            archive.add(copy, copy.name)
            archive.add(home.key, home.key.name)
            for path in (home.env, home.actions, *home.snapshots.glob("[0-9a-f]*")):
                with suppress(FileNotFoundError):
                    archive.add(path, str(path.relative_to(home.root)))


def restore(home: Home, source: Path) -> list[Path]:
    """Returns the files that HOME already had, which are kept in place of the backup's."""
    home.create()
    with home.locked(), tempfile.TemporaryDirectory(dir=home.root) as scratch:
        if any(home.root.glob(f"{home.database.name}*")):
            raise GateError(
                f"{home.root} already holds a record, and restore overwrites none. "
                "Move that folder aside, or set GATEBOT_HOME to a new one."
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


def _unpack(source: Path, target: Home) -> None:
    target.snapshots.mkdir()
    try:
        with tarfile.open(source, "r:gz") as archive:
            for member in archive:
                if not (
                    member.isfile()
                    and _MEMBER.fullmatch(member.name)
                    and (data := archive.extractfile(member))
                ):
                    raise tarfile.TarError("it holds other files")
                with private_file(target.root / member.name) as file:
                    shutil.copyfileobj(data, file)
    except (tarfile.TarError, EOFError, zlib.error, OSError) as error:
        raise GateError(f"Cannot restore from {source}: {error}. Is it a whole gatebot backup?") from None
    if not target.key.exists() or not target.database.exists() or integrity_problem(target.database):
        raise GateError(f"{source} does not hold a whole, sound record.")
