"""What every implementation of the operations must do. The agent's side here uses nothing else."""

import asyncio

import pytest

from gatebot.client.connect import connect
from gatebot.client.files import File
from gatebot.client.operations import new_claim_key
from gatebot.client.results import NotApproved
from gatebot.client.server_settings import Server


def over_http(world):
    """No request waits, as the test's clock moves only while the client sleeps."""
    operations = connect(world.workspace, world.command_timer(), Server(world.url, world.agent_key))
    operations.longest_poll = 0
    return operations


IMPLEMENTATIONS = {"folder": lambda world: connect(world.workspace, world.command_timer()), "http": over_http}


class Agent:
    """Each operation runs in a thread, so that the bot can reply, and the bot then comes to rest."""

    def __init__(self, world, implementation):
        self._world = world
        self._implementation = implementation

    def __getattr__(self, name):
        async def run(*arguments, **options):
            operation = getattr(self._implementation(self._world), name)
            try:
                return await asyncio.to_thread(operation, *arguments, **options)
            finally:
                if self._world.bot:
                    await self._world.settle()

        return run

    async def refusal(self, packet_id, key=None, **options):
        """The status with which a claim is refused."""
        with pytest.raises(NotApproved) as refused:
            await self.claim(packet_id, key or new_claim_key(), **options)
        return refused.value.status


@pytest.fixture(params=IMPLEMENTATIONS)
async def agent(request, world):
    made = Agent(world, IMPLEMENTATIONS[request.param])
    made.name = ""
    if request.param == "http":
        made.name = "ci"
        await world.listen()
    return made


@pytest.fixture
async def approved(world, agent):
    """A world in which the agent's packet `ad` is approved."""
    fields = {"title": "Ad", "amount": 300, "currency": "USD", "not_authorized": ["a higher budget"]}
    await agent.submit("ad", fields, [File.of_bytes("ad.txt", b"Buy candles")])
    await world.tap("ad", "Approve")
    await world.wait(world.settings.undo_window)
    return world
