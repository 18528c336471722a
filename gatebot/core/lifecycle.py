"""The life cycle: one table of what each event does to each state."""

from dataclasses import dataclass, replace
from enum import StrEnum, auto

from gatebot.core.call import Call
from gatebot.core.content import Content, Reading
from gatebot.core.json_writing import inline
from gatebot.core.packet import Answer, Attempt, ChangeRequest, Event, Packet, State
from gatebot.core.plan import is_plan_topic
from gatebot.core.text import one_line


class Decision(StrEnum):
    APPROVED = auto()
    SHELVED = auto()
    MODIFY = auto()
    REOPENED = auto()
    EXPIRED = auto()
    SUPERSEDED = auto()
    AMENDED = auto()
    ANSWERED = auto()
    # These are about no packet.
    INSTRUCTION = auto()
    RULE = auto()
    RULE_ENDED = auto()
    PAUSED = auto()
    RESUMED = auto()


@dataclass(frozen=True)
class Transition:
    """`to` is None for "as before it broke or went missing". `entry` goes into decisions.json."""

    to: State | None
    entry: Decision | None = None


S, E, D = State, Event, Decision
ABOUT_NO_PACKET = (D.INSTRUCTION, D.RULE, D.RULE_ENDED, D.PAUSED, D.RESUMED)
_UNCOMMITTED = (
    S.WAITING,
    S.SHELVED,
    S.MODIFY,
    S.EXPIRED,
    S.UNCONFIRMED,
    S.DONE,
    S.FAILED,
    S.DUPLICATE,
    S.IDLE,
    S.ANSWERED,
    S.SENT,
)

# fmt: off
_TABLE = (
    (_UNCOMMITTED,                       E.ASK,         Transition(S.WAITING)),
    (_UNCOMMITTED,                       E.REPEAT,      Transition(S.DUPLICATE)),
    (_UNCOMMITTED,                       E.BREAK,       Transition(S.INVALID)),
    ((S.INVALID,),                       E.MEND,        Transition(None)),
    ((S.IDLE,),                          E.RETURN,      Transition(None)),
    ((S.WAITING, S.MODIFY, S.DUPLICATE), E.WITHDRAW,    Transition(S.IDLE)),
    ((S.WAITING,),                       E.APPROVE,     Transition(S.APPROVED, D.APPROVED)),
    ((S.WAITING,),                       E.AMEND,       Transition(S.APPROVED, D.AMENDED)),
    ((S.WAITING,),                       E.ANSWER,      Transition(S.ANSWERED, D.ANSWERED)),
    ((S.WAITING,),                       E.NOTIFY,      Transition(S.SENT)),
    ((S.ANSWERED,),                      E.REOPEN,      Transition(S.WAITING, D.REOPENED)),
    ((S.ANSWERED,),                      E.WITHDRAW,    Transition(S.IDLE)),
    ((S.ANSWERED,),                      E.SUCCEED,     Transition(S.DONE)),
    ((S.WAITING,),                       E.SHELVE,      Transition(S.SHELVED, D.SHELVED)),
    ((S.WAITING,),                       E.MODIFY,      Transition(S.MODIFY, D.MODIFY)),
    ((S.WAITING,),                       E.DEADLINE,    Transition(S.EXPIRED, D.EXPIRED)),
    ((S.SHELVED,),                       E.ADD_WORDS,   Transition(S.SHELVED, D.SHELVED)),
    ((S.MODIFY,),                        E.ADD_WORDS,   Transition(S.MODIFY, D.MODIFY)),
    ((S.SHELVED, S.MODIFY, S.EXPIRED),   E.REOPEN,      Transition(S.WAITING, D.REOPENED)),
    ((S.APPROVED,),                      E.CLAIM,       Transition(S.CLAIMED)),
    ((S.APPROVED,),                      E.UNDO,        Transition(S.WAITING, D.REOPENED)),
    ((S.APPROVED,),                      E.LAPSE,       Transition(S.EXPIRED, D.EXPIRED)),
    # Ahead of the other ways to be superseded, as a replay takes the first that fits.
    ((S.APPROVED,),                      E.VOID,        Transition(S.IDLE, D.SUPERSEDED)),
    ((S.APPROVED,),                      E.CHANGE,      Transition(S.IDLE, D.SUPERSEDED)),
    ((S.APPROVED,),                      E.WITHDRAW,    Transition(S.IDLE, D.SUPERSEDED)),
    ((S.APPROVED,),                      E.BREAK,       Transition(S.INVALID, D.SUPERSEDED)),
    ((S.APPROVED,),                      E.SUCCEED,     Transition(S.DONE)),
    ((S.APPROVED,),                      E.FAIL,        Transition(S.FAILED)),
    ((S.APPROVED,),                      E.HOLD,        Transition(S.APPROVED)),
    ((S.APPROVED,),                      E.GO_AHEAD,    Transition(S.APPROVED)),
    ((S.APPROVED, S.CLAIMED),            E.LOSE_TRACK,  Transition(S.UNCONFIRMED)),
    ((S.APPROVED, S.CLAIMED),            E.DOUBT,       Transition(S.UNCONFIRMED)),
    ((S.CLAIMED, S.UNCONFIRMED),         E.SUCCEED,     Transition(S.DONE)),
    ((S.CLAIMED, S.UNCONFIRMED),         E.FAIL,        Transition(S.FAILED)),
    ((S.FAILED, S.WAITING, S.EXPIRED),   E.SUCCEED,     Transition(S.DONE)),
    ((S.CLAIMED,),                       E.LET_THROUGH, Transition(S.DONE)),
    ((S.CLAIMED,),                       E.UNREPORTED,  Transition(S.EXPIRED)),
    ((S.MODIFY,),                        E.DEADLINE,    Transition(S.EXPIRED)),
    ((S.CLAIMED,),                       E.SILENCE,     Transition(S.UNCONFIRMED)),
    ((S.CLAIMED, S.APPROVED),            E.INTERRUPT,   Transition(S.UNCONFIRMED)),
    ((S.APPROVED,),                      E.OUTAGE,      Transition(S.UNCONFIRMED)),
    ((S.APPROVED,),                      E.REVOKE,      Transition(S.WAITING, D.SUPERSEDED)),
    ((S.APPROVED,),                      E.ASK_AFRESH,  Transition(S.WAITING)),
    ((S.UNCONFIRMED, S.FAILED),          E.ASK_AFRESH,  Transition(S.WAITING)),
    ((S.UNCONFIRMED, S.FAILED),          E.CONFIRM,     Transition(S.DONE)),
    ((S.UNCONFIRMED, S.FAILED),          E.DROP,        Transition(S.FAILED)),
    ((S.UNCONFIRMED, S.FAILED),          E.RETRY,       Transition(S.APPROVED, D.APPROVED)),
)
# fmt: on
TRANSITIONS = {(state, event): transition for states, event, transition in _TABLE for state in states}

