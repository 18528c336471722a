"""The caps in the marketing package's policy.yaml are not gatebot's, and the owner is told."""

import pytest

from gatebot.ops.marketing_policy import unenforced_caps_notice
from gatebot.store.policy import load_policy

POLICY = """\
currency: EUR
budget:
  # owner_monthly_cap: 900
  launch_exception: {approved: true, total: 400}
  owner_monthly_cap: 1250.50  # raised in May
campaigns:
  - id: spring
    lifetime_budget: 400
"""
LINE = "EUR = { monthly = 1250.50 }"


@pytest.mark.parametrize("is_alone", [True, False])
@pytest.mark.parametrize("text", [POLICY, "\ufeff" + POLICY.replace("\n", "\r\n")], ids=["plain", "windows"])
async def test_the_lines_shown_set_the_cap_and_end_the_notice(home, workspace, text, is_alone):
    (workspace / "policy.yaml").write_bytes(text.encode())
    notice = unenforced_caps_notice(home, workspace, "my.shop", is_alone)
    home.actions.write_text(notice.partition("\n")[2])
    assert load_policy(home.actions).caps_for("my.shop")["EUR"].monthly == 1250.5
    assert unenforced_caps_notice(home, workspace, "my.shop", is_alone) is None


@pytest.mark.parametrize("data", [b"rules: []", b"\xff\x00", b"#" * 2**19], ids=["other", "binary", "large"])
async def test_another_policy_file_is_passed_over(home, workspace, data):
    (workspace / "policy.yaml").write_bytes(data)
    assert unenforced_caps_notice(home, workspace) is None


async def test_doctor_says_so(cli, home, workspace, server):
    (workspace / "policy.yaml").write_text(POLICY)
    out = (await cli("doctor")).out
    assert "not enforced" in out
    assert LINE in out


async def test_the_first_run_says_so(running):
    (running.workspace / "policy.yaml").write_text(POLICY)
    await running.start()
    assert LINE in running.output
