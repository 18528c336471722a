"""Which event follows from what can be seen: a report, the folder and the clock.

The bot applies these events to its record. The agent's commands apply the same ones to the published
copy, so both reach the same state whether or not the bot is running.
"""

from dataclasses import dataclass, replace

from gatebot.core.content import ANY_CONTENT, Reading
from gatebot.core.lifecycle import advance, allows, differs, with_content
from gatebot.core.packet import Attempt, Event, Outcome, Packet, Report, State
from gatebot.core.status import Status, classify
from gatebot.core.times import DAY, HOUR

SILENCE_LIMIT = 2 * HOUR
SHELF_LIFE = 30 * DAY

REPORT_EVENTS = {Outcome.DONE: Event.SUCCEED, Outcome.FAILED: Event.FAIL, Outcome.UNKNOWN: Event.DOUBT}
REPORTED_STATES = {Outcome.DONE: State.DONE, Outcome.FAILED: State.FAILED, Outcome.UNKNOWN: State.UNCONFIRMED}
_OPEN = (State.WAITING, State.MODIFY, State.APPROVED, State.CLAIMED, State.UNCONFIRMED)


@dataclass(frozen=True)
class Evidence:
    """None stands for "not looked at". `twins` are the packets that the folder's content may repeat."""

    reading: Reading | None = None
    report: Report | None = None
    twins: tuple[Packet, ...] = ()


def next_event(packet: Packet, evidence: Evidence, now: float) -> Event | None:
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
        return replace(with_content(moved, evidence.reading), status=evidence.reading.status or "")
    if event is Event.REPEAT:
        return replace(moved, duplicate_of=_original(packet, evidence, now))
    report = evidence.report or Report(packet.approval)
    if event in (Event.SUCCEED, Event.FAIL):
        return replace(without_attempt(moved, report.approval), note=report.note)
    if event is Event.DOUBT:
        return replace(moved, note=report.note)
    return moved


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
    )
    return replace(noted, noticed_at=now) if reading.present and noted != packet else noted


def next_due(packet: Packet) -> tuple[float, Event] | None:
    if packet.state is State.WAITING and packet.deadline is not None:
        return packet.deadline, Event.DEADLINE
    if packet.state is State.APPROVED and packet.lapses_at is not None:
        return packet.lapses_at, Event.LAPSE
    if packet.state is State.CLAIMED and not packet.action:
        return packet.since + SILENCE_LIMIT, Event.SILENCE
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
    if packet.state is State.APPROVED and packet.hold:
        return replace(packet, state=State.PAUSED)
    if packet.state is State.APPROVED and packet.action:
        # The bot runs it. Reporting it as approved would invite the agent to do it too.
        return replace(packet, state=State.CLAIMED)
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
        return event
    # An earlier try that worked after all ends the packet, unless another run has taken it up since.
    was_tried = Attempt(report.approval, packet.revision) in packet.attempts
    if event is Event.SUCCEED and was_tried and packet.state is not State.CLAIMED:
        return event
    return None


def from_folder(packet: Packet, reading: Reading, original: str = "") -> Event | None:
    state = packet.state
    # A status counts when it changes. The owner's Reopen or Try again overrides the one that stands.
    new_status = classify(reading.status) if reading.status not in (None, packet.status) else None
    if new_status in (Status.FINISHED, Status.FAILED):
        if state in (State.APPROVED, State.CLAIMED, State.UNCONFIRMED) and not packet.action:
            return Event.FAIL if new_status is Status.FAILED else Event.SUCCEED
        if state in (State.APPROVED, State.MODIFY):
            return Event.WITHDRAW
    if state is State.CLAIMED:
        return None
    asks = reading.present and _asks(packet, reading)
    is_broken = reading.present and reading.content is None and (asks or state is State.APPROVED)
    if state is State.INVALID:
        return None if is_broken else Event.MEND
    if is_broken:
        return Event.BREAK
    if not reading.present:
        return Event.WITHDRAW if allows(packet, Event.WITHDRAW) else None
    is_new = differs(packet, reading, by_command=state in (State.WAITING, State.APPROVED))
    if state is State.APPROVED:
        return Event.CHANGE if is_new else None
    if not asks:
        return Event.WITHDRAW if state in (State.WAITING, State.DUPLICATE) else None
    if not is_new and state not in (State.IDLE, State.DUPLICATE):
        return None
    if not original:
        return Event.ASK
    return None if state is State.DUPLICATE and original == packet.duplicate_of else Event.REPEAT


def _asks(packet: Packet, reading: Reading) -> bool:
    status = classify(reading.status or "")
    state = packet.before_invalid or packet.state
    if state is State.WAITING and reading.status == packet.status:
        return True
    return status is Status.WAITING or (state is State.MODIFY and status is Status.IDLE)


def may_be_a_repeat(packet: Packet, fingerprint: str) -> bool:
    """Whether content with this fingerprint has to be compared with that of other packets."""
    return fingerprint != packet.fingerprint or packet.state in (State.IDLE, State.DUPLICATE, State.INVALID)


def _original(packet: Packet, evidence: Evidence, now: float) -> str:
    """The id of the packet that this folder's content repeats, or ""."""
    if not evidence.reading or not evidence.reading.content:
        return ""
    fingerprint = evidence.reading.content.fingerprint
    still_same = packet.state is State.DUPLICATE and fingerprint == (packet.unsent or packet.fingerprint)
    for twin in evidence.twins:
        if twin.id == packet.id or not keeps_duplicates(twin, now):
            continue
        if twin.fingerprint == fingerprint and twin.state in (*_OPEN, State.SHELVED):
            return twin.id
        # A duplicate stays one while its original moves on, or finishing the work would ask again.
        if still_same and twin.id == packet.duplicate_of:
            return twin.id
    return ""


def keeps_duplicates(original: Packet, now: float) -> bool:
    if original.state is State.SHELVED and now - original.since > SHELF_LIFE:
        return False
    return original.present and original.state not in (State.IDLE, State.DUPLICATE)
