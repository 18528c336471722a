import shutil
import sqlite3
from contextlib import closing

import pytest

from gatebot.client.results import Claim
from gatebot.core.errors import GateError
from gatebot.daemon.startup import Record
from gatebot.store import database
from gatebot.store.migrations import MIGRATIONS
from tests.faults.crashes import Crashing, intercept_effects
from tests.faults.stepped import serving
from tests.stored.released import STATES, STORED, keeps_every_entry, lay_out, recorded_states

SHARDS = 4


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


class Upgrading(Crashing):
    """Its turn is the start alone, which is where the upgrade happens."""

    async def start(self):
        await super().start(Record.MOVE, settle=False)


async def first_start(root, plan):
    world = Upgrading(root, plan)
    lay_out(world)
    async with serving(world):
        await world.take_turn()
        # A library opens /dev/null at its first use only.
        points = [point for point in world.points if not point.effect.endswith("create null")]
        assert world.crashes == plan
        if not world.bot:
            await world.start()
        await world.settle()
        assert recorded_states(world) == STATES, plan
        assert keeps_every_entry(world), plan
        assert "Posted at noon" in world.card("done-meanwhile").text, plan
        assert [isinstance(await world.claim("unclaimed"), Claim) for _ in range(2)] == [True, False], plan
    return points


@pytest.mark.parametrize("is_after", [False, True])
@pytest.mark.parametrize("shard", range(SHARDS))
async def test_a_crash_at_any_step_of_the_first_start_loses_nothing(tmp_path, monkeypatch, shard, is_after):
    intercept_effects(monkeypatch)
    points = await first_start(tmp_path / "whole", [])
    for step in ("commit the format", "rename to state.json", ".upgraded", "rmdir tickets"):
        assert any(point.effect.endswith(step) for point in points), step
    for number, point in enumerate(points[shard::SHARDS]):
        await first_start(tmp_path / str(number), [(point, is_after)])
