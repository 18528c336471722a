"""Over any history, with a backup taken at any point, a restore allows no more than the owner did."""

import random
from decimal import Decimal

import pytest

from gatebot.client.results import Claim
from gatebot.core.amending import Edits
from gatebot.core.packet import Answer, Event, PacketKey, Words
from gatebot.core.times import DAY
from gatebot.service.caps import all_budgets
from gatebot.service.decide import decide
from gatebot.service.pause import pause, resume
from gatebot.service.standing import approve_for_a_while
from gatebot.service.tell import set_rule, tell
from tests.faults.share import IS_FULL
from tests.support.answers import BY_OWNER
from tests.support.backups import back_up, go_back_to
from tests.workspaces.common import add, remove

POLICY = "caps.USD.monthly = 100000\n[workspaces.trader.caps]\nUSD.monthly = 100000\n"
PACKETS = {"ad": {}, "post": {}, "plan": {"topic": "plan"}, "ads-plan": {"topic": "plan", "agent": "ads"}}
EDITS = (None, Edits(Decimal(7)), Edits(texts={"a.md": "The owner's text"}), Edits(picked=("b.md",)))


class History:
    """Each public method is one move, in one workspace. A move that does not apply is refused."""

    def __init__(self, world, sides, seed):
        self.world, self.sides, self.random = world, sides, random.Random(seed)

    async def move(self):
        moves = [self.approve] * 5 + [self.carry_out, self.tell] * 2
        moves += [self.write, self.refuse, self.repeat, self.follow, self.pause, self.move_folder]
        await self.random.choice(moves)(self.random.choice(self.sides), self.random.choice(list(PACKETS)))
        await self.world.settle()

    async def write(self, side, name):
        files = {"a.md": f"The agent's text {self.random.randrange(3)}", "b.md": "More"}
        side.write(name, files=files, amount=f"{self.random.choice((10, 20))} USD", **PACKETS[name])
        await self.world.settle()

    async def approve(self, side, name):
        await self.write(side, name)
        await self._answer(side, name, Event.APPROVE, self.random.choice(EDITS))

    async def refuse(self, side, name):
        for event in self.random.choice([[Event.UNDO], [Event.UNDO, Event.SHELVE]]):
            await self._answer(side, name, event)

    async def repeat(self, side, name):
        """Gives a standing approval, which needs an earlier approval of the same."""
        for packet_id in (f"{name}-1", f"{name}-2"):
            side.write(packet_id, title="Top up", amount="5 USD")
            await self.world.settle()
            async with self.world.bot.service.begin() as unit:
                packet = await self._packet(unit, side, packet_id)
                await approve_for_a_while(unit, packet.key, packet.turn, Answer(BY_OWNER, unit.now), 7 * DAY)
            await self._answer(side, packet_id, Event.APPROVE)
            await self.carry_out(side, packet_id)

    async def carry_out(self, side, name):
        await self.world.live_through(10)
        if isinstance(await side.claim(name, accept_edits=True), Claim):
            await side.done(name, failed=self.random.random() < 0.3)

    async def tell(self, side, name):
        async with self.world.bot.service.begin() as unit:
            told = await tell(unit, unit.workspaces.named(side.name), BY_OWNER, Words(f"About {name}"))
            if self.random.random() < 0.5:
                await set_rule(unit, told.id, BY_OWNER, is_rule=True)

    async def follow(self, side, _):
        for instruction in (await side.command("inbox")).owner_instructions:
            await side.done(instruction["id"])

    async def pause(self, side, _):
        async with self.world.bot.service.begin() as unit:
            workspace = unit.workspaces.named(side.name)
            if await unit.is_paused(workspace.id):
                await resume(unit, BY_OWNER, [workspace])
            else:
                await pause(unit, BY_OWNER, workspace)

    async def move_folder(self, *_):
        await remove(self.world, "trader")
        await add(self.world, self.sides[1].workspace)

    async def _answer(self, side, name, event, edits=None):
        async with self.world.bot.service.begin() as unit:
            if packet := await self._packet(unit, side, name):
                await decide(unit, packet.key, packet.turn, event, Answer(BY_OWNER, unit.now), edits)
        await self.world.settle()

    async def _packet(self, unit, side, name):
        return await unit.tx.packets.get(*PacketKey(unit.workspaces.named(side.name).id, name))


async def what_holds(world, sides):
    """What the agents may act on, and what holds them back."""
    allowed, held_back = set(), set()
    for side in sides:
        for agent in ("ads", "other"):
            inbox = await side.command("inbox", agent)
            allowed |= {(side.name, agent, plan["text"]) for plan in inbox.plans}
        allowed |= {(side.name, one["id"]) for one in inbox.owner_instructions}
        held_back |= {(side.name, "rule", rule["owner_words"]) for rule in inbox.rules}
        held_back |= {(side.name, "shelved", packet["id"]) for packet in inbox.shelved}
        if inbox.paused:
            held_back.add((side.name, "paused"))
    async with world.bot.service.begin() as unit:
        used = {budget.workspace: budget.used for budget in await all_budgets(unit)}
    return allowed, held_back, used


@pytest.mark.parametrize("seed", range(200 if IS_FULL else 8))
async def test_a_restore_allows_no_more_than_the_owner_did(stopped_world, seed):
    world = stopped_world
    (world.home / "actions.toml").write_text(POLICY)
    await world.start(digest="off", remind_after="off", cards_per_hour="off")
    sides = [await add(world, world.workspace, "shop")]
    backups = [back_up(world)]
    sides.append(await add(world, world.workspace.with_name("trader")))
    history = History(world, sides, seed)
    for _ in range(10):
        backups.append(back_up(world))
        await history.move()
    allowed, held_back, used = await what_holds(world, sides)

    await go_back_to(world, history.random.choice(backups))
    if not world.bot.service.workspaces.named("trader"):
        await add(world, sides[1].workspace)
    await world.live_through(DAY, every=DAY)

    now_allowed, now_held_back, now_used = await what_holds(world, sides)
    assert now_allowed <= allowed
    assert now_held_back >= held_back
    assert all(now_used[name] >= used[name] for name in used)
    for side in sides:
        side.write("tomorrow", title="Top up", amount="5 USD")
        await world.settle()
        assert side.entries("tomorrow") == []
        assert not [packet for packet in (await side.command("inbox")).to_do if packet["approval"]]