# These leave the owner's answer as it is, so the buttons that go with it must still work.
_KEEP_THE_TURN = (E.ADD_WORDS, E.HOLD, E.GO_AHEAD)
_ONLY_FOR_REQUESTS = (E.APPROVE, E.AMEND, E.MODIFY, E.RETRY)
# Reopen or Try again takes a packet on from these, but only while its folder is there.
NEED_THE_FOLDER = (S.SHELVED, S.MODIFY, S.EXPIRED, S.ANSWERED, S.UNCONFIRMED, S.FAILED)
_MAX_ATTEMPTS = 5
_SHORT_CALL = 1500


def allows(packet: Packet, event: Event) -> bool:
    """A question takes an answer, and nothing that approves; any other packet takes no answer."""
    if event in (_ONLY_FOR_REQUESTS if packet.expects else (E.ANSWER,)):
        return False
    return (packet.state, event) in TRANSITIONS


def decision_for(packet: Packet, event: Event) -> Decision | None:
    """The entry that the event adds."""
    if event is E.RETRY and packet.amendment:
        return D.AMENDED
    return TRANSITIONS[packet.state, event].entry


def event_behind(packet: Packet, decision: Decision) -> Event | None:
    """The event that gives this kind of entry in the packet's state."""
    for state, event in TRANSITIONS:
        if state is packet.state and decision_for(packet, event) is decision:
            return event
    return None


def way_back_to_asking(packet: Packet) -> tuple[Event, ...]:
    """Events that leave no entry, and lead from the packet's state to waiting."""
    if packet.state in (S.APPROVED, S.CLAIMED):
        return E.LOSE_TRACK, E.ASK
    if packet.state is S.INVALID:
        return E.MEND, E.ASK
    return (E.ASK,)


