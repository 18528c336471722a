"""The record: one SQLite connection, reached only through `transaction()`."""

import asyncio
import sqlite3
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, closing
from dataclasses import replace
from pathlib import Path
from typing import Any

import aiosqlite
from aiosqlite import Connection
from pydantic import TypeAdapter

from gatebot.core.errors import GateError
from gatebot.core.names import default_name
from gatebot.core.packet import FIRST_WORKSPACE, Packet, PacketKey
from gatebot.store.cards import CardTable
from gatebot.store.conversation import DialogTable, LinkTable, UpdateTable
from gatebot.store.decision_tables import ApprovalTable, EntryTable
from gatebot.store.instructions import InstructionTable, StandingTable
from gatebot.store.leftovers import Leftovers
from gatebot.store.migrations import MIGRATIONS
from gatebot.store.outbox import OutboxTable
from gatebot.store.packet_tables import AmendmentTable, PacketTable, RevisionTable, WatchTable
from gatebot.store.people import PersonTable
from gatebot.store.records import Meta, Registration
from gatebot.store.uploads import UploadTable
from gatebot.store.workspace_tables import DaysUp, ProgressTable, RegistrationTable

VERSION = len(MIGRATIONS)
_META = TypeAdapter(Meta)


class Transaction:
    def __init__(self, connection: Connection, meta: Meta) -> None:
        self._connection = connection
        self.meta = meta
        self.after_commit: list[Callable[[], object]] = []
        # The packets written, and the workspaces that have anything new to publish.
        self.changed: dict[PacketKey, Packet] = {}
        self.changed_workspaces: set[str] = set()
        # The workspaces that have a new entry.
        self.appended_to: set[str] = set()
        self.registrations = RegistrationTable(connection)
        self.progress = ProgressTable(connection)
        self.packets = PacketTable(connection)
        self.revisions = RevisionTable(connection)
        self.amendments = AmendmentTable(connection)
        self.instructions = InstructionTable(connection)
        self.standing = StandingTable(connection)
        self.entries = EntryTable(connection)
        self.approvals = ApprovalTable(connection)
        self.watches = WatchTable(connection)
        self.days_up = DaysUp(connection)
        self.cards = CardTable(connection)
        self.links = LinkTable(connection)
        self.dialogs = DialogTable(connection)
        self.outbox = OutboxTable(connection)
        self.people = PersonTable(connection)
        self.uploads = UploadTable(connection)
        self.updates = UpdateTable(connection)
        self.leftovers = Leftovers(connection)

    async def remember(self, **changes: Any) -> None:
        if (meta := replace(self.meta, **changes)) != self.meta:
            self.meta = meta
            await self._connection.execute_fetchall(
                "UPDATE meta SET data = ?", (_META.dump_json(meta).decode(),)
            )

    async def note_told(self, subject: str, moment: float) -> None:
        await self.remember(told_at=self.meta.told_at | {subject: moment})


class Store:
    def __init__(self, connection: Connection, meta: Meta) -> None:
        self._connection = connection
        self._lock = asyncio.Lock()
        self._needs_rollback = False
        self.meta = meta
        self.on_commit: list[Callable[[Transaction], None]] = []

    @asynccontextmanager
    async def transaction(self) -> AsyncIterator[Transaction]:
        """Rolls back unless the block ends well. Make no network call inside it.

        Tasks that shared the connection without the lock would commit one another's rows.
        """
        async with self._lock:
            if self._needs_rollback:
                await self._roll_back()
            transaction = Transaction(self._connection, self.meta)
            try:
                yield transaction
                if not self._connection.in_transaction:
                    return
                await self._connection.commit()
            except BaseException:
                await self._roll_back()
                raise
            self.meta = transaction.meta
            for callback in transaction.after_commit:
                callback()
            for listener in self.on_commit:
                listener(transaction)

    async def _roll_back(self) -> None:
        """If this is cancelled, the thread may still be at work, so the next transaction does it again."""
        self._needs_rollback = True
        await self._connection.rollback()
        # A commit that was under way when its task was cancelled goes through all the same.
        self.meta = await _meta(self._connection)
        self._needs_rollback = False


@asynccontextmanager
async def open_store(path: Path) -> AsyncIterator[Store]:
    path.touch(0o600)
    async with aiosqlite.connect(path) as connection:
        try:
            await _prepare(connection, path)
            meta = await _meta(connection)
        except sqlite3.DatabaseError as error:
            raise _cannot_open(path, error) from None
        yield Store(connection, meta)


async def _meta(connection: Connection) -> Meta:
    ((data,),) = await connection.execute_fetchall("SELECT data FROM meta")
    return _META.validate_json(data)


async def _prepare(connection: Connection, path: Path) -> None:
    await connection.executescript(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;"
        # The system caches the file too.
        " PRAGMA cache_size = -400"
    )
    await connection.create_function("casefold", 1, str.casefold, deterministic=True)
    ((version,),) = await connection.execute_fetchall("PRAGMA user_version")
    if version > VERSION:
        raise GateError(f"{path} was written by a newer gatebot (format {version}). Upgrade gatebot.")
    for number, script in enumerate(MIGRATIONS[version:], version + 1):
        await connection.executescript(f"BEGIN; {script}; PRAGMA user_version = {number}; COMMIT")


def read_only(path: Path) -> closing[sqlite3.Connection]:
    """For looking at the record from outside the bot, which may be running."""
    return closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True))


def read_meta(path: Path) -> Meta:
    if not read_version(path):
        return Meta()
    try:
        with read_only(path) as connection:
            return _META.validate_json(connection.execute("SELECT data FROM meta").fetchone()[0])
    except sqlite3.DatabaseError as error:
        raise _cannot_open(path, error) from None


def read_version(path: Path) -> int:
    """The format's version, or 0 if there is no record yet."""
    if not path.exists():
        return 0
    try:
        with read_only(path) as connection:
            return int(connection.execute("PRAGMA user_version").fetchone()[0])
    except sqlite3.DatabaseError as error:
        raise _cannot_open(path, error) from None


def read_workspaces(path: Path) -> list[Registration]:
    """Those that the bot serves, the first one first."""
    return [registration for registration in read_registrations(path) if not registration.is_removed]


def read_registrations(path: Path) -> list[Registration]:
    """Those that were removed are among them."""
    if read_version(path) < 2:
        first = read_meta(path).workspace
        if first:
            return [Registration(FIRST_WORKSPACE, default_name(first), first)]
        return []
    with read_only(path) as connection:
        rows = connection.execute("SELECT data FROM workspaces ORDER BY id != '', rowid").fetchall()
    return [RegistrationTable.adapter.validate_json(data) for (data,) in rows]


def _cannot_open(path: Path, error: sqlite3.DatabaseError) -> GateError:
    return GateError(f"Cannot open {path}: {error}. If it is damaged, see `gatebot restore --help`.")


def integrity_problem(path: Path) -> str | None:
    try:
        with read_only(path) as connection:
            (verdict,) = connection.execute("PRAGMA integrity_check(1)").fetchone()
    except sqlite3.DatabaseError as error:
        return str(error)
    return None if verdict == "ok" else str(verdict)


def write_registrations(path: Path, registrations: list[Registration]) -> None:
    """For a record that no bot has open."""
    statement = "INSERT INTO workspaces VALUES (?, ?) ON CONFLICT (id) DO UPDATE SET data = excluded.data"
    rows = [(one.id, RegistrationTable.adapter.dump_json(one).decode()) for one in registrations]
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.executemany(statement, rows)
