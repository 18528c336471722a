"""Queries about the workspaces, and about the bot itself."""

from dataclasses import replace
from datetime import date
from typing import Any

from aiosqlite import Connection
from pydantic import TypeAdapter

from gatebot.store.records import Progress, Registration
from gatebot.store.table import ReadOnlyTable, Table


class RegistrationTable(Table[Registration]):
    name, key, adapter = "workspaces", ("id",), TypeAdapter(Registration)

    async def all(self) -> list[Registration]:
        """The first workspace, and then the others as they were added. Those removed are among them."""
        return await self._where("1 ORDER BY id != '', rowid")


class ProgressTable(ReadOnlyTable[Progress]):
    """Each entry and each card asks for a workspace's row, so a transaction reads it only once."""

    name, key, adapter = "progress", ("workspace",), TypeAdapter(Progress)
    columns = ("published",)

    def __init__(self, connection: Connection) -> None:
        super().__init__(connection)
        self._rows: dict[str, Progress] = {}

    async def of(self, workspace: str) -> Progress:
        if workspace not in self._rows:
            self._rows[workspace] = await self.get(workspace) or Progress(workspace)
        return self._rows[workspace]

    async def note(self, workspace: str, **changes: Any) -> Progress:
        before = await self.of(workspace)
        if (after := replace(before, **changes)) != before:
            self._rows[workspace] = await self._put(after)
        return after

    async def has_entries(self) -> bool:
        return any(progress.position for progress in await self._where("1"))


class DaysUp:
    """The owner's calendar days on which the bot reached Telegram."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    async def add(self, day: date) -> None:
        await self._connection.execute_fetchall(
            "INSERT OR IGNORE INTO days_up VALUES (?)", (day.isoformat(),)
        )

    async def since(self, day: date) -> set[date]:
        rows = await self._connection.execute_fetchall(
            "SELECT day FROM days_up WHERE day >= ?", (day.isoformat(),)
        )
        return {date.fromisoformat(row[0]) for row in rows}


def is_published(table: str) -> str:
    """A condition on a table's rows: nothing is shown as recorded before decisions.json has it."""
    return f"after <= coalesce((SELECT published FROM progress WHERE workspace = {table}.workspace), 0)"
