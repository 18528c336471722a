import asyncio
import os
import sys
from typing import NamedTuple

import pytest

from gatebot.cli import main
from gatebot.core.packet import Person as Owner
from gatebot.demo.botapi import BotApiServer
from gatebot.store.database import open_store
from gatebot.store.home import Home
from tests.support.telegram import StagedTelegram
from tests.support.world import OWNER, TOKEN


class Result(NamedTuple):
    code: int
    out: str
    error: str


@pytest.fixture
def shell(tmp_path, monkeypatch):
    """An owner's shell with no settings but HOME. Call it to set more."""
    for name in list(os.environ):
        if name.upper().startswith(("GATEBOT_", "HERMES_", "XDG_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path / "user"))
    monkeypatch.chdir(tmp_path)

    def export(**settings):
        for name, value in settings.items():
            monkeypatch.setenv(f"GATEBOT_{name.upper()}", str(value))

    export(home=tmp_path / "home", api_url="http://127.0.0.1:1")
    return export


@pytest.fixture
def cli(shell, monkeypatch, capsys):
    """Runs a command in a thread, so that the local server can answer it."""

    def run(arguments):
        monkeypatch.setattr(sys, "argv", ["gatebot", *map(str, arguments)])
        with pytest.raises(SystemExit) as exit:
            main()
        out, error = capsys.readouterr()
        code = exit.value.code
        return Result(1, out, code) if isinstance(code, str) else Result(code, out, error)

    return lambda *arguments: asyncio.to_thread(run, arguments)


@pytest.fixture
def workspace(tmp_path):
    (tmp_path / "work" / "packets").mkdir(parents=True)
    return tmp_path / "work"


@pytest.fixture
async def home(tmp_path, workspace):
    """As a first run and pairing leave it."""
    home = Home(tmp_path / "home")
    home.create()
    home.save_token(TOKEN)
    home.signing_key(may_create=True)
    async with open_store(home.database) as store, store.transaction() as record:
        await record.remember(workspace=str(workspace), owner=Owner(OWNER.id, OWNER.name))
    return home


@pytest.fixture
def tg():
    tg = StagedTelegram(TOKEN)
    tg.open_chat(OWNER)
    return tg


@pytest.fixture
async def server(tg, shell):
    server = BotApiServer(tg)
    await server.start()
    shell(api_url=server.url)
    yield server
    await server.stop()
