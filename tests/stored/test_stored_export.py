"""The export of what released versions stored."""

import csv
import io
import json
import shutil
from datetime import UTC
from pathlib import Path

import pytest

from gatebot.service.export import build_export
from gatebot.store.database import open_store


@pytest.mark.parametrize("version", ["v1", "v1-more", "v2"])
async def test_stored_approvals_gain_their_approvers_id(version, tmp_path):
    stored = Path(__file__).with_name(version)
    database = Path(shutil.copy(stored / "home/gatebot.db", tmp_path))
    async with open_store(database):
        pass
    entries = [one for file in stored.glob("*/decisions.json") for one in json.loads(file.read_bytes())]
    people = {entry["id"]: entry.get("by") for entry in entries}
    rows = list(csv.DictReader(io.StringIO(build_export(database, None, UTC).data.decode("utf-8-sig"))))
    assert rows
    for row in rows:
        person = people[row["approval_id"]]
        assert row["who_id"] == str(person["id"])
        assert row["who"].startswith(person["name"])
