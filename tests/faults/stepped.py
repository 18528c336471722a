"""A world in which the bot is stepped until something shows."""

from contextlib import asynccontextmanager

from gatebot.demo.botapi import BotApiServer
from tests.support.faults import Faults
from tests.support.world import World

_LONGEST_WAIT = 140


class Stepped(World):
    def __init__(self, root, seed=0):
        super().__init__(root)
        self.faults = Faults(seed)
        self.server = BotApiServer(self.tg, [self.faults.middleware])

    async def until(self, condition):
        for _ in range(_LONGEST_WAIT):
            if await self.take_turn() and (value := condition()):
                return value
            self.now += 1
        raise TimeoutError

    async def take_turn(self):
        """Whether people get to look at the chat after it."""
        await (self.settle() if self.bot else self.start())
        return True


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
