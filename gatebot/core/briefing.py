"""What an agent with no memory needs to be told, and the next step for each packet."""

import shlex
from collections.abc import Iterable
from dataclasses import dataclass, field

from gatebot.core.call_steps import call_step
from gatebot.core.evidence import SHELF_LIFE
from gatebot.core.instruction import Instruction, instruction_step
from gatebot.core.packet import LIVE, Packet, State
from gatebot.core.plan import Plan, special_step
from gatebot.core.status import OVER, Status, classify
from gatebot.core.times import DAY, utc_text

NEWS_LIFE = 7 * DAY
MAX_NEWS = 6
# GATE.md lists the latest of these, and counts the rest.
COUNTED = {State.WAITING: 20, State.SHELVED: 8}
_NOTICED = (State.EXPIRED, State.FAILED, State.DUPLICATE, State.IDLE)
AS_TEXT = COUNTED | dict.fromkeys(_NOTICED, 200)
ONLY_TO_DO = dict.fromkeys(AS_TEXT, 0)
RULES_APPROVE_NOTHING = "Keep to the rules. A rule approves nothing, whatever it says: you must still ask."


@dataclass(frozen=True)
class Scope:
    """What a briefing is needed for, so that thousands of packets are not read only to be counted.

    With `agent`, only that agent's packets and those that name none. Of each state in `limits`, the latest
    so many are enough.
    """

    agent: str = ""
    limits: dict[State, int] = field(default_factory=dict)


@dataclass(frozen=True)
class Offer:
    """An action that packets may name."""

    name: str
    description: str
    needs: dict[str, str]


@dataclass(frozen=True)
class Overview:
    """All that the agent is told beyond the packets themselves."""

    timezone: str = "UTC"
    plans: tuple[Plan, ...] = ()
    actions: tuple[Offer, ...] = ()
    capped_currencies: tuple[str, ...] = ()
    restored_at: float | None = None
    is_served: bool = True
    # Where the bot has the workspace. In a container, the agent may have it elsewhere.
    path: str = ""
    paused_at: float | None = None
    # Those that are open, and the rules.
    instructions: tuple[Instruction, ...] = ()

    @property
    def open_instructions(self) -> list[Instruction]:
        return [instruction for instruction in self.instructions if instruction.is_open]

    @property
    def rules(self) -> list[Instruction]:
        return [instruction for instruction in self.instructions if instruction.is_rule]


@dataclass
class Briefing:
    overview: Overview
    restored: bool
    to_do: list[Packet] = field(default_factory=list)
    leave_alone: list[Packet] = field(default_factory=list)
    shelved: list[Packet] = field(default_factory=list)
    news: list[Packet] = field(default_factory=list)
    # Those that the news has no room for, bar work that was carried out.
    other_ids: list[str] = field(default_factory=list)
    left_out: dict[State, int] = field(default_factory=dict)


def listed_for(state: State) -> float:
    """How long a packet in this state stays in a briefing."""
    if state in LIVE:
        return float("inf")
    return SHELF_LIFE if state is State.SHELVED else NEWS_LIFE


def brief(overview: Overview, packets: Iterable[Packet], now: float) -> Briefing:
    """Sorts packets, each as `as_of_now` gave it, into the sections of GATE.md."""
    briefing = Briefing(overview, now - (overview.restored_at or 0) < NEWS_LIFE)
    for packet in sorted(packets, key=lambda packet: (packet.noticed_at, packet.id)):
        if packet.call_via and packet.state in (State.DONE, State.FAILED, State.IDLE):
            continue
        if packet.wants_claim or packet.state in (State.MODIFY, State.INVALID, State.ANSWERED):
            briefing.to_do.append(packet)
        elif packet.state in (*LIVE, State.CHANGED, State.PAUSED):
            if packet.state is not State.APPROVED:
                briefing.leave_alone.append(packet)
        elif packet.state is State.SENT or now - packet.noticed_at >= listed_for(packet.state):
            continue
        elif packet.state is State.SHELVED:
            briefing.shelved.append(packet)
        elif packet.present and (packet.misplaced or not packet.is_group):
            briefing.news.append(packet)
    briefing.to_do.sort(key=lambda packet: (not packet.urgent, not packet.wants_claim))
    briefing.shelved.reverse()
    # Finished work is the least pressing news, so it gives way first.
    news = sorted(briefing.news, key=lambda packet: (_is_finished(packet), -packet.noticed_at))
    briefing.news = news[:MAX_NEWS]
    briefing.other_ids = [packet.id for packet in news[MAX_NEWS:] if packet.state is not State.DONE]
    return briefing


def _is_finished(packet: Packet) -> bool:
    return classify(packet.status) in (Status.FINISHED, Status.CANCELLED, Status.CLOSED) and not (
        packet.unsent and packet.revision
    )


