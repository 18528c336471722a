import json
import sys
from dataclasses import dataclass

import pytest

from gatebot.cli import main
from gatebot.client.desk import Desk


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
    monkeypatch.setattr(Desk.__init__, "__defaults__", (stopped_world.clock,))

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["gatebot", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        out, err = capsys.readouterr()
        code = stop.value.code
        return Result(1, out, code) if isinstance(code, str) else Result(code, out, err)

    return run


@pytest.fixture
async def approved(world):
    """A world in which the packet `ad` is approved."""
    limits = {"amount": 300, "currency": "USD", "not_authorized": ["a higher budget"]}
    await world.drop("ad", files={"ad.txt": "Buy candles"}, **limits)
    await world.tap("ad", "Approve")
    return world
