"""A stepped bot runs hundreds of small queries a test, and handing each to a thread costs more than it.

They go to the same SQLite connection, and other tasks still get a turn at each. Commits keep to the thread.
"""

import asyncio


def run_statements_inline(store):
    connection = store._connection

    async def execute_fetchall(sql, parameters=()):
        rows = connection.run_directly(sql, parameters)
        await asyncio.sleep(0)
        return rows

    connection.execute_fetchall = execute_fetchall
