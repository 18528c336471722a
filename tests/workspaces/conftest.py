import pytest

from tests.workspaces.common import add


@pytest.fixture
async def shop(world):
    """The first workspace, renamed."""
    return await add(world, world.workspace, "shop")


@pytest.fixture
async def trader(world, shop):
    return await add(world, world.workspace.with_name("trader"))
