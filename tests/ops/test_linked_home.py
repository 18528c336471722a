"""With $HOME a symlink, the bot's own folder still stays out of every workspace."""

import pytest

from tests.support.world import TOKEN


@pytest.fixture
def user(shell, tmp_path, monkeypatch):
    (tmp_path / "disk/me").mkdir(parents=True)
    (tmp_path / "user").symlink_to(tmp_path / "disk/me")
    monkeypatch.delenv("GATEBOT_HOME")
    return tmp_path / "user"


async def test_a_first_run_there_is_refused(cli, shell, user, monkeypatch):
    shell(token=TOKEN)
    monkeypatch.chdir(user)
    assert "is inside the workspace" in (await cli("run")).error
    assert list(user.iterdir()) == []


async def test_it_cannot_be_added_as_a_workspace(cli, user):
    for spelling in (user, user.resolve()):
        assert "overlaps GATEBOT_HOME" in (await cli("workspace", "add", spelling)).error


async def test_no_backup_goes_into_a_workspace_under_it(cli, user):
    (user / "agent").mkdir()
    assert not (await cli("workspace", "add", user / "agent")).code
    assert "inside the workspace" in (await cli("backup", user / "agent/backup.tar.gz")).error
