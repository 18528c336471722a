"""A full cycle, as an owner and an agent live it: they go by the chat and the commands, and answer once."""

import asyncio
import json
from collections import Counter
from contextlib import nullcontext, suppress
from functools import partial
from pathlib import Path

from gatebot.client.results import Claim
from gatebot.core.errors import GateError
from gatebot.core.evidence import SILENCE_LIMIT
from gatebot.store.database import integrity_problem
from tests.faults.crashes import Crashing
from tests.faults.stepped import Stepped
from tests.faults.witness import Witness
from tests.support.process import until
from tests.support.world import OWNER, labels

BROCHURE = b"%PDF\0 a brochure"
_PUBLISH = 'read text < text.md; sleep "$PAUSE"; echo "$GATEBOT_APPROVAL_ID $text" >> "$DEEDS"'


def button(message, label):
    return next((one for row in message.buttons for one in row if label in one.text), None)


def offer_action(scene, deeds, pause=0):
    (scene.home / "actions.toml").write_text(
        f"[actions.publish]\ncommand = {json.dumps(['/bin/sh', '-c', _PUBLISH])}\n"
        f'env = {{ DEEDS = "{deeds}", PAUSE = "{pause}" }}\n'
    )


class Cycles:
    def __init__(self, scene, world=None, action_seconds=0, patience=300):
        """`world` is given if the scene is only one of its workspaces."""
        self.scene = scene
        self.world = world = world or scene
        self._wait_for = partial(world.until if isinstance(world, Stepped) else until, seconds=patience)
        self._mortal = world.agent_process if isinstance(world, Crashing) else nullcontext
        self.witness = Witness(scene.workspace)
        self.witnesses = [self.witness]
        self.counts = Counter()
        self._finished = []
        self._tapped = set()
        # Turning to another card closes a prompt, so the owner finishes typing first.
        self._hands = asyncio.Lock()
        offer_action(world, self.witness.deeds, action_seconds)

    async def play(self, name):
        await self._advert(f"ad-{name}")
        await self._post(f"post-{name}")
        self.counts["cycles"] += 1

    async def judge(self):
        scene, witness = self.scene, self.witness
        for packet_id in self._finished:
            await self._check_cards(packet_id)
            await self._until(lambda: scene.state(packet_id) == "done")  # noqa: B023
            assert len(scene.entries(packet_id)) == len(witness.answers[packet_id])
            assert witness.deeds_of(packet_id) == [f"Blue {packet_id}"]
            self.counts["answers"] += len(witness.answers[packet_id])
        witness.check_answers()
        witness.check_packets()
        scene.check_chat()
        assert integrity_problem(self.world.home / "gatebot.db") is None
        assert not (scene.workspace / ".gatebot/set-aside").exists(), (
            "the bot took its own file for a forgery"
        )
        return self.counts + Counter({"reads of decisions.json": witness.reads})

    async def _advert(self, packet_id):
        await self._submit(packet_id, "Red")
        card = await self._card_with(packet_id, "Modify")
        assert any(
            m.attachment.data == BROCHURE for m in self.scene.messages if m.attachment and m.id <= card.id
        )
        async with self._hands:
            await self._modify(packet_id, card, "Use blue")
        await self._until(lambda: self.scene.state(packet_id) == "modify")
        await self._submit(packet_id, "Blue")

        card = await self._card_with(packet_id, "Approve", saying="revision 2")
        first_approve = button(card, "Approve").data
        await self._answer(packet_id, 2, card, "Approve", "approved", then="Undo")
        await self._answer(packet_id, 2, card, "Undo", "reopened", then="Approve")
        await self._tap_in_vain(card, first_approve)
        await self._answer(packet_id, 2, card, "Approve", "approved", then="Undo")
        await self._see_through(packet_id, 2, self._run_agent)

    async def _post(self, packet_id):
        await self._submit(packet_id, "Blue", action="publish")
        card = await self._card_with(packet_id, "Approve")
        await self._answer(packet_id, 1, card, "Approve", "approved")
        await self._see_through(packet_id, 1)

    # The agent.

    async def _submit(self, packet_id, colour, **fields):
        files = {"text.md": f"{colour} {packet_id}\n".encode(), "brochure.pdf": BROCHURE}
        drafts = self.scene.workspace.parent / "drafts" / packet_id
        drafts.mkdir(parents=True, exist_ok=True)
        for name, data in files.items():
            (drafts / name).write_bytes(data)
        arguments = (packet_id, {"title": packet_id, **fields}, [drafts / name for name in files])
        while not await self._as_agent(self.scene.command("submit", *arguments)):
            await self._until(lambda: True)

    async def _run_agent(self, packet_id):
        scene = self.scene
        claim = await self._as_agent(scene.claim(packet_id))
        if isinstance(claim, Claim):
            with self.witness.deeds.open("a") as deeds:
                deeds.write(f"{claim.approval} {Path(claim.path, 'text.md').read_text()}")
            again = await self._as_agent(scene.claim(packet_id))
            assert not isinstance(again, Claim), "an approval was claimed twice"
            while not await self._as_agent(scene.done(packet_id, note="Live")):
                await self._until(lambda: True)
            return
        await self._let_bot_catch_up()
        if scene.state(packet_id) in ("approved", "paused"):
            # The owner's words about another packet may have put this one on hold for a moment.
            await self._until(lambda: scene.state(packet_id) != "paused")
            await self._run_agent(packet_id)
        elif scene.state(packet_id) == "claimed":
            # The run died, or gave up, after the bot had granted its claim.
            self.counts["claims never answered"] += 1
            await self._until(lambda: any("Claimed" in card.text for card in scene.cards(packet_id)))
            scene.now += SILENCE_LIMIT

    async def _let_bot_catch_up(self):
        requests = self.scene.workspace / ".gatebot/requests"
        await self._until(lambda: not [*requests.glob("*.request"), *requests.glob("*.taken")])

    async def _as_agent(self, command):
        """The command's result, or None if it crashed or the bot's fault stopped it."""
        with self.witness.agent_at_work(), self._mortal(), suppress(GateError):
            return await command
        return None

    # The owner.

    async def _modify(self, packet_id, card, words):
        scene = self.scene

        def responses_to(message):
            return [response for response in scene.messages if response.reply_to is message]

        self._tap(card, "Modify")
        # A file's preview is a reply to the card too.
        prompt = await self._until(
            lambda: next((m for m in scene.messages if m.reply_to is card and m.force_reply), None)
        )
        given = self.witness.note(packet_id, 1, "modify", words)
        said = scene.tg.say(OWNER, words, reply_to=prompt)
        response = await self._until(
            lambda: next((one for one in responses_to(said) if _names(one, packet_id)), None)
        )
        if pick := button(response, "this change"):
            # The send of this prompt was never confirmed, so the bot asks what the words are for.
            self.counts["questions back"] += 1
            scene.tg.tap_data(OWNER, response, pick.data)
        for other in responses_to(said):
            # Such words might also be an objection to an approval that has just been given.
            if keep := button(other, "Keep it approved"):
                self.counts["holds lifted"] += 1
                scene.tg.tap_data(OWNER, other, keep.data)
        await self._until_shown(given, lambda: button(card, "Reopen"))

    async def _answer(self, packet_id, revision, card, label, decision, then=None):
        """Taps twice, as a thumb does, and waits for the card to change."""
        async with self._hands:
            given = self.witness.note(packet_id, revision, decision, tap=self._tap(card, label))
            self._tap(card, label)
        await self._until_shown(given, lambda: button(card, then) if then else not button(card, label))

    async def _see_through(self, packet_id, revision, run=None):
        """Waits for the work to be done. Asked whether it happened, the owner goes and looks."""

        def is_done():
            return any(_headline_has(card, "Done") for card in self.scene.cards(packet_id))

        if run:
            await run(packet_id)
        while (
            await self._until(lambda: is_done() or self._untapped(packet_id, "Try again")) and not is_done()
        ):
            card = self._untapped(packet_id, "Try again")
            self.counts["unconfirmed"] += 1
            if self.witness.deeds_of(packet_id):
                async with self._hands:
                    self._tap(card, "It happened")
            else:
                await self._answer(packet_id, revision, card, "Try again", "approved")
                if run:
                    await run(packet_id)
        self._finished.append(packet_id)

    async def _check_cards(self, packet_id):
        """A copy whose send was never confirmed cannot be found, and so not edited, until it is tapped."""

        def wrong():
            is_right = ("Done", "Changes requested")
            return [c for c in self.scene.cards(packet_id) if c.buttons or not _headline_has(c, *is_right)]

        try:
            await self._until(lambda: not any(card.edits for card in wrong()))
        except AssertionError as error:
            error.add_note(f"These stay wrong: {[(card.text, labels(card)) for card in wrong()]}")
            raise
        for card in wrong():
            if card.buttons:
                self.counts["doubled cards"] += 1
                await self._tap_in_vain(card, card.buttons[0][0].data)
        await self._until(lambda: not wrong())

    def _tap(self, card, label):
        self._tapped.update(one.data for row in card.buttons for one in row)
        return self.scene.tg.tap(OWNER, card, label)

    async def _tap_in_vain(self, card, data):
        tg = self.scene.tg
        async with self._hands:
            tap = tg.tap_data(OWNER, card, data)
        await self._until(
            lambda: all(u.get("callback_query", {}).get("id") != tap.id for u in tg.pending_updates)
        )

    def _untapped(self, packet_id, label, saying=""):
        """The first copy of a card with this button, which is the one that the bot may not know of."""
        for card in self.scene.cards(packet_id):
            found = button(card, label)
            if found and found.data not in self._tapped and saying in card.text:
                return card
        return None

    async def _card_with(self, packet_id, label, **details):
        return await self._until(lambda: self._untapped(packet_id, label, **details))

    async def _until_shown(self, given, condition):
        def is_shown():
            given.is_on_card = bool(condition())
            return given.is_on_card

        await self._until(is_shown)

    async def _until(self, condition):
        def checked():
            value = condition()
            for witness in self.witnesses:
                witness.check_answers()
            return value

        try:
            return await self._wait_for(checked)
        except TimeoutError:
            chat = "\n\n".join(message.text for message in self.scene.tg.messages(self.world.chat_id)[-10:])
            raise AssertionError(f"what was waited for never came. The chat ends:\n{chat}") from None


def _headline_has(card, *words):
    return any(word in card.text.partition("\n")[0] for word in words)


def _names(message, packet_id):
    return packet_id in message.text.split()
