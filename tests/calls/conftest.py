import pytest


@pytest.fixture
async def bot(running):
    running.env["GATEBOT_UNDO_WINDOW"] = "0"
    await running.start_here()
    return running
