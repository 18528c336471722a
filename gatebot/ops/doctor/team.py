"""The rules for delegates and second approvals, in plain words."""

from collections.abc import Iterator, Sequence

from gatebot.core.team import delegate_scope, second_approval_scope
from gatebot.ops.doctor.finding import Finding, fail, ok
from gatebot.settings import Settings
from gatebot.store.home import Home
from gatebot.store.policy import load_policy, team_problems
from gatebot.store.records import Registration


def check_team(settings: Settings, owners: Sequence[int], served: list[Registration]) -> Iterator[Finding]:
    policy = load_policy(Home(settings.home).actions)
    for problem in team_problems(policy, owners, settings.chat_id, [one.name for one in served]):
        yield fail("Team", f"The bot will not start: {problem}")
    for name, delegate in policy.delegates.items():
        yield ok("Team", f"{name} (user {delegate.id}) may answer {delegate_scope(delegate)}.")
    for rule in policy.second_approval:
        yield ok("Team", f"Two owners must approve anything {second_approval_scope(rule)}.")
