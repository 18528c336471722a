"""Which event follows from what can be seen: a report, the folder and the clock.

The bot applies these events to its record. The agent's commands apply the same ones to the published
copy, so both reach the same state whether or not the bot is running.
"""

from collections.abc import Collection
from dataclasses import dataclass, replace

from gatebot.core.call import EXEC
from gatebot.core.content import ANY_CONTENT, Content, Reading
from gatebot.core.lifecycle import advance, allows, differs, with_content
from gatebot.core.packet import Attempt, Event, Expects, Outcome, Packet, Report, State
from gatebot.core.status import OVER, Status, classify
from gatebot.core.times import DAY, HOUR

SILENCE_LIMIT = 2 * HOUR
SHELF_LIFE = 30 * DAY
# How long a tool call waits for its answer, and how long a no to any call stands.
CALL_LIFE = DAY

REPORT_EVENTS = {
    Outcome.DONE: Event.SUCCEED,
    Outcome.FAILED: Event.FAIL,
    Outcome.UNKNOWN: Event.DOUBT,
    Outcome.LET_THROUGH: Event.LET_THROUGH,
}
REPORTED_STATES = {
    Outcome.DONE: State.DONE,
    Outcome.FAILED: State.FAILED,
    Outcome.UNKNOWN: State.UNCONFIRMED,
    Outcome.LET_THROUGH: State.DONE,
}
# How an approval that has yet to be spent may read to an agent.
UNSPENT = (State.APPROVED, State.AMENDED, State.PAUSED)
_ENDED = (State.DONE, State.FAILED, State.UNCONFIRMED, State.EXPIRED, State.SHELVED, State.SENT)
_OPEN = (State.WAITING, State.ANSWERED, State.MODIFY, State.APPROVED, State.CLAIMED, State.UNCONFIRMED)


@dataclass(frozen=True)
class Evidence:
    """None stands for "not looked at". `twins` are the packets that the folder's content may repeat."""

    reading: Reading | None = None
    report: Report | None = None
    twins: tuple[Packet, ...] = ()
    is_paused: bool = False


def next_event(packet: Packet, evidence: Evidence, now: float) -> Event | None:
    if packet.state is State.WAITING and packet.expects is Expects.NOTHING:
        return Event.NOTIFY
    event = from_report(packet, evidence.report)
    if not event and evidence.reading:
        event = from_folder(packet, evidence.reading, _original(packet, evidence, now))
    if not event and (due := next_due(packet)) and due[0] <= now:
        return due[1]
    return event


def step(packet: Packet, event: Event, evidence: Evidence, now: float) -> Packet:
    """The packet after an event that `next_event` chose."""
    moved = advance(packet, event, now)
    if event is Event.ASK and evidence.reading:
        asked = replace(with_content(moved, evidence.reading), status=evidence.reading.status or "")
        if asked.call_via and asked.call_via != EXEC:
            return replace(asked, deadline=now + CALL_LIFE)
        return asked
    if event is Event.REPEAT:
        return replace(moved, duplicate_of=_original(packet, evidence, now))
    report = evidence.report or Report(packet.approval)
    if event is Event.WITHDRAW and evidence.reading and not evidence.reading.is_packet:
        may_return = packet.state in (State.WAITING, State.MODIFY, State.ANSWERED)
        return replace(moved, before_missing=packet.state if may_return else None)
    if event in REPORT_EVENTS.values() and packet.state is State.APPROVED:
        moved = replace(moved, was_unclaimed=report.approval == packet.approval)
    if event in (Event.SUCCEED, Event.FAIL, Event.LET_THROUGH):
        return _with_report(without_attempt(moved, report.approval), report)
    if event is Event.DOUBT:
        # The status is noted now, or it would settle the very doubt that it raised.
        status = evidence.reading.status if evidence.reading else None
        return replace(_with_report(moved, report), status=status or packet.status)
    return moved


def _with_report(packet: Packet, report: Report) -> Packet:
    return with_spending(replace(packet, note=report.note), report)


def with_spending(packet: Packet, report: Report) -> Packet:
    """A report that gives no figure leaves an earlier one."""
    if report.spent is None:
        return packet
    return replace(packet, spent=report.spent, currency=packet.currency or report.spent_currency)


def without_attempt(packet: Packet, approval: str) -> Packet:
    return replace(packet, attempts=tuple(a for a in packet.attempts if a.approval != approval))


