import asyncio
import json
from dataclasses import dataclass

import pytest

from gatebot.cli import main
from gatebot.client import client


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def gatebot(stopped_world, monkeypatch, capsys):
    """The command line, run in the world's workspace and on its clock."""
    monkeypatch.chdir(stopped_world.workspace)
    monkeypatch.delenv("GATEBOT_WORKSPACE", raising=False)

    def run(arguments, timer):
        monkeypatch.setattr(client, "Timer", lambda: timer)
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        code = stop.value.code
        return Result(1, out, code) if isinstance(code, str) else Result(code, out, err)

    return lambda *arguments: asyncio.to_thread(run, arguments, stopped_world.command_timer())


@pytest.fixture
async def approved(world):
    """A world in which the packet `ad` is approved."""
    limits = {"amount": 300, "currency": "USD", "not_authorized": ["a higher budget"]}
    await world.drop("ad", files={"ad.txt": "Buy candles"}, **limits)
    await world.tap("ad", "Approve")
    await world.wait(world.settings.undo_window)
    return world
