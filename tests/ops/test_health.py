import os
import subprocess
import sys
import time

import pytest

from gatebot.core.errors import GateError


@pytest.mark.parametrize(("age", "complaint"), [(40, ""), (200, "stalled"), (-3600, "stalled")])
async def test_health_follows_the_age_of_the_last_poll(cli, home, age, complaint):
    home.note_poll(0)
    os.utime(home.root / "polled", (time.time() - age,) * 2)
    with home.locked():
        result = await cli("health")
    assert result.code == bool(complaint)
    assert complaint in result.error


async def test_a_bot_that_has_never_polled_is_not_healthy(cli, home):
    with home.locked():
        assert "not answered a poll" in (await cli("health")).error


async def test_a_stopped_bot_is_not_healthy_however_fresh_its_last_poll(cli, home):
    home.note_poll(time.time())
    assert "No bot is running" in (await cli("health")).error


def test_health_loads_neither_the_telegram_client_nor_the_database():
    script = "import sys, gatebot.cli.health; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert "gatebot.store.home" in loaded
    assert not loaded & {"telegram", "httpx", "aiosqlite", "jinja2"}


def test_only_one_bot_gets_a_home_and_a_look_does_not_take_it(home):
    assert not home.is_in_use()
    with home.locked():
        assert home.is_in_use()
        with pytest.raises(GateError, match="already running"), home.locked():
            pass
    assert not home.is_in_use()
