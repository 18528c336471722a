import os
import stat
import subprocess
from pathlib import Path

import pytest

from gatebot.client.covering import command_call
from gatebot.client.results import NotApproved
from gatebot.workspace import privacy


@pytest.fixture
def secret(tmp_path):
    path = tmp_path / "prod.env"
    path.write_text("COLOUR=blue")
    path.chmod(0o600)
    return path


def modes(folder, name):
    return [stat.S_IMODE(path.stat().st_mode) for path in folder.rglob(name)]


def staged_by_git(workspace):
    subprocess.run(["git", "init", "-q"], cwd=workspace, check=True)
    listed = subprocess.check_output(["git", "add", "--dry-run", "packets"], cwd=workspace, text=True)
    return {Path(line.split("'")[1]).parts[1] for line in listed.splitlines()}


async def test_no_copy_of_a_private_file_has_new_readers_or_goes_into_git(world, gatebot, secret, tmp_path):
    closed = tmp_path / "closed"
    closed.mkdir(mode=0o700)
    for folder, name in ((closed, "behind.txt"), (tmp_path, "open.txt")):
        (folder / name).write_text(name)
        (folder / name).chmod(0o644)
    await gatebot("submit", "open", "--title", "Open", "--file", tmp_path / "open.txt")
    await gatebot("submit", "env", "--title", "Env")
    await gatebot("submit", "env", "--file", secret, "--file", closed / "behind.txt", "--revise")
    await gatebot("notify", "News", "--file", secret)
    with pytest.raises(NotApproved):
        await world.command(
            "claim_call", command_call(["deploy"], [str(secret)], str(world.workspace), False)
        )
    await world.settle()
    for name in ("open", "env"):
        await world.tap(name, "Approve")
        assert (await gatebot("claim", name)).code == 0
    assert modes(world.workspace, "prod.env") == [0o600] * 4
    assert modes(world.workspace, "behind.txt") == [0o600] * 2
    assert modes(world.workspace, "open.txt") == [0o644] * 2
    assert modes(world.workspace, "call-*/manifest.json") == [0o600]
    assert staged_by_git(world.workspace) == {"open"}


@pytest.mark.parametrize(("is_another_user", "others"), [(False, 0), (True, 0o040)])
async def test_only_a_bot_that_is_another_user_widens_a_mode(
    world, gatebot, monkeypatch, is_another_user, others
):
    monkeypatch.setattr(privacy, "bot_is_another_user", lambda folder: is_another_user)
    folder = world.write("ad", files={"ad.txt": "Buy"})
    for path in folder.iterdir():
        os.chmod(path, 0o600)
    await gatebot("submit", "ad", "--summary", "Why")
    await gatebot("withdraw", "ad")
    assert modes(folder, "*") == [0o600 | others] * 2
