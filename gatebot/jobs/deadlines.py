"""Follows approvals as runs claim and report on them, and applies what the clock brings."""

from dataclasses import replace

from gatebot.core.evidence import keeps_duplicates, without_attempt
from gatebot.core.packet import Event, Packet, Receipt, State
from gatebot.daemon.gate import Gate
from gatebot.daemon.loop import IDLE, Loop
from gatebot.service.ledger import Ledger
from gatebot.service.outbox import follow, post
from gatebot.store.database import Transaction
from gatebot.sync.publisher import Publisher
from gatebot.workspace.folder import Stamp
from gatebot.workspace.layout import RECEIPTS, TICKETS


class Tracker(Loop):
    job = "follow the agent's work"
    lag = 0.2
    needs_clock = True

    def __init__(self, gate: Gate, publisher: Publisher) -> None:
        super().__init__(gate)
        self._publisher = publisher
        self._hints: tuple[Stamp, ...] = ()
        self._due_at = 0.0
        gate.store.on_commit.append(self._look_again)

    async def step(self) -> float:
        gate = self.gate
        hints = (gate.folder.hint(TICKETS), gate.folder.hint(RECEIPTS))
        if hints == self._hints and gate.clock() < self._due_at:
            return 1
        self._due_at = 0
        receipts = gate.receipts.all()
        async with gate.store.transaction() as tx:
            ledger = Ledger(gate, tx)
            spent = [receipt for receipt in receipts if await self._take(tx, ledger, receipt)]
            still_open = gate.tickets.still_open()
            for packet in await tx.packets.in_state(State.APPROVED):
                if packet.has_ticket and packet.approval not in still_open:
                    await ledger.settle(packet)
            for packet in await tx.packets.due(ledger.now):
                await ledger.settle(packet)
            await self._release_duplicates(tx, ledger.now)
            due_at = await tx.packets.next_due_at()
        if spent:
            # Until state.json says the same, the agent's commands still need the receipt.
            await self._publisher.publish()
            for receipt in spent:
                gate.receipts.remove(receipt)
        self._hints, self._due_at = hints, min(due_at or float("inf"), ledger.now + IDLE)
        return min(self._due_at - ledger.now, 1)

    def _look_again(self, _: Transaction) -> None:
        self._due_at = 0

    async def _take(self, tx: Transaction, ledger: Ledger, receipt: Receipt) -> bool:
        """Whether the receipt has been dealt with. Taking one twice changes nothing."""
        if not (approval := await tx.approvals.get(receipt.approval)):
            return True
        was = await ledger.settle(await tx.packets.require(approval.packet_id))
        if was.state is State.INVALID:
            return False
        packet = await ledger.settle(was, receipt=receipt)
        if was.state is State.APPROVED and packet.state is State.DONE and receipt.approval != was.approval:
            # A late success has voided the retry.
            await ledger.release_amount(was.approval, Event.SUCCEED)
        agrees = packet.state is (State.FAILED if receipt.failed else State.DONE)
        if agrees and receipt.approval == packet.approval and not packet.action:
            # Its status, or the owner, got there first.
            noted = replace(without_attempt(packet, receipt), note=receipt.note or packet.note)
            if noted != packet:
                await follow(tx, await tx.packets.put(noted))
        elif _awaits(packet, receipt):
            await tx.packets.put(without_attempt(packet, receipt))
            await post(tx, self.gate.message("notices.late_report", packet=packet, receipt=receipt))
        return True

    async def _release_duplicates(self, tx: Transaction, now: float) -> None:
        duplicates = await tx.packets.in_state(State.DUPLICATE)
        originals = await tx.packets.named({packet.duplicate_of for packet in duplicates})
        for packet in duplicates:
            if not keeps_duplicates(originals[packet.duplicate_of], now):
                self.gate.rereads.add(packet.id)


def _awaits(packet: Packet, receipt: Receipt) -> bool:
    return any(attempt.approval == receipt.approval for attempt in packet.attempts)