def advance(packet: Packet, event: Event, now: float) -> Packet:
    """The packet after the event."""
    if event in _KEEP_THE_TURN:
        return replace(packet, noticed_at=now)
    transition = TRANSITIONS[packet.state, event]
    state = transition.to or packet.before_invalid or packet.before_missing or State.IDLE
    moved = replace(
        packet,
        state=state,
        event=event,
        turn=packet.turn + 1,
        since=now,
        noticed_at=now,
        before_invalid=None,
        before_missing=packet.before_missing if event in (Event.BREAK, Event.MEND) else None,
        undo_shown_at=None,
        is_immediate=False,
        hold=None,
        held_by=(),
        first=None,
    )
    if event is Event.CLAIM:
        moved = replace(moved, claimed_at=now, uses_claims=packet.uses_claims or not packet.action)
    if packet.state is State.APPROVED and event not in (Event.UNDO, Event.REVOKE):
        moved = replace(moved, change_requests=())
    match event:
        case Event.BREAK if packet.state is not State.APPROVED:
            return replace(moved, before_invalid=packet.state)
        case Event.CLAIM | Event.LOSE_TRACK | Event.DOUBT if (
            packet.state is State.APPROVED and not packet.action
        ):
            attempts = (*packet.attempts, Attempt(packet.approval, packet.revision))
            return replace(moved, attempts=attempts[-_MAX_ATTEMPTS:])
        case Event.ASK | Event.ASK_AFRESH | Event.REVOKE:
            return _without_approval(replace(moved, answer=None, reasons=(), strayed=False, sent_at=None))
        case Event.UNDO | Event.REOPEN:
            return _without_approval(moved)
        case Event.RETRY:
            return replace(_without_approval(moved), amendment=packet.amendment)
    return moved


def _without_approval(packet: Packet) -> Packet:
    return replace(
        packet,
        approval="",
        amendment=None,
        lapses_at=None,
        shelved_until=None,
        note="",
        claimed_at=None,
        was_unclaimed=False,
        spent=None,
    )


def with_content(packet: Packet, reading: Reading) -> Packet:
    """The packet asking about what was read: a new revision, unless that is its latest one."""
    assert reading.content
    if not differs(packet, reading, by_command=True):
        return packet
    manifest, call = reading.content.manifest, reading.content.call
    return replace(
        packet,
        revision=packet.revision + 1,
        fingerprint=reading.content.fingerprint,
        fingerprint_version=reading.content.version,
        command_hash=reading.command_hash,
        title=_title(reading.content) or packet.id,
        agent=one_line(manifest.agent, 100),
        action=manifest.action,
        is_plan=is_plan_topic(manifest.topic) and not manifest.expects,
        expects=manifest.expects,
        call_via=call.via if call else "",
        call_text=_if_short(call),
        covers=call.covers if call else "",
        has_input=call is not None and call.has_input,
        may_go_unreported=call is not None and call.may_go_unreported,
        urgent=manifest.urgent,
        amount=manifest.amount,
        currency=manifest.currency,
        deadline=manifest.expires_utc,
    )


def _title(content: Content) -> str:
    if content.call and not content.manifest.title:
        return one_line(content.call.text, 100)
    return one_line(content.manifest.title, 200)


def _if_short(call: Call | None) -> str:
    text = f"{call.tool} {inline(call.arguments)} in {call.folder}" if call else ""
    return text if len(text) <= _SHORT_CALL else ""


def differs(packet: Packet, reading: Reading, *, by_command: bool) -> bool:
    if reading.content is None or reading.content.fingerprint != packet.fingerprint:
        return True
    return by_command and reading.command_hash not in (None, packet.command_hash)


def with_answer(packet: Packet, event: Event, answer: Answer) -> Packet:
    """The packet, already advanced, carrying the owner's answer and all of their words that still stand."""
    if event is Event.GO_AHEAD:
        return replace(packet, hold=None, held_by=())
    words, change_requests, reasons = answer.words, packet.change_requests, packet.reasons
    if packet.state is State.MODIFY:
        kept = (old for old in change_requests if not words.replaces(old.words))
        change_requests = (*kept, ChangeRequest(packet.revision, words))
    elif packet.state is State.SHELVED and words:
        reasons = (*(old for old in reasons if not words.replaces(old)), words)
    elif event is Event.REOPEN:
        change_requests, reasons = (
            tuple(old for old in change_requests if old.revision != packet.revision),
            (),
        )
    first = packet.answer if event is Event.ADD_WORDS else answer
    return replace(packet, answer=first, change_requests=change_requests, reasons=reasons)
