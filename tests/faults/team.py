"""Two owners and a delegate in a group, and a ledger of who said yes to what.

The ledger works out who was entitled from the test's own settings, offers and taps. It asks the bot nothing.
"""

import re
import shutil
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path

from gatebot.demo.botapi import Person
from gatebot.ops.backup import restore
from gatebot.store.home import Home
from tests.faults.cycle import button, offer_action
from tests.faults.witness import Witness
from tests.support.backups import back_up
from tests.support.world import OWNER, PARTNER

GROUP = -500
DELEGATE = Person(1003, "Ann")
OWNER_IDS = (OWNER.id, PARTNER.id)


@dataclass(frozen=True)
class Rules:
    """In USD. With no `up_to`, there is no delegate."""

    up_to: int | None = 50
    two_over: int = 1000

    def toml(self):
        text = f"[[second_approval]]\nover = {{ USD = {self.two_over} }}\n"
        if self.up_to:
            text += f'[delegates.ann]\nid = {DELEGATE.id}\nactions = ["publish"]\nup_to.USD = {self.up_to}\n'
        return text

    def allow(self, people, amount):
        owners = set(people) & set(OWNER_IDS)
        if amount > self.two_over:
            return len(owners) == 2
        return bool(owners) or (DELEGATE.id in people and amount <= (self.up_to or 0))


@dataclass(frozen=True)
class Yes:
    person: int
    title: str
    amount: float


@dataclass(frozen=True)
class Backing:
    """Who said yes to an approval, and the larger of the asked and the edited amount."""

    people: frozenset
    amount: float


class Team(Witness):
    def __init__(self, world):
        super().__init__(world.workspace)
        self._world = world
        world.tg.create_group(GROUP, [OWNER, PARTNER, DELEGATE], False, False)
        world.chat_id = GROUP
        world.options |= {"owner_ids": OWNER_IDS, "chat_id": GROUP}
        # Each revision has a title of its own, which gives its packet and its amount.
        self._offers = {}
        self._yeses = set()
        self._backing = {}
        self._answered_by_an_owner = set()
        self._entries_judged = self._deeds_judged = 0
        self._write_rules(Rules())

    # What people do.

    def offer(self, packet_id, amount, **fields):
        title = f"Offer {len(self._offers)}."
        self._offers[title] = packet_id, amount
        with self.agent_at_work():
            manifest = {"title": title, "amount": f"{amount} USD", "files": ["text.md"], **fields}
            self._world.write(packet_id, manifest, files={"text.md": "Blue\n"})
        return title

    def say_yes(self, person, card, label, draft=None):
        """Taps the card, or a draft of edits to it."""
        title = re.search(r"Offer \d+\.", card.text)[0]
        found = button(draft or card, label)
        edited = re.search(r"([\d,.]+) USD", found.text) or re.search(r"([\d,.]+) USD, in place", card.text)
        amount = float(edited[1].replace(",", "")) if edited else self._offers[title][1]
        self._yeses.add(Yes(person.id, title, amount))
        return self._world.tg.tap_data(person, draft or card, found.data)

    def void_yeses(self, packet_id):
        self._yeses = {yes for yes in self._yeses if self._offers[yes.title][0] != packet_id}

    def carry_out(self, claim):
        with self.deeds.open("a") as deeds:
            deeds.write(f"{claim.approval} {Path(claim.path, 'text.md').read_text()}")

    async def change_rules(self, rules):
        await self._world.stop()
        self.check_answers()
        self._write_rules(rules)

    async def restore_a_backup(self):
        """No tap may be on its way, since one that arrives afterwards counts."""
        world = self._world
        await world.stop()
        self.check_answers()
        backup = back_up(world)
        shutil.rmtree(world.home)
        restore(Home(world.home), BytesIO(backup))
        self._yeses.clear()

    def _write_rules(self, rules):
        self.rules = rules
        offer_action(self._world, self.deeds)
        with (self._world.home / "actions.toml").open("a") as policy:
            policy.write(rules.toml())

    # The promises. Each is judged by the rules of the moment.

    def check_answers(self):
        for entry in self.entries()[self._entries_judged :]:
            if entry["decision"] in ("approved", "amended"):
                self._judge_approval(entry)
            if entry["by"] and entry["by"]["id"] in OWNER_IDS:
                self._answered_by_an_owner.add(entry["packet_id"])
            self.void_yeses(entry["packet_id"])
            self._entries_judged += 1
        spent = [line.split()[0] for line in self.deeds.read_text().splitlines()]
        assert len(set(spent)) == len(spent), "an approval was used twice"
        for approval in spent[self._deeds_judged :]:
            assert self._is_allowed(approval), f"spent without the right: {self._backing[approval]}"
        self._deeds_judged = len(spent)

    def check_what_stands(self, packet_id):
        """For a bot at rest."""
        if self._world.state(packet_id) in ("approved", "amended", "paused"):
            last = self._world.entries(packet_id)[-1]
            assert self._is_allowed(last["id"]), f"an approval that the rules forbid still stands: {last}"

    def _judge_approval(self, entry):
        people = frozenset(one["id"] for one in (entry["by"], entry.get("also_by")) if one)
        title, amount = entry["title"], float(entry["amount"])
        for person in people:
            assert Yes(person, title, amount) in self._yeses, (
                f"a yes was counted that does not stand: {entry}"
            )
        self._backing[entry["id"]] = Backing(people, max(amount, self._offers[title][1]))
        is_overruling = DELEGATE.id in people and entry["packet_id"] in self._answered_by_an_owner
        assert self._is_allowed(entry["id"]) and not is_overruling, f"recorded without the right: {entry}"  # noqa: PT018

    def _is_allowed(self, approval):
        backing = self._backing[approval]
        return self.rules.allow(backing.people, backing.amount)
