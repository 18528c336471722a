"""A team's cycle: two owners approve a large sum, and a delegate's rights shrink and then end."""

from gatebot.client.results import Claim
from gatebot.store.database import integrity_problem
from tests.faults.cycle import Cycles, button
from tests.faults.team import DELEGATE, GROUP, Rules, Team
from tests.support.world import OWNER, PARTNER


class Teamwork(Cycles):
    def __init__(self, scene):
        super().__init__(scene)
        self.witness = Team(scene)
        self.witnesses = [self.witness]

    async def play(self, name):
        await self._two_owners()
        await self._delegate()
        self.counts["cycles"] += 1

    async def judge(self):
        answers = [
            (e["packet_id"], e["decision"], *(e[key]["name"] for key in ("also_by", "by") if e.get(key)))
            for e in self.scene.entries()
        ]
        assert answers == [
            ("lease", "approved", "Owner", "Partner"),
            ("boost", "approved", "Ann"),
            ("boost", "superseded"),
            ("tip", "approved", "Ann"),
            ("tip", "superseded"),
            ("tip", "approved", "Owner"),
        ], answers
        self.witness.check_answers()
        self.witness.check_packets()
        self.scene.check_chat()
        assert integrity_problem(self.world.home / "gatebot.db") is None
        return self.counts

    async def _two_owners(self):
        """Only the last two of these yeses stand together."""
        card = await self._offer("lease", 2000)
        await self._approve(DELEGATE, card)
        await self._approve_first(OWNER, card)
        card = await self._offer("lease", 3000)
        await self._approve_first(PARTNER, card)
        await self.witness.restore_a_backup()
        await self._approve_first(OWNER, card)
        await self._approve(PARTNER, card)
        assert await self._is_granted("lease")

    async def _delegate(self):
        scene = self.scene
        await self._approve(DELEGATE, await self._offer("ad", 200))
        await self._approve(DELEGATE, await self._offer("boost", 40))
        card = await self._offer("bid", 20)
        scene.tg.say(DELEGATE, "approve 45", chat_id=GROUP, reply_to=card)
        draft = await self._until(lambda: next((m for m in scene.messages if button(m, "Approve 45")), None))
        await self._restart_against("boost", Rules(up_to=30))
        await self._approve(DELEGATE, card, draft)

        await self._approve(DELEGATE, await self._offer("tip", 20))
        await self._restart_against("tip", Rules(up_to=None))
        card = await self._card_with("tip", "Approve")
        await self._approve(DELEGATE, card)
        await self._approve(OWNER, card)
        assert await self._is_granted("tip")

    async def _restart_against(self, packet_id, rules):
        await self._until(lambda: self.scene.state(packet_id) == "approved")
        await self.witness.change_rules(rules)
        await self._until(lambda: self.scene.bot)
        assert not await self._is_granted(packet_id), "spent without the right, by a run that died"
        self.witness.check_what_stands(packet_id)

    async def _offer(self, packet_id, amount):
        return await self._card_with(packet_id, "Approve", saying=self.witness.offer(packet_id, amount))

    async def _approve(self, person, card, draft=None):
        """Taps twice, and waits until the bot has taken both."""
        self._tapped.update(one.data for row in card.buttons for one in row)
        for _ in range(2):
            self.witness.say_yes(person, card, "Approve", draft)
        await self._until(lambda: not self.scene.tg.pending_updates)

    async def _approve_first(self, person, card):
        await self._approve(person, card)
        await self._until(lambda: f"1 of 2: approved by {person.name}" in card.text)

    async def _is_granted(self, packet_id):
        """Also if the run died after the bot had granted its claim."""
        while True:
            crashes = len(self.world.crashes)
            claim = await self._as_agent(self.scene.claim(packet_id))
            if isinstance(claim, Claim):
                self.witness.carry_out(claim)
            await self._let_bot_catch_up()
            await self._until(lambda: self.scene.bot)
            if self.scene.state(packet_id) == "claimed":
                return True
            if len(self.world.crashes) == crashes:
                return False
