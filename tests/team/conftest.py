import pytest

from tests.team.people import start_team


@pytest.fixture
async def team(stopped_world):
    await start_team(stopped_world)
    return stopped_world
