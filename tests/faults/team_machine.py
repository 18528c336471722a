"""Two owners, a delegate, the agent, new settings, restores and crashes in any order."""

from contextlib import suppress

from hypothesis import strategies as st
from hypothesis.stateful import initialize, invariant, precondition, rule

from gatebot.client.results import Claim
from gatebot.core.errors import GateError
from tests.faults.cycle import button
from tests.faults.machine import bot_runs, picks
from tests.faults.team import DELEGATE, GROUP, Rules, Team
from tests.faults.world_machine import WorldMachine
from tests.support.world import OWNER, PARTNER

IDS = ("ad", "lease", "post")

people = st.sampled_from([DELEGATE, OWNER, PARTNER])
amounts = st.sampled_from([20, 40, 200, 2000])
rule_books = st.sampled_from([Rules(up_to=None), Rules(up_to=30), Rules(two_over=10), Rules()])


class TeamPromises(WorldMachine):
    def __init__(self, counts):
        super().__init__(counts)
        # With a window, an action too waits long enough for the rules to change.
        self.world.options["undo_window"] = 10
        self.team = Team(self.world)
        self.drafts = []
        self.is_settled = False
        # How many crashes the bot has recovered from.
        self.recovered = 0

    def teardown(self):
        self.counts["spent by a team"] += len(self.team.deeds.read_text().splitlines())
        super().teardown()

    @initialize(approvers=st.sampled_from([[DELEGATE, OWNER, OWNER, PARTNER], [OWNER], [DELEGATE], []]))
    def begin(self, approvers):
        for packet_id, amount in zip(IDS, (40, 2000, 20), strict=True):
            self.agent_asks(packet_id, amount, bot_runs=packet_id == "post")
        for person in approvers:
            for card, label in self._showing("Approve"):
                self.team.say_yes(person, card, label)
        self._then(bot_runs=True)

    @rule(packet_id=st.sampled_from(IDS), amount=amounts, bot_runs=bot_runs)
    def agent_asks(self, packet_id, amount, bot_runs):
        self.team.offer(packet_id, amount, **({"action": "publish"} if packet_id == "post" else {}))
        self._then(bot_runs)

    @precondition(lambda self: self.is_settled and self._showing("Undo"))
    @rule(failed=st.booleans())
    def agent_claims_all_it_can(self, failed):
        self._then(bot_runs=True)
        for packet_id in IDS[:2]:
            # A crash of the bot may stop a command.
            with self.team.agent_at_work(), suppress(GateError):
                claim = self.runner.run(self.world.claim(packet_id, accept_edits=True))
                if isinstance(claim, Claim):
                    self.team.carry_out(claim)
                    self.runner.run(self.world.done(packet_id, failed))
        self._then(bot_runs=True)

    @precondition(lambda self: self._showing("Approve", "Try again"))
    @rule(pick=picks, several=st.lists(people, min_size=1, max_size=3), bot_runs=bot_runs)
    def people_approve(self, pick, several, bot_runs):
        card, label = self._pick(pick, "Approve", "Try again")
        for person in several:
            self.team.say_yes(person, card, label)
        self._then(bot_runs)

    @precondition(lambda self: self._showing("Approve"))
    @rule(pick=picks, person=people, amount=amounts, approves=bot_runs)
    def someone_edits(self, pick, person, amount, approves):
        card, _ = self._pick(pick, "Approve")
        said = self.world.tg.say(person, f"approve {amount + 5}", chat_id=GROUP, reply_to=card)
        self._then(bot_runs=True)
        self.drafts += [(person, card, draft) for draft in self.world.messages if draft.reply_to is said]
        if approves:
            self.drafts_are_approved(bot_runs=True)

    @precondition(lambda self: self.drafts)
    @rule(bot_runs=bot_runs)
    def drafts_are_approved(self, bot_runs):
        for person, card, draft in self.drafts:
            if button(draft, "Approve") and card.buttons:
                self.team.say_yes(person, card, "Approve", draft)
        self.drafts = []
        self._then(bot_runs)

    @precondition(lambda self: self._showing("Undo", "Reopen", "Shelve"))
    @rule(pick=picks, person=people, bot_runs=bot_runs)
    def someone_says_no_or_takes_it_back(self, pick, person, bot_runs):
        self.world.tg.tap(person, *self._pick(pick, "Undo", "Reopen", "Shelve"))
        self._then(bot_runs)

    # After a crash, an entry from under the old rules may have yet to be published.
    @precondition(lambda self: self.recovered == len(self.world.crashes))
    @rule(rules=rule_books, bot_runs=bot_runs)
    def bot_is_restarted_with_other_rules(self, rules, bot_runs):
        self.runner.run(self.team.change_rules(rules))
        self._then(bot_runs)
        if self.is_settled and self._showing("Undo"):
            self.agent_claims_all_it_can(failed=False)

    @precondition(lambda self: self.is_settled and self._showing("Undo"))
    @rule()
    def backup_is_restored(self):
        self.runner.run(self.team.restore_a_backup())
        self._then(bot_runs=True)

    @precondition(lambda self: not self.world.plan)
    @rule(effects=st.integers(1, 30), is_after=st.booleans())
    def bot_is_about_to_crash(self, effects, is_after):
        self.world.crash_in(effects, is_after)

    @invariant()
    def only_those_entitled_approve_what_is_recorded_or_spent(self):
        self.team.check_answers()

    @precondition(lambda self: self.is_settled)
    @invariant()
    def no_forbidden_approval_stands(self):
        for packet_id in IDS:
            self.team.check_what_stands(packet_id)
        assert self.world.bot.faults.causes(self.world.now) == []

    def _then(self, bot_runs):
        self._step(bot_runs)
        if bot_runs:
            self.team.check_answers()
        if self.is_settled:
            self.recovered = len(self.world.crashes)

    def _showing(self, *labels):
        cards = [card for packet_id in IDS for card in self.world.cards(packet_id)]
        return [(card, label) for card in cards for label in labels if button(card, label)]

    def _pick(self, pick, *labels):
        showing = self._showing(*labels)
        return showing[pick % len(showing)]