def having_read(packet: Packet, reading: Reading | None, now: float) -> Packet:
    """The packet with the folder's facts noted, once its events have been applied."""
    if reading is None:
        return packet
    found = reading.content.fingerprint if reading.content else packet.fingerprint
    noted = replace(
        packet,
        present=reading.present,
        status=packet.status if reading.status is None else reading.status,
        unsent="" if found == packet.fingerprint else found,
        error=reading.error if packet.state is State.INVALID else "",
        refused=reading.refused if packet.state is State.INVALID else "",
        is_group=reading.nested is not None,
        misplaced=reading.nested or (),
    )
    # A status that only says what the record does is no news.
    news = replace(noted, status=packet.status) if noted.status == packet.state else noted
    if reading.present and news != packet:
        noted = replace(noted, noticed_at=now)
    if reading.manifest_stamp and reading.content and not noted.unsent:
        noted = replace(noted, manifest_stamp=reading.manifest_stamp)
    return noted


def is_answered(packet: Packet, reading: Reading) -> bool:
    """Whether the folder holds content that the owner has already had their say on."""
    is_same = reading.content is not None and reading.content.fingerprint == packet.fingerprint
    return is_same and packet.state not in (State.WAITING, State.IDLE, State.INVALID)


def nested_ids(reading: Reading) -> list[str]:
    return [path.rpartition("/")[2] for path in reading.nested or ()]


def with_only_new(reading: Reading, known_ids: Collection[str]) -> Reading:
    """A packet that the owner has seen, and that was then moved into a folder, was put away on purpose."""
    pairs = zip(reading.nested or (), nested_ids(reading), strict=True)
    return replace(reading, nested=tuple(path for path, name in pairs if name not in known_ids))


def next_due(packet: Packet) -> tuple[float, Event] | None:
    if packet.state is State.WAITING and packet.deadline is not None:
        return packet.deadline, Event.DEADLINE
    if packet.state is State.APPROVED and packet.lapses_at is not None:
        return packet.lapses_at, Event.LAPSE
    if packet.state is State.CLAIMED and not packet.action:
        event = Event.UNREPORTED if packet.may_go_unreported else Event.SILENCE
        return packet.since + SILENCE_LIMIT, event
    if packet.state is State.MODIFY and packet.call_via and packet.answer:
        return packet.answer.at + CALL_LIFE, Event.DEADLINE
    return None


def as_of_now(packet: Packet, evidence: Evidence, now: float) -> Packet:
    """The packet as the agent must see it. `check`, `inbox` and GATE.md all ask here."""
    reading = evidence.reading
    if reading and reading.content and packet.refused in (ANY_CONTENT, reading.content.fingerprint):
        evidence = replace(evidence, reading=Reading(status=reading.status, error=packet.error))
    while event := next_event(packet, evidence, now):
        if event is Event.CHANGE:
            return replace(packet, state=State.CHANGED)
        packet = step(packet, event, evidence, now)
    packet = having_read(packet, evidence.reading, now)
    if packet.state is State.APPROVED and packet.is_work and (packet.hold or evidence.is_paused):
        return replace(packet, state=State.PAUSED)
    if packet.state is State.APPROVED and packet.action:
        # The bot runs it. Reporting it as approved would invite the agent to do it too.
        return replace(packet, state=State.CLAIMED)
    if packet.state is State.APPROVED and packet.amendment and packet.is_work:
        return replace(packet, state=State.AMENDED)
    if packet.state is State.IDLE and not packet.present:
        return replace(packet, state=State.MISSING)
    return packet


def from_report(packet: Packet, report: Report | None) -> Event | None:
    if report is None or packet.action:
        return None
    event = REPORT_EVENTS[report.outcome]
    if not allows(packet, event):
        return None
    if report.approval == packet.approval and packet.state is not State.EXPIRED:
        return None if needs_a_claim_first(packet) else event
    # An earlier try that worked after all ends the packet, unless another run has taken it up since.
    was_tried = Attempt(report.approval, packet.revision) in packet.attempts
    if event is Event.SUCCEED and was_tried and packet.state is not State.CLAIMED:
        return event
    return None


def needs_a_claim_first(packet: Packet) -> bool:
    """Where runs claim, a report on an unclaimed approval is likely an earlier run repeating itself.

    And only a claim gives a run the owner's amended version.
    """
    return bool(packet.uses_claims or packet.amendment or packet.call_via) and packet.state in UNSPENT


