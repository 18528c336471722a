"""What is known of a packet. The bot stores this record and publishes it in state.json."""

import re
from dataclasses import KW_ONLY, dataclass
from decimal import Decimal
from enum import StrEnum, auto
from typing import NamedTuple

from gatebot.core.stored_names import stored_as

# The id of the first workspace. The others get random ones, so that a name used again revives no approval.
FIRST_WORKSPACE = ""
_NOTICE_ID = re.compile(r"notice-[\d-]{10}-[0-9a-f]{8}")


class State(StrEnum):
    WAITING = auto()
    APPROVED = auto()
    SHELVED = auto()
    MODIFY = auto()
    EXPIRED = auto()
    CLAIMED = auto()
    UNCONFIRMED = auto()
    DONE = auto()
    FAILED = auto()
    INVALID = auto()
    DUPLICATE = auto()
    IDLE = auto()
    ANSWERED = auto()
    SENT = auto()
    # Only the agent's commands report these; the bot never stores them.
    CHANGED = auto()
    PAUSED = auto()
    AMENDED = auto()
    MISSING = auto()


class Event(StrEnum):
    # From the folder.
    ASK = auto()
    REPEAT = auto()
    BREAK = auto()
    MEND = auto()
    RETURN = auto()
    WITHDRAW = auto()
    CHANGE = auto()
    NOTIFY = auto()
    # From the owner.
    APPROVE = auto()
    AMEND = auto()
    ANSWER = auto()
    SHELVE = auto()
    MODIFY = auto()
    ADD_WORDS = auto()
    REOPEN = auto()
    UNDO = auto()
    CONFIRM = auto()
    DROP = auto()
    RETRY = auto()
    HOLD = auto()
    GO_AHEAD = auto()
    # From the work.
    CLAIM = auto()
    SUCCEED = auto()
    FAIL = auto()
    DOUBT = auto()
    LET_THROUGH = auto()
    # A call was let through, and its time is over, or the next try has come, with no word of it.
    UNREPORTED = auto()
    LOSE_TRACK = auto()
    # What the owner approved is lost, so the agent's version is put to them again.
    ASK_AFRESH = auto()
    # The settings no longer allow its approval.
    REVOKE = auto()
    # Its entry says that the approval ended. The cause was lost with the record.
    VOID = auto()
    INTERRUPT = auto()
    # From the clock.
    DEADLINE = auto()
    LAPSE = auto()
    SILENCE = auto()
    OUTAGE = auto()


class Outcome(StrEnum):
    """What a run says became of an approval."""

    DONE = auto()
    FAILED = auto()
    UNKNOWN = auto()
    # A hook passed the call on, and its harness gives no outcome.
    LET_THROUGH = auto()


class Expects(StrEnum):
    """What a packet wants in place of an approval."""

    TEXT = auto()
    NUMBER = auto()
    CHOICE = auto()
    NOTHING = auto()


class Hold(StrEnum):
    """Why an approval waits for one more word from the owner."""

    OUTAGE = auto()
    OBJECTION = "question"


class PacketKey(NamedTuple):
    workspace: str
    id: str


OWNERS_EVENTS = (
    Event.AMEND,
    Event.ANSWER,
    Event.APPROVE,
    Event.SHELVE,
    Event.MODIFY,
    Event.ADD_WORDS,
    Event.REOPEN,
    Event.UNDO,
    Event.CONFIRM,
    Event.DROP,
    Event.RETRY,
    Event.GO_AHEAD,
)
# Someone has yet to act on these; all other states are at rest.
LIVE = (
    State.WAITING,
    State.APPROVED,
    State.MODIFY,
    State.CLAIMED,
    State.UNCONFIRMED,
    State.INVALID,
    State.ANSWERED,
)
# The owner has yet to answer these.
OPEN = (State.WAITING, State.UNCONFIRMED)


@dataclass(frozen=True)
class Person:
    """`role` is "delegate" for one who is no owner."""

    id: int
    name: str
    role: str = ""


@dataclass(frozen=True)
class Words:
    """What the owner typed or attached. `source` names the message, so that an edit can replace it.

    `quote` is the passage that they selected to reply to. It is not their own words.
    """

    text: str = ""
    files: tuple[str, ...] = ()
    source: str = ""
    quote: str = ""
    # The name of the delegate who said them, if no owner did.
    delegate: str = ""

    def __bool__(self) -> bool:
        return bool(self.text or self.files)

    def replaces(self, earlier: "Words") -> bool:
        return bool(self.source) and self.source == earlier.source


@dataclass(frozen=True)
class Answer:
    """`value` is the answer to a question. `standing` names the standing approval that gave this one."""

    by: Person
    at: float
    words: Words = Words()
    choice: str | None = None
    value: str | None = None
    standing: str | None = None
    # Where two must approve: the first of them.
    also_by: Person | None = None


@dataclass(frozen=True)
class ChangeRequest:
    revision: int
    words: Words


@dataclass(frozen=True)
class Attempt:
    """An approval that was taken up and has not been reported on."""

    approval: str
    revision: int


@dataclass(frozen=True)
class Spending:
    """What an agent said that it spent under an approval."""

    approval: str
    spent: Decimal
    currency: str | None


