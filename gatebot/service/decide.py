"""The one way in which an owner's word reaches the record, and all that it is checked against."""

import asyncio
import re
from dataclasses import dataclass, replace
from enum import StrEnum, auto

from gatebot.core.amending import Edits
from gatebot.core.caps import CapCheck
from gatebot.core.errors import GateError
from gatebot.core.evidence import CALL_LIFE, from_folder, having_read
from gatebot.core.lifecycle import advance, allows, differs, with_answer
from gatebot.core.packet import (
    OWNERS_EVENTS,
    Answer,
    Event,
    Expects,
    FirstApproval,
    Hold,
    Packet,
    PacketKey,
    Person,
    State,
    Words,
)
from gatebot.core.rights import Act, act_of, is_held_by_another_owner
from gatebot.core.standing import Standing
from gatebot.core.times import day_end
from gatebot.service import ledger
from gatebot.service.amend import amendable, keep_amendment
from gatebot.service.calls import is_awaited
from gatebot.service.caps import check_caps
from gatebot.service.cards import follow, touch
from gatebot.service.lookup import current
from gatebot.service.outbox import post
from gatebot.service.reading import read_for_approval
from gatebot.service.team import allowed, takes_two
from gatebot.service.unit import Unit
from gatebot.service.workspaces import Workspace
from gatebot.store.conversation import Topic
from gatebot.store.packet_writer import save_packet

_APPROVALS = (Event.APPROVE, Event.AMEND, Event.RETRY)
# An amendment too says no to the content as it was asked for.
_REFUSALS = (Event.UNDO, Event.SHELVE, Event.MODIFY, Event.AMEND)


class Reason(StrEnum):
    NOT_ALLOWED = auto()
    # This owner has given the first of two approvals already.
    COUNTED = auto()
    HELD_BY_ANOTHER = auto()
    REMOVED = auto()
    # The packet has moved on since the owner saw it, or its state does not take this answer.
    OUT_OF_TURN = auto()
    TOO_LATE = auto()
    GONE = auto()
    CHANGED = auto()
    EDITS_LOST = auto()
    BEING_READ = auto()
    NO_SUCH_CHOICE = auto()
    OVER_CAP = auto()
    # The packet does not offer this: an edit, or a standing approval.
    NOT_OFFERED = auto()
    NOT_AN_ANSWER = auto()
    PAUSED = auto()


@dataclass(frozen=True)
class Refusal:
    reason: Reason
    packet: Packet
    caps: CapCheck | None = None
    act: Act = Act.MANAGE


async def decide(
    unit: Unit,
    key: PacketKey,
    turn: int,
    event: Event,
    answer: Answer,
    edits: Edits | None = None,
    *,
    seconds_edits: bool = False,
) -> Packet | Refusal:
    """Records an answer that was given to the packet as it stood at `turn`.

    An approval with `edits` that change anything is an amendment, and so is one that `seconds_edits`: those
    of the first of two approvals. That first one only comes back as the packet's `first`.
    """
    packet = await current(unit, key)
    if reason := _reason_against(unit, packet, turn, event):
        return Refusal(reason, packet)
    act = Act.MANAGE if answer.standing else act_of(event)
    if not await allowed(unit, answer.by.id, act, packet):
        return Refusal(Reason.NOT_ALLOWED, packet, act=act)
    if event is Event.GO_AHEAD and is_held_by_another_owner(unit.team, packet, answer.by.id):
        return Refusal(Reason.HELD_BY_ANOTHER, packet)
    if answer.by.role:
        answer = replace(answer, words=replace(answer.words, delegate=answer.by.name))
    asked = packet
    if seconds_edits:
        if not (packet.first and packet.first.amendment and event is Event.APPROVE):
            return Refusal(Reason.OUT_OF_TURN, packet)
        packet, event = replace(packet, amendment=packet.first.amendment), Event.AMEND
    if event is Event.ANSWER and not await _is_an_answer(unit, packet, answer):
        return Refusal(Reason.NOT_AN_ANSWER, packet)
    if answer.standing and await unit.is_paused(packet.workspace):
        return Refusal(Reason.PAUSED, packet)
    if edits and event is Event.APPROVE:
        if not (await amendable(unit, packet)).allows(edits):
            return Refusal(Reason.NOT_OFFERED, packet)
        packet = replace(packet, amendment=await keep_amendment(unit, packet, edits))
        event = Event.AMEND if packet.amendment else event
        if not await allowed(unit, answer.by.id, act, packet):
            return Refusal(Reason.NOT_ALLOWED, packet, act=act)
    if event in _APPROVALS:
        checked = await _checked_for_approval(unit, packet, event, answer)
        if isinstance(checked, Refusal):
            return checked
        packet = checked
        if await takes_two(unit, packet):
            return await _approve_as_one_of_two(unit, asked, packet, event, answer)
    return await _record(unit, asked, packet, event, answer)


