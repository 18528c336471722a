"""Who may do what. Whatever this does not grant is refused."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from enum import Enum, auto

from gatebot.core.names import applies_to
from gatebot.core.packet import Event, Packet, Person
from gatebot.core.team import Delegate, SecondApproval

DELEGATE = "delegate"


class Act(Enum):
    APPROVE = auto()
    # Shelve, Modify, an edit, or the answer to a question.
    ANSWER = auto()
    UNDO = auto()
    # Reopen an answer, or add words to it.
    RECONSIDER = auto()
    OBJECT = auto()
    LIFT_HOLD = auto()
    PAUSE = auto()
    SEE_PENDING = auto()
    MANAGE = auto()


_ACTS = {
    **dict.fromkeys((Event.APPROVE, Event.AMEND), Act.APPROVE),
    **dict.fromkeys((Event.SHELVE, Event.MODIFY, Event.ANSWER), Act.ANSWER),
    **dict.fromkeys((Event.REOPEN, Event.ADD_WORDS), Act.RECONSIDER),
    Event.UNDO: Act.UNDO,
    Event.GO_AHEAD: Act.LIFT_HOLD,
}


@dataclass(frozen=True)
class Team:
    owners: Sequence[int]
    delegates: Mapping[str, Delegate]
    second_approvals: Sequence[SecondApproval]

    @property
    def has_rules(self) -> bool:
        return bool(self.delegates or self.second_approvals)

    def delegate(self, user_id: int) -> Delegate | None:
        return next((one for one in self.delegates.values() if one.id == user_id), None)

    def includes(self, user_id: int) -> bool:
        return user_id in self.owners or self.delegate(user_id) is not None


@dataclass(frozen=True)
class Subject:
    """A packet, with any edits. `is_owners` says that an owner has answered or held a revision of it."""

    packet: Packet
    workspace: str
    topic: str
    is_owners: bool = False

    @property
    def amount(self) -> Decimal:
        return max(self.packet.amount or Decimal(0), self.packet.approved_amount or Decimal(0))


def act_of(event: Event) -> Act:
    return _ACTS.get(event, Act.MANAGE)


def may(team: Team, user_id: int, act: Act, day: date, subject: Subject | None = None) -> bool:
    if user_id in team.owners:
        return True
    delegate = team.delegate(user_id)
    if not delegate or not delegate.is_on_duty(day):
        return False
    if act in (Act.OBJECT, Act.PAUSE, Act.SEE_PENDING):
        return True
    if subject is None:
        return False
    packet = subject.packet
    is_own = packet.answer is not None and packet.answer.by.id == user_id
    is_theirs = not subject.is_owners and _is_in_scope(delegate, subject)
    granted = {
        Act.APPROVE: is_theirs and not needs_two(team, subject),
        Act.ANSWER: is_theirs,
        Act.UNDO: is_own,
        Act.RECONSIDER: is_own and is_theirs,
        Act.LIFT_HOLD: packet.held_by == (user_id,),
    }
    return granted.get(act, False)


def needs_two(team: Team, subject: Subject) -> bool:
    return not subject.packet.expects and any(_applies(rule, subject) for rule in team.second_approvals)


def is_held_by_another_owner(team: Team, packet: Packet, user_id: int) -> bool:
    """Where two owners must say yes, one cannot overrule the other's doubt."""
    if not (packet.answer and packet.answer.also_by):
        return False
    return any(holder != user_id and holder in team.owners for holder in packet.held_by)


def are_entitled(team: Team, by: Person, also_by: Person | None, day: date, subject: Subject) -> bool:
    """Whether today's settings allow an approval that these people gave on `day`."""
    if needs_two(team, subject) and not (also_by and also_by.id != by.id and also_by.id in team.owners):
        return False
    return may(team, by.id, Act.APPROVE, day, subject)


def _is_in_scope(delegate: Delegate, subject: Subject) -> bool:
    packet = subject.packet
    if packet.call_via or packet.is_plan or (packet.action and packet.action not in delegate.actions):
        return False
    if subject.amount > delegate.up_to.get(packet.currency or "", 0):
        return False
    return applies_to(delegate.workspaces, subject.workspace) and applies_to(delegate.topics, subject.topic)


def _applies(rule: SecondApproval, subject: Subject) -> bool:
    packet = subject.packet
    # A currency that it does not list has a limit of nothing.
    if rule.over and subject.amount <= rule.over.get(packet.currency or "", 0):
        return False
    return applies_to(rule.workspaces, subject.workspace) and applies_to(rule.actions, packet.action)
