"""Applies the life cycle to the record. A transition, its entry and its card's staleness commit together."""

import asyncio
import logging
import secrets
from dataclasses import replace

from gatebot.core.changes import describe_changes
from gatebot.core.content import Reading
from gatebot.core.decision import build_entry, entry_id, entry_text, sign
from gatebot.core.evidence import Evidence, having_read, next_event, step
from gatebot.core.lifecycle import RULES, Decision, Ticket, advance, with_answer
from gatebot.core.packet import Answer, Event, Packet, Person, Receipt, State
from gatebot.daemon.gate import Gate
from gatebot.service.asking import ask
from gatebot.service.outbox import bring_back, follow, post, refresh_prices, touch
from gatebot.store.database import Transaction
from gatebot.store.records import Approval, Logged
from gatebot.workspace.layout import require_packets
from gatebot.workspace.tickets import Holder

log = logging.getLogger(__name__)

_FIRST_ANSWERS = (Event.APPROVE, Event.SHELVE, Event.MODIFY)
# The owner must hear of these, and an edit makes no sound.
_BAD_NEWS = (Event.FAIL, Event.SILENCE, Event.LOSE_TICKET, Event.INTERRUPT, Event.OUTAGE)
# After any other event, the same folder may mean something else.
_KEEP_READING = (*_FIRST_ANSWERS, Event.ADD_WORDS, Event.CLAIM)


class Ledger:
    def __init__(self, gate: Gate, tx: Transaction) -> None:
        self._gate = gate
        self._tx = tx
        self.now = gate.clock()

    async def settle(
        self, packet: Packet, reading: Reading | None = None, receipt: Receipt | None = None
    ) -> Packet:
        """Applies every event that follows from the packet's ticket, the clock, and what is given."""
        content = reading.content if reading else None
        twins = await self._tx.packets.twins(content.fingerprint, packet.duplicate_of) if content else ()
        while True:
            holder = self._holder(packet)
            evidence = Evidence(reading, holder.ticket if holder else None, receipt, twins)
            event = next_event(packet, evidence, self.now)
            if event is None:
                break
            if self._wins_ticket(packet, event):
                moved = step(packet, event, evidence, self.now)
                undone = self._undone_by(packet, holder) if event is Event.UNDO else None
                packet = await self._record(packet, moved, event, undone, reading)
        noted = having_read(packet, reading, self.now)
        return packet if noted == packet else await self._tx.packets.put(noted)

    async def answer(self, packet: Packet, event: Event, answer: Answer) -> Packet | None:
        """Records the owner's word, or returns None if a run won the ticket first."""
        if not self._wins_ticket(packet, event, answer.by.id):
            return None
        moved = with_answer(advance(packet, event, self.now), event, answer)
        return await self._record(packet, moved, event, answer)

    async def progress(self, packet: Packet, event: Event, note: str = "") -> Packet:
        """Records what became of an action."""
        return await self._record(packet, replace(advance(packet, event, self.now), note=note), event)

    async def release_amount(self, approval_id: str, event: Event) -> None:
        """Takes an approval's amount out of the caps."""
        await self._put_approval(replace(await self._tx.approvals.require(approval_id), released_by=event))

    def _holder(self, packet: Packet) -> Holder | None:
        if not packet.has_ticket:
            return None
        holder = self._gate.tickets.holder(packet.approval)
        if holder.ticket is Ticket.GONE:
            require_packets(self._gate.folder)
        return holder

    def _wins_ticket(self, packet: Packet, event: Event, owner_id: int | None = None) -> bool:
        purpose = RULES[packet.state, event].ticket
        if (
            not purpose
            or not packet.has_ticket
            or self._gate.tickets.take(packet.approval, Holder(purpose, owner_id))
        ):
            return True
        # It may be this very rename, made before a crash.
        ticket = self._gate.tickets.holder(packet.approval).ticket
        return ticket is purpose or (ticket is Ticket.GONE and packet.is_plan)

    def _undone_by(self, packet: Packet, holder: Holder | None) -> Answer | None:
        if not holder or holder.owner_id is None or holder.owner_id not in self._gate.owner_ids:
            return None
        approver = packet.answer.by if packet.answer else None
        is_same = approver is not None and approver.id == holder.owner_id
        return Answer(
            approver if approver and is_same else Person(holder.owner_id, str(holder.owner_id)), self.now
        )

    async def _record(
        self,
        was: Packet,
        packet: Packet,
        event: Event,
        answer: Answer | None = None,
        reading: Reading | None = None,
    ) -> Packet:
        tx = self._tx
        if decision := RULES[was.state, event].entry:
            if was.state is State.APPROVED or (event is Event.RETRY and was.came_to_nothing):
                await self.release_amount(was.approval, event)
            packet = await self._append(was, packet, event, decision, answer)
        if event is Event.SUCCEED and reading:
            packet = await self._note_straying(packet, reading)
        await tx.packets.put(packet)
        if event is Event.ASK:
            assert reading
            await ask(self._gate, tx, was, packet, reading)
        elif event in _BAD_NEWS:
            await bring_back(tx, packet, may_ring=True)
        else:
            await follow(tx, packet)
        for card in await tx.cards.resembling(packet.id) if was.revision else ():
            await touch(tx, card)
        if reading is None and event not in _KEEP_READING:
            await tx.watches.delete(packet.id)
            tx.after_commit.append(lambda: self._gate.reread(packet.id))
        tx.after_commit.append(lambda: log.info("%s: %s", packet.id, packet.state))
        return packet

    async def _note_straying(self, packet: Packet, reading: Reading) -> Packet:
        approved = await self._tx.revisions.content_of(packet, self._gate.zone)
        if not reading.content or reading.content.only_adds_to(approved):
            return packet
        changes = await asyncio.to_thread(describe_changes, approved, reading.content, lambda _: None)
        await post(self._tx, self._gate.message("notices.strayed", packet=packet, changes=changes))
        return replace(packet, strayed=True)

    async def _append(
        self, was: Packet, packet: Packet, event: Event, decision: Decision, answer: Answer | None
    ) -> Packet:
        tx, now = self._tx, self.now
        content = await tx.revisions.content_of(packet, self._gate.zone)
        name = entry_id(packet, decision, now, secrets.token_hex(4))
        if decision is Decision.APPROVED:
            lapses_at = None if packet.is_plan else content.manifest.claimable_until(now)
            packet = replace(packet, approval=name, lapses_at=lapses_at)
        position = tx.meta.position + 1
        entry = sign(build_entry(name, position, now, decision, packet, content, answer), self._gate.key)
        is_first = event in _FIRST_ANSWERS and was.answer is None and was.sent_at is not None
        waited = max(now - (was.sent_at or 0), 0) if is_first else None
        await tx.entries.put(
            Logged(position, entry_text(entry), packet.id, event, now, waited, answer is not None)
        )
        await tx.remember(position=position)
        if decision is Decision.APPROVED:
            await self._put_approval(Approval.of(packet))
            if packet.has_ticket:
                # Before the commit, so that no approval is ever on record without its ticket.
                self._gate.tickets.issue(name)
        return packet

    async def _put_approval(self, approval: Approval) -> None:
        await self._tx.approvals.put(approval)
        if approval.amount and self._gate.policy.caps:
            await refresh_prices(self._tx)