async def _approve_as_one_of_two(
    unit: Unit, asked: Packet, packet: Packet, event: Event, answer: Answer
) -> Packet | Refusal:
    if answer.standing:
        return Refusal(Reason.NOT_OFFERED, asked)
    if not (first := _same_as_first(packet, answer)):
        return await _count_as_first(unit, asked, packet, answer)
    if first.by.id == answer.by.id:
        return Refusal(Reason.COUNTED, asked)
    # What the first said with their approval is part of it.
    both = replace(answer, also_by=first.by, words=answer.words or first.words)
    return await _record(unit, asked, packet, event, both)


async def _record(unit: Unit, asked: Packet, packet: Packet, event: Event, answer: Answer) -> Packet:
    """`asked` is the packet as the owner saw it, and `packet` has their edits."""
    objectors = await _objectors(unit, asked, answer) if event in _APPROVALS else ()
    await deliver_files(unit, unit.workspace_of(packet), answer.words)
    moved = with_answer(advance(packet, event, unit.now), event, answer)
    if event is Event.APPROVE and await _starts_at_once(unit, packet, answer):
        moved = replace(moved, is_immediate=True)
    if event is Event.SHELVE:
        moved = replace(moved, shelved_until=await end_of_refusal(unit, packet, unit.now))
    recorded = await ledger.record(unit, packet, moved, event, answer)
    if event in _REFUSALS:
        await end_standing_for(unit, packet, answer.by)
    elif event is Event.GO_AHEAD and (standing := await unit.standing_for(packet)):
        await unit.tx.standing.put(replace(standing, is_held=False))
    if objectors and recorded.is_work:
        return await ledger.apply(unit, recorded, Event.HOLD, hold=Hold.OBJECTION, held_by=objectors)
    return recorded


async def _objectors(unit: Unit, packet: Packet, answer: Answer) -> tuple[int, ...]:
    """Others who have begun an answer in words and not finished it. That may be a no."""
    asked = await unit.tx.dialogs.open_at_turn(packet)
    writers = {dialog.owner_id for dialog in asked if dialog.words or dialog.topic is Topic.CHANGE}
    return tuple(writers - {answer.by.id})


def _same_as_first(packet: Packet, answer: Answer) -> Answer | None:
    first = packet.first
    if first and (first.amendment, first.answer.choice) == (packet.amendment, answer.choice):
        return first.answer
    return None


async def _count_as_first(unit: Unit, asked: Packet, checked: Packet, answer: Answer) -> Packet:
    """It takes the place of any other. Where edits come or go, no earlier button may count."""
    has_edits = asked.state is State.WAITING and bool(
        checked.amendment or (asked.first and asked.first.amendment)
    )
    first = FirstApproval(answer, checked.amendment)
    counted = replace(asked, first=first, is_owners=True, turn=asked.turn + has_edits)
    await follow(unit.tx, await save_packet(unit.tx, counted))
    await unit.tx.cards.mark_resembling_stale(counted.key)
    return counted


async def end_standing_for(unit: Unit, packet: Packet, by: Person) -> Standing | None:
    """A no to one packet ends the standing approval for its content, with all that it gave and is unspent."""
    standing = await unit.standing_for(packet)
    if not standing or not await allowed(unit, by.id, Act.MANAGE):
        return None
    await remove_standing(unit, standing)
    for other in await unit.tx.packets.of_workspace(packet.workspace, State.APPROVED):
        if other.answer and other.answer.standing == standing.id:
            await decide(unit, other.key, other.turn, Event.UNDO, Answer(by, unit.now))
    position = (await unit.tx.progress.of(packet.workspace)).position
    message = unit.message("for_a_while.ended", standing=standing)
    await post(unit.tx, message, silent=True, workspace=packet.workspace, after=position)
    return standing


