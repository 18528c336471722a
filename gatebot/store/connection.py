"""The connection to the record. aiosqlite's thread does what may take long: lists, locking and commits."""

import sqlite3
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import aiosqlite


class Connection(aiosqlite.Connection):
    def __init__(self, path: Path) -> None:
        # Both threads use it, but never at once: the store runs one transaction at a time.
        self._direct = sqlite3.connect(path, check_same_thread=False)
        super().__init__(lambda: self._direct, iter_chunk_size=64)

    def run_directly(self, statement: str, values: Sequence[object]) -> list[Any]:
        """For a statement about a few rows, which takes less time than the trip to the thread would."""
        return self._direct.execute(statement, values).fetchall()
