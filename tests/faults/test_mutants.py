"""These tests can fail: take out a safeguard, and both the cycle and the state machine object."""

import inspect
import textwrap
from dataclasses import replace

import pytest

from gatebot.core import lifecycle, standing
from gatebot.core.call import Call
from gatebot.core.content import Content
from gatebot.core.packet import State
from gatebot.service import claim, decide, recovery, team
from gatebot.store.packet_writer import save_packet
from gatebot.sync.claims import Claims
from gatebot.telegram.api import Telegram
from gatebot.telegram.inbound import router
from tests.faults.crashes import Crashing, Point
from tests.faults.cycle import Cycles
from tests.faults.in_charge import InCharge
from tests.faults.machine import explore
from tests.faults.share import EVERY, IS_FULL
from tests.faults.stepped import serving
from tests.faults.team_machine import TeamPromises
from tests.faults.teamwork import Teamwork
from tests.faults.two_workspaces import TwoWorkspaces

pytestmark = pytest.mark.usefixtures("crash_points")


def without_the_turn_check(monkeypatch):
    """Every button passes for one of the packet's present turn."""
    on_tap = router.on_tap

    async def on_any_turn(exchange, tap):
        if card := await exchange.tx.cards.get(tap.data.ref):
            packet = await exchange.packet(card.packet_key)
            tap = replace(tap, data=replace(tap.data, number=packet.turn))
        await on_tap(exchange, tap)

    monkeypatch.setattr(router, "on_tap", on_any_turn)


def without_spending(monkeypatch):
    """A claim leaves the approval as it was."""

    async def answer_and_forget(claims, name):
        answer = await recorded_reply(claims, name)
        async with claims._service.begin() as unit:
            if approval := await unit.tx.approvals.spent_by("", name):
                await unit.tx.approvals.put(replace(approval, claimed_by=None))
                packet = await unit.tx.packets.require(*approval.packet_key)
                await save_packet(unit.tx, replace(packet, state=State.APPROVED, undo_shown_at=0))
        return answer

    recorded_reply = Claims.recorded_reply
    monkeypatch.setattr(Claims, "recorded_reply", answer_and_forget)


def confirming_before_the_commit(monkeypatch):
    """As PTB's own polling does."""
    fetch = Telegram.updates

    async def fetch_and_confirm(telegram, offset, wait):
        if updates := await fetch(telegram, offset, wait):
            await fetch(telegram, updates[-1]["update_id"] + 1, 0)
        return updates

    monkeypatch.setattr(Telegram, "updates", fetch_and_confirm)


def rewrite(monkeypatch, function, old, new):
    """Changes a function's source in memory, for all that have imported it."""
    source = textwrap.dedent(inspect.getsource(function))
    assert source.count(old) == 1, f"{function.__qualname__} has changed; bring its mutant up to date"
    made = {}
    exec(source.replace(old, new), function.__globals__, made)
    mutant = made[function.__name__]
    mutant = getattr(mutant, "fget", None) or getattr(mutant, "func", mutant)
    monkeypatch.setattr(function, "__code__", mutant.__code__)


NOT_THE_OWNERS = "has an entry that is doubled, or is not the owner's word"
# The cycle that must object, its complaint, and the change.
REWRITES = {
    "pause": (
        InCharge,
        "granted while paused",
        (claim.obstacle, " or await unit.is_paused(packet.workspace)", ""),
    ),
    "accept edits": (
        InCharge,
        "amended content went to a plain claim",
        (claim.obstacle, "packet.amendment and not accepts_edits", "False"),
    ),
    "once a day": (
        InCharge,
        f"day-3-again {NOT_THE_OWNERS}",
        (standing.Standing.covers, "self.is_call or", "True or"),
    ),
    "a standing approval's content": (
        InCharge,
        f"other {NOT_THE_OWNERS}",
        (Content.key.func, "(fields, self.files)", '({"title": manifest.title}, self.files)'),
    ),
    "a call's arguments": (
        TwoWorkspaces,
        "a call with other arguments",
        (Call.id.fget, "self._identity()", "self._replace(arguments={})._identity()"),
    ),
    "a call's folder": (
        TwoWorkspaces,
        "a call with other folder",
        (Call.id.fget, "self._identity()", "self._replace(folder='')._identity()"),
    ),
    "workspaces apart": (
        TwoWorkspaces,
        NOT_THE_OWNERS,
        (decide.current, "require(*key)", "require('', key[1])"),
    ),
}


@pytest.mark.parametrize("name", REWRITES)
async def test_a_cycle_catches_a_changed_safeguard(tmp_path, monkeypatch, name):
    cycle, complaint, change = REWRITES[name]
    rewrite(monkeypatch, *change)
    with pytest.raises(AssertionError, match=complaint):
        await play(tmp_path, cycle=cycle)


