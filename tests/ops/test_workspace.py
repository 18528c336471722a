"""`gatebot workspace`, and the other commands with several workspaces."""

import asyncio
import sqlite3
from contextlib import closing

import pytest

from gatebot.daemon.startup import Record, open_home
from gatebot.folder import Folder
from gatebot.runtime.clock import Clock
from gatebot.settings import load_settings
from gatebot.store.database import read_version
from gatebot.store.home import Home
from gatebot.store.migrations import MIGRATIONS
from tests.support.process import GATEBOT


@pytest.fixture
async def trader(cli, home, tmp_path):
    (tmp_path / "trader").mkdir()
    assert (await cli("workspace", "add", "trader")).code == 0
    return tmp_path / "trader"


async def names(cli):
    return [line.split()[0] for line in (await cli("workspace", "list")).out.splitlines()]


async def start_once():
    async with open_home(load_settings(), Clock(), Record.KEEP):
        pass


async def test_add_list_and_remove(cli, trader):
    assert (trader / "packets").is_dir()
    assert await names(cli) == ["work", "trader"]
    assert (await cli("workspace", "remove", "TRADER")).code == 0
    assert await names(cli) == ["work"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["add", "free", "--name", "TRADER"], "is taken"),
        (["add", "free", "--name", "Work"], "is taken"),
        (["add", "work", "--name", "trader"], "is taken"),
        (["add", "free", "--name", "a/b"], "cannot be a name"),
        (["add", "free", "--name", ""], "cannot be a name"),
        (["add", "link"], "already the workspace trader"),
        (["add", "work"], "already the workspace work"),
        (["add", "trader/packets"], "overlaps the workspace trader"),
        (["add", "."], "overlaps GATEBOT_HOME"),
        (["add", "home/signals"], "overlaps GATEBOT_HOME"),
        (["add", "typo"], "no folder"),
        (["remove", "work"], "cannot be removed"),
        (["remove", "typo"], "no workspace"),
    ],
)
async def test_a_refusal_names_its_cause_and_changes_nothing(cli, trader, tmp_path, arguments, cause):
    (tmp_path / "free").mkdir()
    (tmp_path / "link").symlink_to(trader)
    assert cause in (await cli("workspace", *arguments)).error
    assert await names(cli) == ["work", "trader"]
    assert not any((tmp_path / "free").iterdir())


async def test_a_folder_around_a_workspace_or_with_another_bot_is_refused(cli, home, tmp_path):
    (tmp_path / "outer/inner").mkdir(parents=True)
    with Folder(tmp_path / "outer/inner").locked("", wait=False):
        assert "gatebot is running" in (await cli("workspace", "add", "outer/inner")).error
    await cli("workspace", "add", "outer/inner")
    assert "overlaps the workspace inner" in (await cli("workspace", "add", "outer")).error


async def test_the_first_is_renamed_unless_it_would_lose_its_caps(cli, home):
    home.actions.write_text("[workspaces.work.caps]\nUSD = { monthly = 5 }")
    assert "would lose its caps" in (await cli("workspace", "add", "work", "--name", "shop")).error
    home.actions.write_text("[workspaces.shop.caps]\nUSD = { monthly = 5 }")
    assert (await cli("workspace", "add", "work", "--name", "shop")).code == 0
    await start_once()
    assert await names(cli) == ["shop"]


@pytest.mark.parametrize(
    ("run_in", "expected"), [("work", ["work", "A", "B"]), ("b", ["B", "A"]), (".", ["A", "B"])]
)
async def test_add_works_before_the_first_run(cli, workspace, tmp_path, monkeypatch, run_in, expected):
    for name in "ab":
        (tmp_path / name).mkdir()
        assert (await cli("workspace", "add", name, "--name", name.upper())).code == 0
    monkeypatch.chdir(run_in)
    await start_once()
    assert await names(cli) == expected


async def test_a_version_1_record_is_upgraded_only_once_its_bot_has_stopped(cli, workspace, tmp_path):
    home = Home(tmp_path / "home")
    home.create()
    with closing(sqlite3.connect(home.database)) as record, record:
        record.executescript(f"{MIGRATIONS[0]}; PRAGMA user_version = 1")
        record.execute(
            "UPDATE meta SET data = json_object('workspace',?,'position',0,'published',0,'woke_for',0)",
            [str(workspace)],
        )
    (tmp_path / "trader").mkdir()
    with home.locked():
        assert "Restart the bot" in (await cli("workspace", "add", "trader")).error
    assert "is taken" in (await cli("workspace", "add", "trader", "--name", "work")).error
    assert read_version(home.database) == 1

    assert (await cli("workspace", "add", "trader")).code == 0
    assert await names(cli) == ["work", "trader"]
    await start_once()
    assert await names(cli) == ["work", "trader"]


@pytest.mark.parametrize("command", ["run", "doctor"])
async def test_a_folder_that_is_not_served_is_pointed_out_first(
    cli, server, home, trader, tmp_path, monkeypatch, command
):
    async def first_line(folder):
        monkeypatch.chdir(folder)
        with home.locked():
            process = await asyncio.create_subprocess_exec(
                *GATEBOT, command, stdout=asyncio.subprocess.PIPE, stderr=asyncio.subprocess.STDOUT
            )
            output, _ = await process.communicate()
        return output.decode().splitlines()[0]

    (tmp_path / "my blog/packets").mkdir(parents=True)
    assert (await first_line(tmp_path / "my blog")).endswith(f"gatebot workspace add '{tmp_path}/my blog'")
    assert "workspace add" not in await first_line(trader)


async def test_doctor_checks_every_workspace(cli, server, home, trader, tmp_path):
    (tmp_path / "user/.hermes").mkdir(parents=True)
    (trader / "packets").rmdir()
    (trader / "buy.sh").touch()
    home.actions.write_text(
        f'[actions.buy]\ncommand = ["/bin/sh", "{trader}/buy.sh"]\nworkspaces = ["Trader", "trade"]\n'
        "[workspaces.shpo.caps]\nUSD = { monthly = 5 }"
    )
    report = (await cli("doctor")).out
    for text in (
        "trader: There is no readable folder",
        "trader: No agent has checked in",
        f"hermes install --workspace {trader}",
        "buy.sh, which the agent could change",
        '"trade", which is no workspace',
        '"shpo", which is no workspace',
        f"work: {tmp_path}/work is ready",
    ):
        assert text in report
    assert '"Trader"' not in report


async def test_backup_refuses_every_workspace_and_restore_brings_them_back(cli, trader, shell, tmp_path):
    assert "inside the workspace trader" in (await cli("backup", "trader/backup")).error
    await cli("backup", "backup")
    shell(home=tmp_path / "new")
    assert f"{trader} as trader" in (await cli("restore", "backup")).out
    assert await names(cli) == ["work", "trader"]


@pytest.mark.parametrize("missing", ["work", "trader"])
async def test_a_missing_workspace_does_not_block_the_service(cli, trader, workspace, tmp_path, missing):
    (tmp_path / missing).rename(tmp_path / "away")
    assert f"GATEBOT_WORKSPACE={workspace}" in (await cli("service", "install", "--dry-run")).out