def from_folder(packet: Packet, reading: Reading, original: str = "") -> Event | None:
    state = packet.state
    if event := _from_new_status(packet, reading):
        return event
    if state is State.CLAIMED:
        is_next_try = reading.content is not None and differs(packet, reading, by_command=False)
        return Event.UNREPORTED if is_next_try and packet.gives_way_to_next_try else None
    asks = reading.is_packet and _asks(packet, reading)
    is_broken = reading.is_packet and reading.content is None and (asks or state is State.APPROVED)
    if state is State.INVALID:
        return None if is_broken else Event.MEND
    if is_broken:
        return Event.BREAK
    if not reading.is_packet:
        return Event.WITHDRAW if allows(packet, Event.WITHDRAW) else None
    is_new = differs(packet, reading, by_command=state in (State.WAITING, State.APPROVED))
    if state is State.APPROVED:
        return Event.CHANGE if is_new else None
    if packet.before_missing and not original and not differs(packet, reading, by_command=True):
        return Event.RETURN
    if not asks:
        if state in (State.WAITING, State.DUPLICATE):
            return Event.WITHDRAW
        return None
    if not is_new and state not in (State.IDLE, State.DUPLICATE):
        return None
    if state in _ENDED and _only_unlisted_files_differ(packet, reading):
        return None
    if not original:
        return Event.ASK
    if state is State.DUPLICATE and original == packet.duplicate_of:
        return None
    return Event.REPEAT


def _from_new_status(packet: Packet, reading: Reading) -> Event | None:
    """A status counts when it changes. The owner's Reopen or Try again overrides the one that stands."""
    if reading.status in (None, packet.status) or (status := classify(reading.status or "")) not in OVER:
        return None
    if packet.state is State.ANSWERED and status is Status.FINISHED:
        return Event.SUCCEED
    if packet.state in (State.MODIFY, State.ANSWERED):
        return Event.WITHDRAW
    if packet.state is State.APPROVED and (packet.action or status is Status.CANCELLED):
        return Event.WITHDRAW
    if packet.action or packet.state not in (State.APPROVED, State.CLAIMED, State.UNCONFIRMED):
        return None
    if status is Status.CLOSED or needs_a_claim_first(packet):
        if packet.is_work and allows(packet, Event.DOUBT):
            return Event.DOUBT
        return None
    return Event.SUCCEED if status is Status.FINISHED else Event.FAIL


def _only_unlisted_files_differ(packet: Packet, reading: Reading) -> bool:
    """Such as a result that was written beside the manifest."""
    has_no_list = reading.content is not None and reading.content.manifest.files is None
    return has_no_list and bool(packet.manifest_stamp) and reading.manifest_stamp == packet.manifest_stamp


def _asks(packet: Packet, reading: Reading) -> bool:
    status = classify(reading.status or "")
    state = packet.before_invalid or packet.state
    # `gatebot tidy` may have written this just before the owner's Reopen.
    if packet.event is Event.REOPEN and reading.status in (State.SHELVED, State.EXPIRED):
        return True
    if state is State.WAITING and reading.status == packet.status:
        return True
    return status is Status.WAITING or (state is State.MODIFY and status is Status.IDLE)


def may_be_a_repeat(packet: Packet, fingerprint: str) -> bool:
    """Whether content with this fingerprint has to be compared with that of other packets."""
    return fingerprint != packet.fingerprint or packet.state in (State.IDLE, State.DUPLICATE, State.INVALID)


def named_twins(packet: Packet, content: Content) -> list[str]:
    """The packet that this one is known to repeat, and the one whose id its manifest gives."""
    return [name for name in (packet.duplicate_of, content.as_named[0] if content.as_named else "") if name]


def _original(packet: Packet, evidence: Evidence, now: float) -> str:
    """The id of the packet that this folder's content repeats, or ""."""
    if not evidence.reading or not evidence.reading.content:
        return ""
    content = evidence.reading.content
    still_same = packet.state is State.DUPLICATE and content.fingerprint == (
        packet.unsent or packet.fingerprint
    )
    for twin in evidence.twins:
        if twin.id == packet.id or not keeps_duplicates(twin, now):
            continue
        is_same = twin.fingerprint == content.fingerprint or (twin.id, twin.fingerprint) == content.as_named
        if is_same and (twin.before_invalid or twin.state) in (*_OPEN, State.SHELVED):
            return twin.id
        # A duplicate stays one while its original moves on, or finishing the work would ask again.
        if still_same and twin.id == packet.duplicate_of:
            return twin.id
    return ""


def keeps_duplicates(original: Packet, now: float) -> bool:
    """An answer is about the content, so it stands though the original's folder is renamed or deleted."""
    if original.state is State.SHELVED:
        return now < refused_until(original)
    if original.state in (State.CLAIMED, *_ENDED):
        return original.present or original.state is not State.EXPIRED
    return original.present and original.state not in (State.IDLE, State.DUPLICATE)


def refused_until(shelved: Packet) -> float:
    return shelved.shelved_until or shelved.since + SHELF_LIFE