NO_CHECK_AT_START = (team.apply_todays_rules, "not await is_still_allowed(unit, packet)", "False")
_RIGHTS_CHECK = "if not await allowed(unit, answer.by.id, act, packet):"
# The complaint, and the changes.
TEAM_REWRITES = {
    "rights": ("recorded without the right", [(decide.decide, f"\n    {_RIGHTS_CHECK}", "\n    if False:")]),
    "rights after an edit": (
        "recorded without the right.*amended",
        [(decide.decide, f"\n        {_RIGHTS_CHECK}", "\n        if False:")],
    ),
    "a second approval": (
        "recorded without the right",
        [(decide.decide, "await takes_two(unit, packet)", "False")],
    ),
    "one owner counted twice": (
        "recorded without the right",
        [(decide._approve_as_one_of_two, "first.by.id == answer.by.id", "False")],
    ),
    "the count after a revision": (
        "a yes was counted that does not stand",
        [(lifecycle.advance, "first=None", "first=None if event is Event.APPROVE else packet.first")],
    ),
    "the count after a restore": (
        "a yes was counted that does not stand",
        [(recovery.doubt_what_was_under_way, "await clear_count(unit, packet)", "pass")],
    ),
    # The check at spending still refuses the claim, or this would get the next one's complaint.
    "the check at start-up": ("the rules forbid still stands", [NO_CHECK_AT_START]),
    # It stands behind the one at start-up, so both must go.
    "the check at spending": (
        "spent without the right",
        [NO_CHECK_AT_START, (claim.obstacle, "not await is_still_allowed(unit, packet)", "False")],
    ),
}


@pytest.mark.parametrize("name", TEAM_REWRITES)
async def test_the_teams_cycle_catches_a_changed_safeguard(tmp_path, monkeypatch, name):
    complaint, changes = TEAM_REWRITES[name]
    for change in changes:
        rewrite(monkeypatch, *change)
    with pytest.raises(AssertionError, match=complaint):
        await play(tmp_path, cycle=Teamwork)


@pytest.mark.parametrize("name", ["rights", "one owner counted twice"])
def test_the_teams_state_machine_catches_a_changed_safeguard(monkeypatch, figures, name):
    complaint, [change] = TEAM_REWRITES[name]
    rewrite(monkeypatch, *change)
    moves = None if IS_FULL and EVERY == 1 else ["people_approve", "agent_asks"]
    with pytest.raises(AssertionError, match=complaint):
        explore(figures, 0, runs=500, shrink=False, only=moves, model=TeamPromises)


async def play(root, plan=(), cycle=Cycles):
    async with serving(Crashing(root, plan)) as world:
        await cycle(world).play("spring")
    return world


@pytest.mark.parametrize(
    ("mutate", "complaint"),
    [(without_the_turn_check, "is not the owner's word"), (without_spending, "claimed twice")],
)
async def test_the_cycle_catches_a_missing_safeguard(tmp_path, monkeypatch, mutate, complaint):
    mutate(monkeypatch)
    with pytest.raises(AssertionError, match=complaint):
        await play(tmp_path)


async def test_a_crash_catches_confirming_before_the_commit(tmp_path, monkeypatch):
    confirming_before_the_commit(monkeypatch)
    points = (await play(tmp_path / "undisturbed")).points
    first_toast = points.index(Point("bot: answerCallbackQuery", 0))
    commits = [point for point in points[:first_toast] if point.effect == "bot: commit"]

    with pytest.raises(AssertionError, match="never came"):  # noqa: PT012
        for commit in reversed(commits):
            await play(tmp_path / str(commit.nth), [(commit, False)])


@pytest.mark.parametrize(
    ("mutate", "complaint", "moves"),
    [
        (
            without_the_turn_check,
            "not the owner's word",
            ["owner_taps_what_shows", "phone_sends_old_taps_again"],
        ),
        (without_spending, "used twice", ["owner_approves", "agent_claims_all_it_can"]),
        (confirming_before_the_commit, "a tap was lost", ["owner_taps_what_shows", "bot_crashes_on_a_tap"]),
    ],
    ids=["turn check", "spending", "commit before confirm"],
)
def test_the_state_machine_catches_a_missing_safeguard(monkeypatch, figures, mutate, complaint, moves):
    """A share narrows the search to a few moves; the full run gives no hint."""
    mutate(monkeypatch)
    with pytest.raises(AssertionError, match=complaint):
        explore(figures, 0, runs=500, shrink=False, only=None if IS_FULL and EVERY == 1 else moves)
