import io
import os
import subprocess
import sys
import tarfile

import pytest

from gatebot.store.database import read_meta
from gatebot.store.home import Home


@pytest.fixture
async def backup(cli, home, tmp_path):
    home.snapshots.mkdir()
    (home.snapshots / ("ab" * 32)).write_bytes(os.urandom(50_000))
    home.actions.write_text("[caps]\nUSD = { monthly = 5 }\n")
    assert (await cli("backup", "backup.tar.gz")).code == 0
    return tmp_path / "backup.tar.gz"


@pytest.fixture
def new_home(backup, shell, tmp_path):
    shell(home=tmp_path / "new")
    return Home(tmp_path / "new")


def lasting(home):
    files = (home.key, home.env, home.actions, *home.snapshots.iterdir())
    return read_meta(home.database), [(path.name, path.read_bytes()) for path in files]


async def test_restore_brings_back_everything_and_all_of_it_is_private(cli, home, backup, new_home):
    assert (await cli("restore", backup)).code == 0
    assert lasting(new_home) == lasting(home)
    assert not any(
        path.stat().st_mode & 0o077 for path in (backup, new_home.root, new_home.env, new_home.key)
    )


async def test_a_backup_can_be_piped_into_restore(home, backup, tmp_path):
    script = '"$0" -m gatebot backup - | GATEBOT_HOME=new "$0" -m gatebot restore -'
    subprocess.run(["sh", "-c", script, sys.executable], check=True)
    assert lasting(Home(tmp_path / "new")) == lasting(home)


async def test_backup_overwrites_no_file(cli, backup):
    before = backup.read_bytes()
    assert "exists" in (await cli("backup", backup)).error
    assert backup.read_bytes() == before


async def test_backup_refuses_to_put_the_secrets_in_the_workspace(cli, home, workspace, tmp_path):
    (tmp_path / "link").symlink_to(workspace)
    assert "inside the workspace" in (await cli("backup", "link/backup.tar.gz")).error
    assert [path.name for path in workspace.iterdir()] == ["packets"]


async def test_a_damaged_record_gives_no_backup_that_would_fail_to_restore(cli, home, tmp_path):
    with home.database.open("r+b") as file:
        file.seek(5 * 4096)
        file.write(b"\xff" * 4096)
    assert "damaged" in (await cli("backup", "backup.tar.gz")).error
    assert not (tmp_path / "backup.tar.gz").exists()


async def test_backup_with_no_record_says_so(cli):
    assert "no record" in (await cli("backup", "backup.tar.gz")).error


async def test_restore_overwrites_no_record(cli, home, backup):
    before = home.database.read_bytes()
    assert "overwrites none" in (await cli("restore", backup)).error
    assert home.database.read_bytes() == before


async def test_restore_keeps_newer_settings_and_says_so(cli, backup, new_home):
    new_home.create()
    new_home.save_token("4242:renewed")
    assert f"Kept {new_home.env}" in (await cli("restore", backup)).out
    assert "renewed" in new_home.env.read_text()


async def test_restore_keeps_another_records_key(cli, backup, new_home):
    new_home.create()
    new_home.signing_key(may_create=True)
    assert "another record's key" in (await cli("restore", backup)).error
    assert not new_home.database.exists()


def with_one_bit_flipped(data):
    middle = len(data) // 2
    return data[:middle] + bytes([data[middle] ^ 1]) + data[middle + 1 :]


def some_other_archive(_):
    file = io.BytesIO()
    with tarfile.open(fileobj=file, mode="w:gz") as archive:
        archive.addfile(tarfile.TarInfo("../notes.txt"))
    return file.getvalue()


@pytest.mark.parametrize(
    "spoil",
    [
        lambda data: data[:-4],
        lambda data: b"",
        lambda data: b"text",
        with_one_bit_flipped,
        some_other_archive,
    ],
)
async def test_a_spoilt_backup_is_refused_and_leaves_nothing(cli, backup, new_home, spoil):
    backup.write_bytes(spoil(backup.read_bytes()))
    assert "not a whole gatebot backup" in (await cli("restore", backup)).error
    assert {path.name for path in new_home.root.iterdir()} <= {"run.lock"}
