"""A third cycle: two workspaces file the same call. One is approved late and used; the other is shelved."""

import asyncio

from gatebot.client.client import Client
from gatebot.client.results import Claim, NotApproved
from gatebot.core.call import EXEC, Call
from gatebot.core.evidence import SILENCE_LIMIT
from gatebot.core.times import HOUR
from tests.faults.cycle import Cycles, button
from tests.workspaces.common import Side, add

PUSH = Call(EXEC, "exec", {"argv": ["git", "push"]}, "/srv/app")
NEAR_MISSES = {
    "folder": PUSH._replace(folder="/srv/other"),
    "arguments": PUSH._replace(arguments={"argv": ["git", "push", "-f"]}),
}


class TwoWorkspaces:
    """For a world that can crash."""

    def __init__(self, world):
        self._world = world

    async def play(self, name):
        world = self._world
        folder = world.workspace.parent / "second" / "trader"
        folder.parent.mkdir()
        self._trader = trader = Caller(await add(world, folder), world)
        self._shop = shop = Caller(Side(world, world.workspace, world.workspace.name), world)
        world.folders.append(folder)
        shop.witnesses = trader.witnesses = [shop.witness, trader.witness]

        cards = [await side.ask(PUSH) for side in (shop, trader)]
        world.now += 5 * HOUR
        await trader.answer(cards[1], "Approve", "approved", then="Undo")
        assert await shop.attempt(PUSH) == "waiting", "an answer reached the other workspace"
        await shop.answer(cards[0], "Shelve", "shelved", then="Reopen")
        for what, call in NEAR_MISSES.items():
            assert await trader.attempt(call) == "waiting", f"an approval covered a call with other {what}"
        await trader.carry_out()
        await trader.ask(PUSH)
        assert await shop.attempt(PUSH) == "shelved"
        trader.counts["cycles"] += 1

    async def judge(self):
        assert self._trader.witness.deeds_of(PUSH.id) == ["pushed"]
        return await self._shop.judge() + await self._trader.judge()


class Caller(Cycles):
    """The agent of one workspace, and the owner as they answer it."""

    async def attempt(self, call):
        """The claim, or the state that refused it."""

        async def once():
            try:
                return await self.scene.command("claim_call", call)
            except NotApproved as refusal:
                return refusal.status.state

        return await self._insist(once)

    async def ask(self, call):
        assert await self.attempt(call) == "waiting"
        return await self._card_with(call.id, "Approve")

    async def answer(self, card, label, decision, then):
        await self._answer(PUSH.id, 1, card, label, decision, then)

    async def carry_out(self):
        while not isinstance(claim := await self.attempt(PUSH), Claim):
            await self._let_bot_catch_up()
            assert claim in ("approved", "claimed")
            if claim == "claimed":
                # The run died after the bot had granted its claim.
                self.counts["claims never answered"] += 1
                self.world.now += SILENCE_LIMIT
                await self.answer(await self._card_with(PUSH.id, "Try again"), "Try again", "approved", None)
        with self.witness.deeds.open("a") as deeds:
            deeds.write(f"{claim.approval} pushed\n")
        assert await self.attempt(PUSH) == "claimed", "an approval was claimed twice"

        def report():
            client = Client(self.scene.workspace, timer=timer)
            client.done(claim.id, approval=claim.approval)
            return True

        timer = self.scene.command_timer()
        await self._insist(lambda: asyncio.to_thread(report))
        await self._until(lambda: any("Done" in card.text for card in self.scene.cards(PUSH.id)))
        await self._until(lambda: not any(c.edits and button(c, "Undo") for c in self.scene.cards(PUSH.id)))

    async def judge(self):
        answers = sum(map(len, self.witness.answers.values()))
        await self._until(lambda: len(self.scene.entries()) == answers)
        self.counts["answers"] += answers
        return await super().judge()

    async def _insist(self, command):
        for _ in range(10):
            if result := await self._as_agent(command()):
                return result
            await self._until(lambda: True)
        raise AssertionError("a command fails each time")
