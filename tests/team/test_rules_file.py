"""A rule that cannot be met stops the start."""

import pytest

from gatebot.core.errors import GateError
from gatebot.ops.doctor.team import check_team
from gatebot.store.policy import load_policy
from tests.support.world import OWNER, PARTNER
from tests.team.people import DELEGATE, RULES, SECOND, start_team


@pytest.mark.parametrize(
    ("rules", "cause"),
    [
        ("[[second_approval]]", "give over, workspaces or actions"),
        ("[[second_approval]]\nabove = { USD = 5 }", "above"),
        ("[[second_approvals]]\nover = { USD = 5 }", "second_approvals"),
        ("[second_approval]\nover = { USD = 5 }", "second_approval"),
        ("[[second_approval]]\nover = {}", "over"),
        ("[[second_approval]]\nover = 1000", "for each currency"),
        ("[[second_approval]]\nworkspaces = []", "workspaces"),
        ('[[second_approval]]\nworkspaces = ["shpo"]', 'no workspace "shpo"'),
        ('[[second_approval]]\nactions = ["pay"]', 'no action "pay"'),
        ("[delegates.cover]", "id"),
        ("[delegates.cover]\nid = 7\ntopic = ['ad']", "topic"),
        ("[delegates.cover]\nid = 7\ntopics = []", "topics"),
        ("[delegates.cover]\nid = 7\nfrom = 2027-02-02\nuntil = 2027-02-01", "from is after until"),
        (f"[delegates.cover]\nid = {OWNER.id}", "also an owner"),
        (DELEGATE + DELEGATE.replace("assistant", "twin"), "another delegate"),
    ],
)
async def test_a_mistake_is_named(stopped_world, rules, cause):
    with pytest.raises(GateError, match=cause):
        await start_team(stopped_world, rules)


@pytest.mark.parametrize("owners", [(OWNER,), (OWNER, OWNER)])
async def test_a_rule_is_not_dropped_with_its_second_owner(stopped_world, owners):
    with pytest.raises(GateError, match="takes two"):
        await start_team(stopped_world, SECOND, owners)


async def test_a_team_needs_a_group(stopped_world):
    (stopped_world.home / "actions.toml").write_text(DELEGATE)
    with pytest.raises(GateError, match="need a group"):
        await stopped_world.start()


def test_letter_case_a_bom_and_crlf_change_nothing(tmp_path):
    clean, typed = tmp_path / "clean.toml", tmp_path / "typed.toml"
    clean.write_text(RULES)
    text = RULES.replace("up_to", "Up_To").replace("over", "OVER").replace("USD", "usd")
    typed.write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    assert load_policy(typed) == load_policy(clean)


async def test_doctor_says_the_rules_in_words(team):
    said = str(list(check_team(team.settings, (OWNER.id, PARTNER.id), [])))
    assert "assistant (user 4444) may answer cards on ad, for up to 50.00 USD each, with no action." in said
    assert "Two owners must approve anything over 1,000.00 USD" in said
