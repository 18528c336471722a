"""A world in which the bot is stepped until something shows."""

from contextlib import asynccontextmanager

from gatebot.demo.botapi import BotApiServer
from tests.faults.share import IS_FULL
from tests.faults.witness import tree
from tests.support.faults import Faults
from tests.support.world import World


class Stepped(World):
    # Each step gives more points at which to crash, or to fail a call.
    steps_everything = IS_FULL

    def __init__(self, root, seed=0):
        super().__init__(root)
        self.is_supervised = True
        self.faults = Faults(seed)
        self.server = BotApiServer(self.tg, [self.faults.middleware])

    async def until(self, condition, seconds=140):
        for _ in range(seconds):
            if await self.take_turn() and (value := condition()):
                return value
            self.now += 1
        raise TimeoutError

    async def take_turn(self, **options):
        """Whether people get to look at the chat after it."""
        await (self.settle(**options) if self.bot else self.start())
        return True

    async def let_bot_run(self):
        """A supervisor starts the bot again if it has crashed."""
        before = tree(self.workspace / "packets")
        if self.bot or self.is_supervised:
            await self.take_turn(patience=0, seconds=0)
        assert tree(self.workspace / "packets") == before, "the bot changed something under packets/"


@asynccontextmanager
async def serving(world):
    await world.server.start()
    try:
        yield world
    finally:
        await world.stop()
        await world.server.stop()


def said(scene, words):
    return [message for message in scene.messages if words in message.text]
