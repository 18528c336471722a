"""Whatever was done with the workspaces since a backup, restoring it frees no money and loses no entry."""

import io
import random
import re
from contextlib import suppress

import pytest

from gatebot.core.errors import GateError
from gatebot.ops.backup import restore
from gatebot.ops.workspaces import served_workspaces
from gatebot.store.home import Home
from tests.faults.share import repeats
from tests.support.backups import back_up
from tests.workspaces.common import add, remove, set_policy

NAMES = ("ads", "blog", "trader")
SHARED_CAPS = "caps.USD.monthly = 9000\n"
OWN_CAPS = "".join(f"workspaces.{name}.{SHARED_CAPS}" for name in NAMES)


class History:
    def __init__(self, world, seed):
        self.world, self.chance = world, random.Random(seed)
        self.folders = [world.workspace.with_name(f"folder-{number}") for number in range(3)]
        self.served, self.count = {}, 0
        self.has_own_caps = bool(seed % 2)

    def new_name(self):
        """With no digit, so that no card resembles another."""
        self.count += 1
        return "ad-" + "x" * self.count

    async def play(self, steps):
        for _ in range(steps):
            moves = (
                self.add,
                self.add,
                self.remove,
                self.move,
                self.swap,
                self.spend,
                self.spend,
                self.pause,
            )
            await (self.chance.choice(moves) if self.served else self.add)()

    async def add(self):
        number, name = self.chance.randrange(len(self.folders)), self.chance.choice(NAMES)
        if self.has_own_caps:
            # A restore counts a folder's spending under its last name, so here each keeps one. Two share it.
            name = NAMES[number % 2]
        # Its name or its folder may be in use.
        with suppress(GateError):
            self.served[name] = await add(self.world, self.folders[number], name)

    async def remove(self):
        side = self.served.pop(self.chance.choice(sorted(self.served)))
        await remove(self.world, side.name)
        return side

    async def move(self):
        side = await self.remove()
        moved = side.workspace.rename(side.workspace.with_name(self.new_name()))
        self.folders[self.folders.index(side.workspace)] = moved
        self.served[side.name] = await add(self.world, moved, side.name)

    async def swap(self):
        """Both are added again: the bot cannot find a folder that has moved since it was last served."""
        if len(self.served) < 2:
            return
        one, two = await self.remove(), await self.remove()
        aside = one.workspace.rename(one.workspace.with_name("aside"))
        two.workspace.rename(one.workspace)
        aside.rename(two.workspace)
        first, second = self.folders.index(one.workspace), self.folders.index(two.workspace)
        self.folders[first], self.folders[second] = two.workspace, one.workspace
        for side, other in ((one, two), (two, one)):
            name = other.name if self.has_own_caps else side.name
            self.served[name] = await add(self.world, side.workspace, name)

    async def spend(self):
        side, name = self.served[self.chance.choice(sorted(self.served))], self.new_name()
        await side.approve(name, amount=f"{self.count} USD")
        if await side.is_granted(name):
            await side.done(name, spent=str(self.count + 100))

    async def pause(self):
        await self.world.say(f"/pause {self.chance.choice(sorted(self.served))}")

    async def limits(self):
        """For each workspace, what is left under its cap, and whether it is paused."""
        found = {}
        for name, side in self.served.items():
            card = await side.drop(self.new_name(), amount="1 USD")
            left = re.search(r"([\d,]+)\.00 USD left", card.text)[1]
            found[name] = int(left.replace(",", "")), (await side.command("inbox")).paused
        return found

    def entries(self):
        paths = (folder / "decisions.json" for folder in self.folders)
        return {path: path.read_text().rstrip("]\n") for path in paths if path.exists()}


@pytest.mark.parametrize("seed", range(repeats(2, 100)))
async def test_a_restore_over_a_sound_record_frees_nothing(world, seed):
    history, home = History(world, seed), Home(world.home)
    await world.start(cards_per_hour=None)
    await set_policy(world, OWN_CAPS if history.has_own_caps else SHARED_CAPS)
    await history.play(4)
    backup = back_up(world)
    for _ in range(2):
        await history.play(7)
        listed = sorted((one.name, one.path) for one in served_workspaces(home))
        before, entries = await history.limits(), history.entries()
        await world.stop()
        restore(home, io.BytesIO(backup))
        await world.start()
        assert sorted((one.name, one.path) for one in served_workspaces(home)) == listed
        for name, (left, is_paused) in (await history.limits()).items():
            assert left <= before[name][0], name
            assert is_paused >= before[name][1], name
        for path, text in entries.items():
            assert path.read_text().startswith(text)
