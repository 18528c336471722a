"""Agent, owner, stranger, clock and crashes in any order, with the five promises as invariants."""

import hashlib
import inspect
import re
import shutil
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from gatebot.client.results import Claim
from gatebot.core.errors import GateError, PacketError
from gatebot.core.times import DAY, HOUR, from_utc_text, utc_text
from gatebot.demo.botapi.model import Message, Tap
from tests.faults.cycle import button, offer_action
from tests.faults.witness import Witness, is_confirmed
from tests.faults.world_machine import WorldMachine
from tests.support.world import OWNER, START, STRANGER

IDS = ("ad", "twin", "post")
DECISIONS = {
    "Approve": "approved",
    "Try again": "approved",
    "Shelve": "shelved",
    "Undo": "reopened",
    "Reopen": "reopened",
}
IN_CHARGE = (
    "owner_approves",
    "owner_amends",
    "owner_approves_for_a_while",
    "owner_pauses",
    "owner_resumes",
    "agent_claims_all_it_can",
    "agent_finishes_and_asks_again",
    "bot_is_about_to_crash",
)

packet_ids = st.sampled_from(IDS)
picks = st.integers(0, 59)
# Mostly the bot gets its turn; the rest are the races.
bot_runs = st.sampled_from([True, True, False])
statuses = st.sampled_from(["waiting"] * 5 + ["draft", "done", "failed"])
CAP = 500
PRICE = {"amount": "100 USD"}
terms = st.sampled_from([{}, PRICE, PRICE, {"valid_for": "1h"}, {"expires_utc": utc_text(START + DAY)}])


@dataclass(frozen=True)
class SeenButton:
    """A button as the owner first saw it: on what content, and after how many of its packet's entries."""

    packet_id: str
    card: Message
    label: str
    data: str
    content: tuple[str, str]
    entries: int


@dataclass(frozen=True)
class Word:
    """Something that the owner did, which may become one entry. A typed one has no `entries`."""

    packet_id: str
    decision: str
    contents: frozenset = frozenset()
    entries: int | None = None
    text: str = ""
    is_retry: bool = False


