import errno
import io
import os
import sqlite3
import subprocess
import sys
import tarfile
from contextlib import closing

import pytest

from gatebot.core.packet import Person
from gatebot.store.database import VERSION, open_store, read_meta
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


def old_records(home):
    return [Home(path) for path in home.root.glob("old-records/*")]


async def answer_later(home):
    async with open_store(home.database) as store, store.transaction() as record:
        await record.remember(owner=Person(7, "Later"))
    (home.snapshots / ("cd" * 32)).write_text("the owner's edit")


async def test_restore_sets_the_record_aside_whole_and_it_can_be_brought_back(cli, shell, home, backup):
    backed_up = read_meta(home.database)
    await answer_later(home)
    later = read_meta(home.database)

    result = await cli("restore", backup)

    (old,) = old_records(home)
    assert f"kept in {old.root}" in result.out
    assert read_meta(home.database) == backed_up != later
    assert home.restored.exists()
    for place in (home, old):
        assert (place.snapshots / ("cd" * 32)).read_text() == "the owner's edit"

    shell(home=old.root)
    assert (await cli("backup", "back.tar.gz")).code == 0
    shell(home=home.root)
    assert (await cli("restore", "back.tar.gz")).code == 0
    assert read_meta(home.database) == later
    assert len(old_records(home)) == 2


async def test_a_damaged_record_is_set_aside_with_its_log(cli, home, backup):
    before = lasting(home)
    for name in ("gatebot.db", "gatebot.db-wal"):
        (home.root / name).write_text("damaged")
    assert (await cli("restore", backup)).code == 0
    assert lasting(home) == before
    assert (old_records(home)[0].root / "gatebot.db-wal").read_text() == "damaged"


async def test_the_record_stays_while_the_bot_runs_or_if_the_backup_is_of_no_use(cli, home, backup, tmp_path):
    with closing(sqlite3.connect(home.database)) as record:
        record.execute(f"PRAGMA user_version = {VERSION + 1}")
    await cli("backup", "newer")
    (tmp_path / "cut").write_bytes(backup.read_bytes()[:-4])
    before = home.database.read_bytes()

    with home.locked():
        assert "docker compose stop" in (await cli("restore", backup)).error
    assert "not a whole" in (await cli("restore", "cut")).error
    assert "newer gatebot" in (await cli("restore", "newer")).error
    assert (home.database.read_bytes(), old_records(home)) == (before, [])


async def test_a_restore_under_another_workspace_path_says_how_to_start(cli, shell, backup, workspace):
    shell(workspace=workspace)
    assert "--move-record" not in (await cli("restore", backup)).out
    shell(workspace="/workspace")
    assert "docker compose run --rm gatebot run --move-record" in (await cli("restore", backup)).out


async def test_a_redirected_backup_is_as_private_as_a_named_one(shell, home, workspace, tmp_path):
    def redirect(path):
        script = 'umask 022; "$0" -m gatebot backup - > "$1"'
        return subprocess.run(["sh", "-c", script, sys.executable, path], capture_output=True, text=True)

    assert redirect(tmp_path / "outside").returncode == 0
    assert (tmp_path / "outside").stat().st_mode & 0o777 == 0o600
    assert "inside the workspace" in redirect(workspace / "inside").stderr
    assert (workspace / "inside").read_bytes() == b""


@pytest.mark.parametrize("command", [["backup"], ["export", "--output"]])
async def test_a_folder_that_cannot_be_written_is_named(cli, home, tmp_path, monkeypatch, command):
    closed = tmp_path / "closed"
    closed.mkdir(mode=0o500)
    # No mode stops root, so the refusal is made here.
    real_open = os.open

    def refusing(path, flags, *rest, dir_fd=None):
        folder = os.fstat(dir_fd) if dir_fd else os.stat(os.path.dirname(path) or ".")
        if flags & os.O_CREAT and os.path.samestat(folder, closed.stat()):
            raise PermissionError(errno.EACCES, "Permission denied", path)
        return real_open(path, flags, *rest, dir_fd=dir_fd)

    if os.geteuid() == 0:
        monkeypatch.setattr(os, "open", refusing)
    result = await cli(*command, "closed/file")
    assert result.error.startswith(f"gatebot: Cannot write in {closed}: Permission denied.")


async def test_restore_keeps_newer_settings_and_says_so(cli, backup, new_home):
    new_home.create()
    new_home.save_token("4242:renewed")
    assert f"Kept {new_home.env}" in (await cli("restore", backup)).out
    assert "renewed" in new_home.env.read_text()


async def test_restore_keeps_another_records_key(cli, home, backup, new_home):
    new_home.create()
    other = new_home.signing_key(may_create=True)
    assert (await cli("restore", backup)).code == 0
    assert lasting(new_home) == lasting(home)
    assert old_records(new_home)[0].signing_key(may_create=False) == other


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
