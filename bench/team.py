"""Cards and taps in a group, under a delegate and a rule for second approvals. They have no targets."""

from bench.report import Report
from bench.rig import OWNER, Rig, until
from bench.timing import Figures, medians, pause, shell_to_card, tap_to_entry, timed
from gatebot.demo.botapi import Person
from gatebot.demo.botapi.chat import Chat

SAMPLES = 7
_GROUP = -500
_PARTNER, _ASSISTANT = Person(4343, "Partner"), Person(4444, "Assistant")
_RULES = f"""
[delegates.assistant]
id = {_ASSISTANT.id}
up_to = {{ USD = 50 }}

[[second_approval]]
over = {{ USD = 1000 }}
"""


async def time_a_team(report: Report, label: str, rig: Rig) -> None:
    """It leaves the bot in the group."""
    await rig.stop()
    group = rig.tg.chats[_GROUP] = Chat(_GROUP, "group", "Shop", [OWNER, _PARTNER, _ASSISTANT])
    # Telegram's limit on a group's messages would only add waiting.
    group.allowance = None
    rig.chat_id, rig.owners = _GROUP, [OWNER, _PARTNER]
    with (rig.root / "home/actions.toml").open("a") as file:
        file.write(_RULES)
    await rig.start()
    await rig.rest()
    for name, took in medians([await _round(rig, number) for number in range(SAMPLES)]).items():
        report.note(f"{label}: {name}", f"{took:.0f} ms")


async def _round(rig: Rig, number: int) -> Figures:
    times = {}
    times["a manifest, to a team's card"], small = await shell_to_card(rig, f"small-{number}")
    times["a delegate's tap, to its entry"] = await tap_to_entry(rig, small, _ASSISTANT)
    _, large = await shell_to_card(rig, f"large-{number}", "2500 USD")
    await pause()
    tap = rig.tg.tap(OWNER, large, "Approve")
    times["a first approval, to its reply"] = await timed(until(lambda: tap.answered))
    await until(lambda: large.edits)
    times["a second approval, to its entry"] = await tap_to_entry(rig, large, _PARTNER)
    return times
