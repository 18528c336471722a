"""A stepped bot runs hundreds of small statements a test, and handing each to a thread costs more than it.

They go to the same SQLite connection, and other tasks still get a turn at each. Commits keep to the thread.
"""

import asyncio
from functools import partial

import aiosqlite


def allow_inline_statements(monkeypatch):
    monkeypatch.setattr(aiosqlite, "connect", partial(aiosqlite.connect, check_same_thread=False))


def run_statements_inline(store):
    connection = store._connection

    async def execute_fetchall(sql, parameters=()):
        rows = connection._conn.execute(sql, parameters).fetchall()
        await asyncio.sleep(0)
        return rows

    connection.execute_fetchall = execute_fetchall
