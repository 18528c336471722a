import shutil
import sqlite3
from contextlib import closing

import pytest

from gatebot.core.errors import GateError
from gatebot.store import database
from gatebot.store.migrations import MIGRATIONS
from tests.stored.released import STORED


def dump(path):
    with closing(sqlite3.connect(path)) as connection:
        return [connection.execute("PRAGMA user_version").fetchone(), *connection.iterdump()]


@pytest.mark.parametrize(("version", "stored"), [(1, STORED), (2, STORED.with_name("v2"))])
async def test_a_failure_after_any_statement_leaves_the_old_record(tmp_path, monkeypatch, version, stored):
    path = tmp_path / "gatebot.db"
    shutil.copy(stored / "home/gatebot.db", path)
    before, statements = dump(path), MIGRATIONS[version].split(";")
    for count in range(len(statements) + 1):
        script = ";".join([*statements[:count], "SELECT * FROM nowhere"])
        monkeypatch.setattr(database, "MIGRATIONS", (*MIGRATIONS[:version], script))
        with pytest.raises(GateError, match="nowhere"):
            async with database.open_store(path):
                pass
        assert dump(path) == before
    monkeypatch.undo()
    async with database.open_store(path):
        assert database.read_version(path) == database.VERSION
