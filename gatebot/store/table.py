"""A table of typed rows."""

from collections.abc import AsyncIterator
from decimal import Decimal
from typing import Any, ClassVar, Generic, TypeVar

from aiosqlite import Connection
from pydantic import TypeAdapter

Row = TypeVar("Row")
_BATCH = 250


class ReadOnlyTable(Generic[Row]):
    """SQL fragments come only from subclasses; every value is bound."""

    name: ClassVar[str]
    key: ClassVar[tuple[str, ...]]
    columns: ClassVar[tuple[str, ...]] = ()
    adapter: ClassVar[TypeAdapter[Any]]

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    @property
    def _by_key(self) -> str:
        return " AND ".join(f"{column} = ?" for column in self.key)

    async def get(self, *key: object) -> Row | None:
        return await self._first(self._by_key, *key)

    async def require(self, *key: object) -> Row:
        row = await self.get(*key)
        assert row is not None, f"{self.name} has no row {key}"
        return row

    async def _put(self, row: Row) -> Row:
        names = (*self.key, *self.columns)
        values = [self._column(row, name) for name in names]
        values.append(self.adapter.dump_json(row, exclude_defaults=True).decode())
        updates = ", ".join(f"{name} = excluded.{name}" for name in (*self.columns, "data"))
        statement = (
            f"INSERT INTO {self.name} ({', '.join(names)}, data) VALUES ({'?, ' * len(names)}?)"
            f" ON CONFLICT ({', '.join(self.key)}) DO UPDATE SET {updates}"
        )
        await self._sql(statement, *values)
        return row

    async def each(self, workspace: str) -> AsyncIterator[Row]:
        """Every row of a workspace, a batch at a time, so that a long history never fills memory."""
        last = -1
        clause = f"rowid > ? AND +workspace = ? ORDER BY rowid LIMIT {_BATCH}"
        query = f"SELECT rowid, data FROM {self.name} WHERE {clause}"
        while batch := await self._sql(query, last, workspace):
            last = batch[-1][0]
            for _, data in batch:
                yield self.adapter.validate_json(data)

    def _column(self, row: Row, name: str) -> object:
        value = getattr(row, name)
        return str(value) if isinstance(value, Decimal) else value

    async def _sql(self, statement: str, *values: object) -> list[Any]:
        return list(await self._connection.execute_fetchall(statement, values))

    async def _where(self, clause: str, *values: object) -> list[Row]:
        rows = await self._sql(f"SELECT data FROM {self.name} WHERE {clause}", *values)
        return [self.adapter.validate_json(data) for (data,) in rows]

    async def _first(self, clause: str, *values: object) -> Row | None:
        rows = await self._where(f"{clause} LIMIT 1", *values)
        return rows[0] if rows else None

    async def _value(self, expression: str, clause: str, *values: object) -> Any:
        return (await self._sql(f"SELECT {expression} FROM {self.name} WHERE {clause}", *values))[0][0]


class Table(ReadOnlyTable[Row]):
    async def put(self, row: Row) -> Row:
        return await self._put(row)

    async def delete(self, *key: object) -> None:
        await self._delete(self._by_key, *key)

    async def clear(self) -> None:
        await self._delete("1")

    async def _delete(self, clause: str, *values: object) -> None:
        await self._sql(f"DELETE FROM {self.name} WHERE {clause}", *values)


def marks(count: int) -> str:
    return f"({', '.join('?' * count)})"