class Promises(WorldMachine):
    def __init__(self, counts):
        super().__init__(counts)
        self.world.is_supervised = False
        self.witness = Witness(self.world.workspace)
        offer_action(self.world, self.witness.deeds)
        with (self.world.home / "actions.toml").open("a") as policy:
            policy.write(f"[caps]\nUSD.lifetime = {CAP}\n")
        # The standing approvals that the owner gave, each as what it covers and when it ends.
        self.standing = {}
        # Those during which the owner tapped an Undo. Even an old one ends them, as each use moves the turn.
        self.undone_standing = set()
        self.seen: dict[str, SeenButton] = {}
        self.taps: list[tuple[SeenButton, Tap]] = []
        self.unspent: list[Word] = []
        self.judged = Counter()
        # What each folder holds, while its status asks for an answer.
        self.asking = {}
        self.is_settled = self.is_wiped = False

    def teardown(self):
        self.counts.update(entries=self.judged.total())
        super().teardown()

    @initialize(terms=terms, approvals=st.sampled_from([1, 2, 0]))
    def begin(self, terms, approvals):
        self.agent_writes("ad", 0, "waiting", terms, bot_runs=False)
        self.agent_writes("post", 0, "waiting", terms, bot_runs=True)
        for _ in range(approvals):
            self.owner_approves(0, bot_runs=True)

    # The agent.

    @rule(packet_id=packet_ids, version=st.integers(0, 2), status=statuses, terms=terms, bot_runs=bot_runs)
    def agent_writes(self, packet_id, version, status, terms, bot_runs):
        title, text = f"Offer {version}", f"text {version}"
        fields = terms | ({"action": "publish"} if packet_id == "post" else {})
        with self.witness.agent_at_work():
            manifest = {"title": title, "status": status, "files": ["text.md"], **fields}
            self.world.write(packet_id, manifest, files={"text.md": f"{text}\n"})
        self.asking[packet_id] = (title, text) if status == "waiting" else None
        self._then(bot_runs)

    @rule(packet_id=packet_ids, how=st.sampled_from(["edits", "breaks", "deletes"]), bot_runs=bot_runs)
    def agent_meddles(self, packet_id, how, bot_runs):
        folder = self.world.workspace / "packets" / packet_id
        if folder.exists():
            asked, self.asking[packet_id] = self.asking[packet_id], None
            with self.witness.agent_at_work():
                if how == "edits":
                    (folder / "text.md").write_text("text 9\n")
                    self.asking[packet_id] = asked and (asked[0], "text 9")
                elif how == "breaks":
                    (folder / "manifest.json").write_text('{"title": ')
                else:
                    shutil.rmtree(folder)
        self._then(bot_runs)

    @precondition(lambda self: self.judged)
    @rule(bot_runs=bot_runs, accept_edits=st.booleans())
    def agent_claims_all_it_can(self, bot_runs, accept_edits=False):
        for packet_id in IDS * 2:
            claim = self._command(partial(self.world.claim, accept_edits=accept_edits), packet_id)
            if isinstance(claim, Claim):
                entry = self.world.entries(packet_id)[-1]
                assert not self._is_paused(len(self.world.entries())), "a claim was granted while paused"
                assert accept_edits or entry["decision"] == "approved", (
                    "amended content went to a plain claim"
                )
                assert claim.amount == entry["amount"]
                assert claim.approval == self.world.entries(packet_id)[-1]["id"]
                assert self.world.now < from_utc_text(claim.expires_utc)
                assert packet_id != "post", "the agent claimed an action"
                with self.witness.deeds.open("a") as deeds:
                    deeds.write(f"{claim.approval} {Path(claim.path, 'text.md').read_text()}")
                self.counts["claims"] += 1
        self._then(bot_runs)

    @precondition(lambda self: self.judged)
    @rule(days=st.integers(0, 4))
    def agent_finishes_and_asks_again(self, days):
        self.agent_claims_all_it_can(bot_runs=True, accept_edits=True)
        self.agent_reports("ad", failed=False, bot_runs=True)
        self.time_passes(days * DAY, bot_runs=True)
        if self.is_settled and self.world.state("ad") == "done":
            with suppress(PacketError):
                self._command(partial(self.world.command, "submit", again=True), "ad", {})
        self._then(bot_runs=True)

    @precondition(lambda self: self.judged)
    @rule(packet_id=st.sampled_from(IDS[:2]), failed=st.booleans(), bot_runs=bot_runs)
    def agent_reports(self, packet_id, failed, bot_runs):
        report = self._command(self.world.done, packet_id, failed)
        manifest = self.world.workspace / "packets" / packet_id / "manifest.json"
        if report and manifest.exists() and "waiting" not in manifest.read_text():
            self.asking[packet_id] = None
        self._then(bot_runs)

    @rule(bot_runs=bot_runs)
    def agent_wipes_the_bots_files(self, bot_runs):
        shutil.rmtree(self.world.workspace / ".gatebot", ignore_errors=True)
        self.is_wiped = True
        self._then(bot_runs)

    @precondition(lambda self: self.is_settled)
    @rule()
    def agent_copies_the_bots_files(self):
        copy = self.world.workspace.parent / "copy"
        shutil.rmtree(copy, ignore_errors=True)
        shutil.copytree(self.world.workspace / ".gatebot", copy)
        self.counts["steps"] += 1

    @precondition(lambda self: (self.world.workspace.parent / "copy").exists())
    @rule(bot_runs=bot_runs)
    def agent_rolls_the_bots_files_back(self, bot_runs):
        shutil.rmtree(self.world.workspace / ".gatebot", ignore_errors=True)
        shutil.copytree(self.world.workspace.parent / "copy", self.world.workspace / ".gatebot")
        self.is_wiped = True
        self._then(bot_runs)

    # The owner, and a stranger.

    @precondition(lambda self: self._showing("Approve", "Try again"))
    @rule(pick=picks, bot_runs=bot_runs)
    def owner_approves(self, pick, bot_runs):
        self._tap(self._showing("Approve", "Try again"), pick)
        self._then(bot_runs)

    @precondition(lambda self: self._showing())
    @rule(several=st.lists(picks, min_size=1, max_size=3), bot_runs=bot_runs)
    def owner_taps_what_shows(self, several, bot_runs):
        for pick in several:
            self._tap(self._showing(), pick)
            self._then(bot_runs)

    @precondition(lambda self: self._showing("Undo"))
    @rule(pick=picks, is_claim_first=st.booleans())
    def undo_races_a_claim(self, pick, is_claim_first):
        self._tap(self._showing("Undo"), pick)
        self._then(bot_runs=not is_claim_first)
        self.agent_claims_all_it_can(bot_runs=True)

    @rule(pick=picks, bot_runs=bot_runs)
    def owner_taps_on_a_phone_that_is_behind(self, pick, bot_runs):
        self._tap([*self.seen.values()], pick)
        self._then(bot_runs)

    @precondition(lambda self: self.taps)
    @rule(bot_runs=bot_runs)
    def phone_sends_old_taps_again(self, bot_runs):
        for seen, _ in self.taps[-3:]:
            self._tap([seen], 0)
        self._then(bot_runs)

    @precondition(lambda self: self._prompts())
    @rule(pick=picks, bot_runs=bot_runs)
    def owner_answers_a_prompt(self, pick, bot_runs):
        prompts = self._prompts()
        prompt = prompts[-1 - pick % len(prompts)]
        said = self.world.tg.say(OWNER, f"Make it {len(self.world.tg.delivered_updates)}", reply_to=prompt)
        packet_id = next(seen.packet_id for seen, _ in self.taps if seen.card is prompt.reply_to)
        self.unspent.append(Word(packet_id, "modify", text=said.text))
        self._then(bot_runs)

    @rule(packet_id=packet_ids, bot_runs=bot_runs)
    def owner_types_approve(self, packet_id, bot_runs):
        self.world.tg.say(OWNER, f"approve {packet_id}")
        self.unspent.append(Word(packet_id, "approved", self._sent(packet_id)))
        self._then(bot_runs)

    @precondition(lambda self: self.is_settled and self._showing("Approve"))
    @rule(pick=picks, bot_runs=bot_runs)
    def owner_amends(self, pick, bot_runs):
        cards = self._showing("Approve")
        seen = cards[pick % len(cards)]
        self.world.tg.say(OWNER, "approve 80", reply_to=seen.card)
        self._then(bot_runs=True)
        if self._tap_last("Approve 80"):
            self.unspent.append(Word(seen.packet_id, "amended"))
        self._then(bot_runs)

    @precondition(lambda self: self.is_settled and self._showing("Approve for a while"))
    @rule(pick=picks, bot_runs=bot_runs)
    def owner_approves_for_a_while(self, pick, bot_runs):
        cards = self._showing("Approve for a while")
        seen = cards[pick % len(cards)]
        self.world.tg.tap_data(OWNER, seen.card, seen.data)
        self._then(bot_runs=True)
        if self._tap_last("7 days"):
            self.unspent.append(Word(seen.packet_id, "approved", frozenset([seen.content])))
        self._then(bot_runs)

    @rule(bot_runs=bot_runs)
    def owner_pauses(self, bot_runs):
        self.world.tg.say(OWNER, "/pause")
        self.unspent.append(Word(None, "paused"))
        self._then(bot_runs)

    @precondition(lambda self: self._is_paused(self.judged.total()))
    @rule(bot_runs=bot_runs)
    def owner_resumes(self, bot_runs):
        self.world.tg.say(OWNER, "/resume")
        self._then(bot_runs=True)
        if self._tap_last("Resume"):
            self.unspent.append(Word(None, "resumed"))
        self._then(bot_runs)

    @rule(packet_id=packet_ids, bot_runs=bot_runs)
    def stranger_approves(self, packet_id, bot_runs):
        self.world.tg.say(STRANGER, f"approve {packet_id}")
        for seen in self._showing("Approve", "Try again"):
            self.world.tg.tap_data(STRANGER, seen.card, seen.data)
        self._then(bot_runs)

    # Telegram, the clock and the machine.

    # It keeps none for longer than a day.
    @precondition(lambda self: self.world.tg.delivered_updates and self.world.now < START + DAY)
    @rule(bot_runs=bot_runs)
    def telegram_replays_its_updates(self, bot_runs):
        for update in self.world.tg.delivered_updates[-5:]:
            self.world.tg.push_update(update)
        self._then(bot_runs)

    @rule(seconds=st.sampled_from([200, HOUR, 3 * HOUR, 2 * DAY, 31 * DAY]), bot_runs=bot_runs)
    def time_passes(self, seconds, bot_runs):
        self.world.now += seconds
        self._then(bot_runs)

    @rule(bot_runs=bot_runs)
    def bot_is_restarted(self, bot_runs):
        self.runner.run(self.world.stop())
        self._then(bot_runs)

    @precondition(lambda self: not self.world.plan)
    @rule(effects=st.integers(1, 30), is_after=st.booleans())
    def bot_is_about_to_crash(self, effects, is_after):
        self.world.crash_in(effects, is_after)
        self.counts["steps"] += 1

    @precondition(lambda self: self.is_settled and self._waiting())
    @rule(effects=st.sampled_from([3, 2, 4, 1]), is_after=st.booleans())
    def bot_crashes_on_a_tap(self, effects, is_after):
        """Nothing else stands in this answer's way, so it must arrive."""
        packet_id = self._waiting()[0]
        self._tap([self.seen[button(self.world.card(packet_id), "Shelve").data]], 0)
        self.world.crash_in(effects, is_after)
        for _ in range(2):
            self._then(bot_runs=True)
        assert self.world.state(packet_id) in ("shelved", "expired"), "a tap was lost"

    # The promises.

    @invariant()
    def an_answer_shown_as_recorded_is_there(self):
        recorded = Counter(
            (e["packet_id"], e["decision"].replace("amended", "approved"))
            for e in self.witness.entries()
            if e["by"]
        )
        # A button stands for one answer, however often it is tapped.
        confirmed = {seen.data: seen for seen, tap in self.taps if is_confirmed(tap)}.values()
        shown = Counter((s.packet_id, DECISIONS[s.label]) for s in confirmed if s.label in DECISIONS)
        assert shown <= recorded, "an answer that was shown as recorded is lost"

    @invariant()
    def each_entry_is_one_word_of_the_owners_on_what_was_sent(self):
        for entry in self.witness.entries()[self.judged.total() :]:
            if entry.get("standing") in self.standing:
                self._judge_standing_use(entry)
            elif entry["by"] or entry["decision"] not in ("expired", "superseded"):
                if entry.get("standing"):
                    self.standing[entry["standing"]] = [entry]
                assert entry["by"]["id"] == OWNER.id
                word = next((word for word in self.unspent if self._gives(word, entry)), None)
                if word:
                    self.unspent.remove(word)
                else:
                    is_owners = self._ends_standing_use(entry)
                    assert is_owners, f"an entry is doubled, or is not the owner's word: {entry}"
            self.judged[entry["packet_id"]] += 1

    @invariant()
    def an_approval_is_used_once_on_what_it_covers(self):
        deeds = [line.split(" ", 1) for line in self.witness.deeds.read_text().splitlines()]
        assert len(dict(deeds)) == len(deeds), "an approval was used twice"
        entries = self.witness.entries()
        for approval, text in deeds:
            entry = next(entry for entry in entries if entry["id"] == approval)
            assert [*entry.get("amended_files", entry["approves_files"]).values()] == [_digest(text)]
            later = [e for e in entries[entry["seq"] :] if e["packet_id"] == entry["packet_id"]]
            is_taken_back = later and later[0]["decision"] in ("reopened", "superseded")
            assert not is_taken_back or later[0]["revision"] > entry["revision"], "a used approval was undone"

    @invariant()
    def what_was_carried_out_is_within_the_cap(self):
        used = {line.split()[0] for line in self.witness.deeds.read_text().splitlines()}
        # Only the first try of each revision, as one that failed gives its amount back.
        amounts = {
            (e["packet_id"], e["revision"]): e["amount"] for e in self.witness.entries() if e["id"] in used
        }
        assert sum(float(amount or 0) for amount in amounts.values()) <= CAP

    @precondition(lambda self: self.is_settled)
    @invariant()
    def no_packet_disappears(self):
        for packet_id, content in self.asking.items():
            packet = self.world.look(packet_id)
            if packet.state == "waiting":
                card = self.world.card(packet_id)
                answer = button(card, "Shelve" if "Over the cap" in card.text else "Approve")
                assert answer, "a waiting packet has no open card"
                assert content in (None, self.seen[answer.data].content)
            elif packet.state == "invalid":
                assert f"packets/{packet_id}/manifest.json" in self.world.gate_md
            elif packet.state == "duplicate":
                assert (self.world.workspace / "packets" / packet.duplicate_of).exists()
            elif content and packet.state not in ("claimed", "expired"):
                assert packet.state not in ("idle", "missing", "changed")
                assert content in self._sent(packet_id), f"{packet_id} is {packet.state}, and was never sent"

    @invariant()
    def packets_are_left_alone(self):
        self.witness.check_packets()

    @precondition(lambda self: self.is_settled)
    @invariant()
    def check_agrees_with_the_bot(self):
        async def stored():
            async with self.world.bot.service.store.transaction() as tx:
                return await tx.packets.named("", IDS)

        for packet in self.runner.run(stored()).values():
            if packet.state == "idle" and not packet.present:
                expected = "missing"
            elif packet.state == "approved" and (packet.hold or self._is_paused(len(self.world.entries()))):
                expected = "paused"
            elif packet.state == "approved" and packet.amendment and not packet.action:
                expected = "amended"
            else:
                expected = "claimed" if packet.state == "approved" and packet.action else packet.state
            assert self.world.state(packet.id) == expected
        assert self.world.bot.faults.causes(self.world.now) == []

    def _judge_standing_use(self, entry):
        first, *_ = uses = self.standing[entry["standing"]]
        covered = ("title", "amount", "currency")
        assert [entry[name] for name in covered] == [first[name] for name in covered]
        assert [*entry["approves_files"].values()] == [*first["approves_files"].values()]
        assert entry["at_utc"][:10] > uses[-1]["at_utc"][:10], "a standing approval was used twice in a day"
        assert from_utc_text(entry["at_utc"]) <= from_utc_text(first["at_utc"]) + 7 * DAY
        assert not self._is_paused(entry["seq"]), "a standing approval was used while paused"
        uses.append(entry)
        self.counts["standing uses"] += 1

    def _ends_standing_use(self, entry):
        earlier = self.witness.entries()[: entry["seq"] - 1]
        last = next((one for one in reversed(earlier) if one["packet_id"] == entry["packet_id"]), {})
        return entry["decision"] == "reopened" and last.get("standing") in self.undone_standing

    def _is_paused(self, entries):
        said = [
            e["decision"] for e in self.witness.entries()[:entries] if e["decision"] in ("paused", "resumed")
        ]
        return said[-1:] == ["paused"]

    def _tap_last(self, label):
        found = button(self.world.last, label)
        return found and self.world.tg.tap_data(OWNER, self.world.last, found.data)

    def _then(self, bot_runs):
        self._step(bot_runs)
        if bot_runs:
            self.is_wiped &= not self.is_settled
            self._read_the_chat()

    def _read_the_chat(self):
        entries = Counter(entry["packet_id"] for entry in self.witness.entries())
        for packet_id in IDS:
            for card in self.world.cards(packet_id):
                if not card.buttons:
                    continue
                # It follows the list of changes, which also has the text of the revision before.
                draft = card.text.partition("📄 text.md\n")[2]
                content = re.search(r"Offer \d", card.text)[0], re.search(r"text \d", draft)[0]
                for one in (one for row in card.buttons for one in row):
                    label = one.text.partition(" ")[2]
                    seen = SeenButton(packet_id, card, label, one.data, content, entries[packet_id])
                    self.seen.setdefault(one.data, seen)

    def _showing(self, *labels):
        live = {one.data for message in self.world.messages for row in message.buttons for one in row}
        return [
            seen for seen in self.seen.values() if seen.data in live and (not labels or seen.label in labels)
        ]

    def _waiting(self):
        return [packet_id for packet_id in IDS if self.world.state(packet_id) == "waiting"]

    def _prompts(self):
        return [message for message in self.world.messages if message.force_reply]

    def _sent(self, packet_id):
        return frozenset(seen.content for seen in self.seen.values() if seen.packet_id == packet_id)

    def _tap(self, choices, pick):
        if choices:
            seen = choices[pick % len(choices)]
            is_first = all(earlier is not seen for earlier, _ in self.taps)
            self.taps.append((seen, self.world.tg.tap_data(OWNER, seen.card, seen.data)))
            if seen.label == "Undo":
                self.undone_standing.update(self.standing)
            if is_first and seen.label in DECISIONS:
                word = Word(
                    seen.packet_id,
                    DECISIONS[seen.label],
                    frozenset([seen.content]),
                    seen.entries,
                    is_retry=seen.label == "Try again",
                )
                self.unspent.insert(0, word)

    def _gives(self, word, entry):
        is_retry = (word.decision, entry["decision"]) == ("approved", "amended") and word.is_retry
        if (word.packet_id, word.text) != (entry["packet_id"], entry["owner_words"]):
            return False
        if word.decision != entry["decision"] and not is_retry:
            return False
        if entry["decision"] != "approved":
            return True
        covered = [(entry["title"], digest) for digest in entry["approves_files"].values()]
        is_in_turn = word.entries in (None, self.judged[word.packet_id])
        return is_in_turn and any(covered == [(title, _digest(text))] for title, text in word.contents)

    def _command(self, command, *arguments):
        """With the bot or its files gone, a command may refuse."""
        crashes = len(self.world.crashes)
        with self.witness.agent_at_work():
            try:
                return self.runner.run(command(*arguments))
            except PacketError:
                raise
            except GateError:
                assert self.is_wiped or not self.world.bot or len(self.world.crashes) > crashes
                return None


def _digest(text):
    return "sha256:" + hashlib.sha256(f"{text}\n".encode()).hexdigest()


def explore(counts, number, runs, shrink=True, only=None, model=Promises):
    """`only` names the moves to choose from."""
    moves = {name: move for name, move in vars(model).items() if hasattr(move, "hypothesis_stateful_rule")}
    left_out = {name: inspect.unwrap(move) for name, move in moves.items() if name not in (only or moves)}
    machine = type(model.__name__, (model,), left_out)
    options = settings(
        max_examples=runs,
        stateful_step_count=40,
        suppress_health_check=list(HealthCheck),
        report_multiple_bugs=False,
        phases=[Phase.generate, *([Phase.shrink] if shrink else [])],
    )
    run_state_machine_as_test(seed(number)(lambda: machine(counts)), settings=options)