async def remove_standing(unit: Unit, standing: Standing) -> None:
    await unit.tx.standing.delete(standing.id)
    last = await unit.tx.approvals.last_under(standing.id)
    if last and (card := await unit.tx.cards.current(last.packet_key)):
        # It says until when, and has the Undo that ends it.
        await touch(unit.tx, card)


async def end_of_refusal(unit: Unit, packet: Packet, shelved_at: float) -> float | None:
    """None if shelving refuses its content for the usual time."""
    if packet.call_via:
        return shelved_at + CALL_LIFE
    if await unit.tx.approvals.was_approved(packet, (await unit.latest_content(packet)).key):
        # A no to what is usually a yes, such as a daily top-up, is about today.
        return day_end(shelved_at, unit.zone)
    return None


async def _starts_at_once(unit: Unit, packet: Packet, answer: Answer) -> bool:
    """A call whose caller waits, or one that a standing approval given earlier lets through."""
    if answer.also_by:
        return False
    if packet.call_via and answer.standing and await unit.tx.standing.get(answer.standing):
        return True
    return await is_awaited(unit, packet)


async def deliver_files(unit: Unit, workspace: Workspace, words: Words) -> None:
    if words.files:
        await asyncio.to_thread(unit.service.attachments.deliver, workspace, words.files)


async def options_of(unit: Unit, packet: Packet) -> list[str]:
    content = await unit.latest_content(packet)
    return [option.name for option in content.manifest.options]


def _reason_against(unit: Unit, packet: Packet, turn: int, event: Event) -> Reason | None:
    if unit.workspace_of(packet).is_removed:
        return Reason.REMOVED
    if turn != packet.turn or event not in OWNERS_EVENTS or event is Event.AMEND or not allows(packet, event):
        return Reason.OUT_OF_TURN
    if event in (Event.RETRY, Event.REOPEN) and packet.past_deadline(unit.now):
        return Reason.TOO_LATE
    if event is Event.REOPEN and not packet.present:
        return Reason.GONE
    return None


async def _is_an_answer(unit: Unit, packet: Packet, answer: Answer) -> bool:
    if answer.value is None:
        return False
    if packet.expects is Expects.CHOICE:
        return answer.value in await options_of(unit, packet)
    if packet.expects is Expects.NUMBER:
        return bool(re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", answer.value))
    return bool(answer.value or answer.words.files)


async def _checked_for_approval(unit: Unit, packet: Packet, event: Event, answer: Answer) -> Packet | Refusal:
    """An approval needs one of the options, the folder as it was sent, and room under the caps."""
    options = await options_of(unit, packet)
    if (options or answer.choice is not None) and answer.choice not in options:
        return Refusal(Reason.NO_SUCH_CHOICE, packet)
    if not await unit.approved_content(packet):
        await ledger.ask_afresh(unit, packet)
        return Refusal(Reason.EDITS_LOST if packet.fingerprint else Reason.CHANGED, packet)
    reading = await read_for_approval(unit, packet)
    if reading is None:
        return Refusal(Reason.BEING_READ, packet)
    is_withdrawn = event is not Event.RETRY and from_folder(packet, reading) is not None
    if is_withdrawn or differs(packet, reading, by_command=True):
        unit.workspace_of(packet).reread(packet.id)
        return Refusal(Reason.CHANGED if reading.present else Reason.GONE, packet)
    caps = await check_caps(unit, packet)
    if not caps.passes:
        return Refusal(Reason.OVER_CAP, packet, caps)
    # The status is noted now, or a "failed" that has yet to be read would end the new approval.
    return having_read(packet, reading, unit.now)


async def require(unit: Unit, by: Person, act: Act) -> None:
    if not await allowed(unit, by.id, act):
        raise GateError("only an owner can do that")
