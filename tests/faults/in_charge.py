"""A second cycle: the owner amends, pauses, tells, answers a question and gives a standing approval."""

import json
from decimal import Decimal
from pathlib import Path

from gatebot.client.results import Claim
from gatebot.core.evidence import SILENCE_LIMIT
from gatebot.core.times import DAY
from tests.faults.cycle import Cycles, button
from tests.support.world import OWNER

TOP_UP = {"title": "Top up", "amount": "20 USD"}


class InCharge(Cycles):
    """For a world whose clock the test moves."""

    async def play(self, name):
        await self._amend_and_pause()
        await self._instruction()
        await self._question()
        await self._standing_approval()
        self.counts["cycles"] += 1

    async def judge(self):
        scene, witness = self.scene, self.witness
        await self._until(lambda: len(scene.entries()) == sum(map(len, witness.answers.values())))
        assert witness.deeds_of("fund") == ["80.00"]
        self.counts["answers"] += len(scene.entries())
        return await super().judge()

    async def _amend_and_pause(self):
        scene = self.scene
        await self._file("submit", "fund", {"title": "Fund it", "amount": "200 USD"})
        card = await self._card_with("fund", "Approve")
        scene.tg.say(OWNER, "approve 80", reply_to=card)
        await self._tap_message("Approve 80.00 USD", "fund", 1, "amended")
        await self._until(lambda: scene.state("fund") == "amended")

        await self._command("/pause", "paused")
        await self._until(lambda: scene.state("fund") == "paused")
        assert not isinstance(await self._claim("fund", accept_edits=True), Claim), "granted while paused"
        scene.tg.say(OWNER, "/resume")
        await self._tap_message("Resume", None, None, "resumed")
        await self._until(lambda: scene.state("fund") == "amended")

        assert not isinstance(await self._claim("fund"), Claim), "amended content went to a plain claim"
        await self._carry_out("fund", "amended", accept_edits=True)

    async def _instruction(self):
        scene = self.scene
        await self._command("/tell stop all ads", "instruction", "stop all ads")
        await self._until(lambda: "> stop all ads" in scene.gate_md)
        await self._file("done", scene.entries()[-1]["id"], note="All stopped")
        await self._until(lambda: any("All stopped" in message.text for message in scene.messages))

    async def _question(self):
        scene = self.scene
        await self._file("ask", "price", "What should it cost?", number=True)
        card = await self._card_with("price", "Shelve")
        given = self.witness.note("price", 1, "answered", "12")
        scene.tg.say(OWNER, "12", reply_to=card)
        await self._until_shown(given, lambda: button(card, "Reopen"))
        assert scene.entries("price")[0]["answer"] == "12"

    async def _standing_approval(self):
        scene = self.scene
        await self._file("submit", "day-1", TOP_UP)
        await self._answer(
            "day-1", 1, await self._card_with("day-1", "Approve"), "Approve", "approved", "Undo"
        )
        await self._finish("day-1")
        await self._file("submit", "day-2", TOP_UP)
        self._tap(await self._card_with("day-2", "for a while"), "for a while")
        await self._tap_message("7 days", "day-2", 1, "approved")
        await self._finish("day-2")

        scene.now += DAY
        await self._file("submit", "other", TOP_UP | {"summary": "To another account"})
        await self._card_with("other", "Shelve")
        self.witness.note("day-3", 1, "approved")
        await self._file("submit", "day-3", TOP_UP)
        await self._finish("day-3")
        await self._file("submit", "day-3-again", TOP_UP)
        await self._card_with("day-3-again", "Shelve")

    # The agent.

    async def _file(self, name, *arguments, **options):
        while not await self._as_agent(self.scene.command(name, *arguments, **options)):
            await self._until(lambda: True)

    async def _finish(self, packet_id):
        await self._until(lambda: self.scene.state(packet_id) == "approved")
        await self._file("done", packet_id)
        await self._until(lambda: self.scene.state(packet_id) == "done")

    async def _claim(self, packet_id, **options):
        return await self._as_agent(self.scene.claim(packet_id, **options))

    async def _carry_out(self, packet_id, decision, **options):
        scene = self.scene
        while not isinstance(claim := await self._claim(packet_id, **options), Claim):
            await self._let_bot_catch_up()
            if scene.state(packet_id) == "claimed":
                # The run died after the bot had granted its claim.
                scene.now += SILENCE_LIMIT
                card = await self._card_with(packet_id, "Try again")
                await self._answer(packet_id, 1, card, "Try again", decision)
        amount = Decimal(json.loads(Path(claim.path, "manifest.json").read_text())["amount"])
        with self.witness.deeds.open("a") as deeds:
            deeds.write(f"{claim.approval} {amount}\n")
        await self._file("done", packet_id, spent="75")
        await self._until(lambda: any("Spent: 75.00" in card.text for card in scene.cards(packet_id)))

    # The owner.

    async def _command(self, text, decision, words=""):
        self.witness.note(None, None, decision, words)
        self.scene.tg.say(OWNER, text)
        await self._until(lambda: self.scene.decisions()[-1:] == [decision])

    async def _tap_message(self, label, packet_id, revision, decision):
        """Taps twice on the bot's latest message with this button."""
        message = await self._until(
            lambda: next((m for m in self.scene.messages[::-1] if button(m, label)), None)
        )
        self.witness.note(packet_id, revision, decision, tap=self._tap(message, label))
        self._tap(message, label)