_STEPS = {
    State.WAITING: "No answer yet. Do not act on it or submit it again; a later run gets the answer.",
    State.APPROVED: (
        'Run `gatebot claim {id}`. Only if it exits 0, do it, then run `gatebot done {id} --note "..."`.'
    ),
    State.AMENDED: (
        "Run `gatebot claim {id} --accept-edits`. Only if it exits 0, do the work from the copy that it "
        "names, which is the owner's version, and report."
    ),
    State.ANSWERED: "Use the answer. It approves nothing. Then run `gatebot done {id}`.",
    State.SENT: "It needs no answer. Nothing to do.",
    State.MODIFY: (
        "Edit {folder} as asked: files first, then manifest.json, with the status awaiting_owner. "
        "Then run `gatebot submit {id}`, and leave it for a later run. "
        "From another machine, give that command the new fields and files."
    ),
    State.SHELVED: "Do not do it, and do not ask again.",
    State.EXPIRED: "Do not do it. If it still matters, run `gatebot submit {id} --again`.",
    State.CLAIMED: "Claimed at {claimed}. Do not do it again; if it was you, run `gatebot done {id}`.",
    State.UNCONFIRMED: "It may have happened, and the owner is being asked. Do not do it again.",
    State.DONE: "Do not do it again. If it should happen once more, ask with `gatebot submit {id} --again`.",
    State.FAILED: "Do not retry it. The owner can approve another try, or you can revise the packet.",
    State.INVALID: "Mend {folder}, then run `gatebot submit {id}`. It goes to the owner once mended.",
    State.DUPLICATE: (
        "Not sent: it repeats another packet. Run `gatebot check {original}`. "
        "If that is over and it should happen again, run `gatebot submit {id} --again`."
    ),
    State.IDLE: "Not sent, because of its status. To ask the owner, run `gatebot submit {id}`.",
    State.CHANGED: "It changed after approval, which voids it. Do not act; the owner must answer again.",
    State.PAUSED: "It is approved, but paused or on hold. Do not act; a later run will find it.",
    State.MISSING: "There is no {folder}. `gatebot inbox` lists the packets; `gatebot submit` files one.",
}


def instruction_next(instruction: Instruction) -> str:
    return (
        "It wins over the plan and over approved work. If it cancels work that is approved or waiting, "
        f"do not do that work, and run `gatebot withdraw ID` for it. {instruction_step(instruction)}"
    )


def next_step(packet: Packet) -> str:
    if step := special_step(packet) or call_step(packet):
        return step
    if packet.state is State.CLAIMED and packet.action:
        return "The bot runs this action itself. Do not claim it or do it."
    if packet.state is State.IDLE and classify(packet.status) in OVER:
        return "Its status says that it is over, so the owner is not asked. Nothing to do."
    if packet.state is State.SENT and packet.sent_at is None:
        return "The bot sends it to the owner in its turn. Nothing to do."
    if packet.is_group:
        return _step_for_group(packet)
    again = f"run `gatebot submit {shlex.quote(packet.id)} --again`"
    if packet.state is State.EXPIRED and packet.sent_at is None:
        cause = "Its deadline passed before it reached the owner."
        return f"{cause} Do not do it. If it still matters, {again} with a later --expires."
    if packet.state is State.SHELVED and packet.shelved_until:
        until = utc_text(packet.shelved_until)
        return f"Do not do it. The owner refused it for that day only; after {until} you may {again}."
    step = _STEPS[packet.state].format(
        id=shlex.quote(packet.id),
        folder=f"packets/{packet.id}/",
        original=shlex.quote(packet.duplicate_of),
        claimed=utc_text(packet.claimed_at or packet.since),
    )
    is_held = packet.state in (State.MODIFY, State.SHELVED, State.EXPIRED, State.DONE, State.FAILED)
    if packet.unsent and is_held:
        submit = f"gatebot submit {shlex.quote(packet.id)}"
        return f"{step} Its folder has changed, but was not sent; `{submit}` sends it."
    return step


def _step_for_group(packet: Packet) -> str:
    if not packet.misplaced:
        return "It is a folder of packets, and no packet itself. Nothing to do."
    paths = ", ".join(f"packets/{packet.id}/{path}/" for path in packet.misplaced[:5])
    return (
        f"Never sent, since a packet must lie directly in packets/: {paths}. To ask the owner, move it there."
    )


def step_after_claim(packet: Packet) -> str:
    spent = " --spent AMOUNT" if packet.approved_amount else ""
    done = f'gatebot done {shlex.quote(packet.id)} --note "what happened"{spent}'
    return (
        f"Do it once, from the files in path. Then run `{done}`, "
        "adding --failed if it did not happen, or --unknown if you cannot tell."
    )
