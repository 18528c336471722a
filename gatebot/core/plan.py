"""What sets the approved plan apart from other packets.

Its approval leaves nothing to carry out. Its text never lapses, and stands while its next revision waits.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from gatebot.core.packet import Event, Packet, State

STEPS = {
    State.APPROVED: "It is the approved plan and needs no claim. Its text is in GATE.md.",
    State.WAITING: "Only this revision waits, so leave it alone. Any approved plan stands meanwhile.",
    State.SHELVED: "Only this revision is refused: do not ask for it again. Any approved plan stands.",
    State.EXPIRED: "Only this revision has expired. Any approved plan stands.",
    State.CHANGED: "This revision goes to the owner. Until it is approved, the plan in GATE.md stands.",
}
# The only events after which an approved plan no longer stands.
ENDED_BY = (Event.UNDO, Event.REVOKE)


@dataclass(frozen=True)
class Plan:
    """An approved plan, read from its snapshot. One with no `agent` is for all who have none of their own."""

    packet_id: str
    revision: int
    approved_at: float
    text: str
    owner_words: str = ""
    agent: str = ""


def is_plan_topic(topic: str | None) -> bool:
    return (topic or "").lower() == "plan"


def plans_for(agent: str, plans: Sequence[Plan]) -> tuple[Plan, ...]:
    """The one plan that this agent follows. A reader who names no agent gets them all."""
    if not agent:
        return tuple(plans)
    own = tuple(plan for plan in plans if plan.agent.casefold() == agent.casefold())
    return own or tuple(plan for plan in plans if not plan.agent)


def lapse_time(packet: Packet, claimable_until: float) -> float | None:
    """When an approval ends by itself."""
    return None if packet.is_plan else claimable_until


def effect_of_revising(packet: Packet) -> str:
    if packet.is_plan:
        return "asks for a new plan"
    return "voids the approval"


def special_step(packet: Packet) -> str | None:
    return STEPS.get(packet.state) if packet.is_plan else None