@dataclass(frozen=True)
class Amendment:
    """The owner's version of a revision: its fingerprint, amount and files, and those of them edited."""

    fingerprint: str
    amount: Decimal | None = None
    files: tuple[str, ...] = ()
    edited: tuple[str, ...] = ()


@dataclass(frozen=True)
class FirstApproval:
    """One of two. It approves nothing until another owner gives the same."""

    answer: Answer
    amendment: Amendment | None = None


@dataclass(frozen=True)
class CarriedOut:
    """A revision that was carried out or, unless `is_certain`, may have been."""

    revision: int
    at: float
    is_certain: bool = True


@dataclass(frozen=True)
class Report:
    """`approval` is the id of an entry: an approval, an answer or an instruction."""

    approval: str
    outcome: Outcome = Outcome.DONE
    note: str = ""
    spent: Decimal | None = None
    packet_id: str = ""
    # Given only if the packet names none.
    spent_currency: str | None = None


@dataclass(frozen=True)
class Packet:
    __pydantic_config__ = stored_as(change_requests="instructions")

    id: str
    workspace: str
    _: KW_ONLY
    state: State = State.IDLE
    turn: int = 0
    event: Event | None = None
    since: float = 0
    noticed_at: float = 0

    # The latest revision.
    revision: int = 0
    fingerprint: str = ""
    fingerprint_version: int = 1
    command_hash: str | None = None
    title: str = ""
    agent: str = ""
    action: str = ""
    is_plan: bool = False
    expects: Expects | None = None
    # For a call: who filed it, and the call itself if it is short.
    call_via: str = ""
    call_text: str = ""
    # What the call covers besides its id.
    covers: str = ""
    has_input: bool = False
    # Its front may never hear what became of it.
    may_go_unreported: bool = False
    urgent: bool = False
    amount: Decimal | None = None
    currency: str | None = None
    deadline: float | None = None
    sent_at: float | None = None

    # The folder, as last read. `unsent` is the fingerprint of content other than the latest revision's.
    present: bool = True
    status: str = ""
    unsent: str = ""
    error: str = ""
    refused: str = ""
    before_invalid: State | None = None
    before_missing: State | None = None
    duplicate_of: str = ""
    # The manifest's time and size when the folder last held the latest revision.
    manifest_stamp: str = ""
    # The folder holds packets and is none itself. `misplaced` are those in it that ask for an answer.
    is_group: bool = False
    misplaced: tuple[str, ...] = ()

    # The owner's word, and the work that followed it.
    answer: Answer | None = None
    change_requests: tuple[ChangeRequest, ...] = ()
    reasons: tuple[Words, ...] = ()
    # Set if shelving refuses its content for less than the usual time.
    shelved_until: float | None = None
    approval: str = ""
    amendment: Amendment | None = None
    lapses_at: float | None = None
    # When the card first showed this approval, and so its Undo button.
    undo_shown_at: float | None = None
    # Until then, a call's caller waits for the answer. An approval given meanwhile has no undo window.
    caller_waits_until: float = 0
    is_immediate: bool = False
    hold: Hold | None = None
    held_by: tuple[int, ...] = ()
    first: FirstApproval | None = None
    # An owner has had a say on it that left no entry.
    is_owners: bool = False
    attempts: tuple[Attempt, ...] = ()
    claimed_at: float | None = None
    # A run has claimed one of its approvals, so each later one needs a claim too.
    uses_claims: bool = False
    # It was reported on by a run that had not claimed it.
    was_unclaimed: bool = False
    spent: Decimal | None = None
    # Reports leave no entry, so after a restore the caps get these from state.json.
    overspending: tuple[Spending, ...] = ()
    note: str = ""
    # Its status says that it is finished, over content other than what was approved.
    strayed: bool = False

    @property
    def key(self) -> PacketKey:
        return PacketKey(self.workspace, self.id)

    @property
    def is_work(self) -> bool:
        """Whether an approval leaves something to be carried out. A plan only has to stand."""
        return not self.is_plan

    @property
    def has_made_id(self) -> bool:
        """Whether gatebot made its id, which then tells the owner nothing."""
        return bool(self.call_via or _NOTICE_ID.fullmatch(self.id))

    @property
    def approved_amount(self) -> Decimal | None:
        return self.amendment.amount if self.amendment else self.amount

    @property
    def is_overspent(self) -> bool:
        return self.spent is not None and self.spent > (self.approved_amount or 0)

    @property
    def wants_claim(self) -> bool:
        return self.state in (State.APPROVED, State.AMENDED) and self.is_work and not self.action

    @property
    def came_to_nothing(self) -> bool:
        """Whether the approval is known not to have taken effect. One in doubt may have spent its amount."""
        return self.event in (Event.FAIL, Event.OUTAGE) and not self.spent

    @property
    def gives_way_to_next_try(self) -> bool:
        """Whether, while it is claimed, the same call may be asked again."""
        is_standing = self.answer is not None and self.answer.standing is not None
        return bool(self.call_via) and (self.may_go_unreported or is_standing)

    def caller_waits(self, now: float) -> bool:
        return bool(self.call_via) and now < self.caller_waits_until

    def can_go_on(self, now: float) -> bool:
        """Whether Reopen or Try again could take it further."""
        return self.present and not self.past_deadline(now)

    def past_deadline(self, now: float) -> bool:
        return self.deadline is not None and now >= self.deadline
