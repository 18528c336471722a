"""Keeps decisions.json and state.json equal to the record, whatever else touches them."""

import asyncio
import logging
from dataclasses import replace

from gatebot.core.briefing import Offer, Overview
from gatebot.core.decision import DECISIONS, public_key_text, split_entries
from gatebot.core.errors import GateError
from gatebot.core.times import DAY, utc_label
from gatebot.daemon.gate import Gate
from gatebot.daemon.loop import Loop
from gatebot.runtime.faults import cause_of
from gatebot.service.outbox import post
from gatebot.service.plan import standing_plan
from gatebot.service.recovery import adopt
from gatebot.store.database import Transaction
from gatebot.sync.attachments import restore_attachments
from gatebot.workspace.decisions import DecisionsText, read_decisions
from gatebot.workspace.folder import Stamp
from gatebot.workspace.layout import PUBLIC_KEY, STATE, clear_way, ignore_in_git, require_packets, set_aside
from gatebot.workspace.state import packet_line, write_state

log = logging.getLogger(__name__)


class Publisher(Loop):
    job = "write decisions.json"
    # A tap does not wait for this: its toast publishes at once.
    lag = 0.1

    def __init__(self, gate: Gate) -> None:
        super().__init__(gate)
        actions = gate.policy.actions.items()
        offers = tuple(Offer(name, action.description, action.needs) for name, action in actions)
        self.overview = Overview(str(gate.zone), actions=offers, capped_currencies=tuple(gate.policy.caps))
        self._lock = asyncio.Lock()
        self._decisions = DecisionsText()
        self._position = 0
        self._length_on_disk = 0
        self._lines: dict[str, bytes] = {}
        # Each file's stamp when it was last known to be the bot's own, and those that lag the record.
        self._stamps: dict[str, Stamp] = {}
        self._stale = {DECISIONS, STATE, PUBLIC_KEY}
        self._plan_may_have_changed = True
        gate.store.on_commit.append(self._note_changes)

    async def load(self) -> None:
        """Meets the file as it was left."""
        gate = self.gate
        async with gate.store.transaction() as tx:
            async for packet in tx.packets.each():
                self._lines[packet.id] = packet_line(packet)
            await self._catch_up(tx, upto=tx.meta.published)
            published_length, stamp = len(self._decisions), gate.folder.hint(DECISIONS)
            await self._catch_up(tx)
            self._length_on_disk = len(self._decisions)
            is_ours = tx.meta.met_decisions and self._file_is_ours()
            if not is_ours and (texts := self._entries_on_disk(tx.meta.met_decisions)) is not None:
                await adopt(gate, tx, texts)
                await self._catch_up(tx)
                found = DecisionsText()
                for text in texts:
                    found.append(text)
                # A crash leaves it short of entries that were not yet marked as published.
                is_ours = self._decisions.begins_with(found) and len(found) >= published_length
                if is_ours:
                    self._length_on_disk = len(found)
        if is_ours:
            self._stamps[DECISIONS] = stamp

    async def step(self) -> float:
        await self.publish()
        return 1

    async def publish(self) -> None:
        gate = self.gate
        async with self._lock:
            self._stale.update(
                path for path, stamp in self._stamps.items() if gate.folder.hint(path) != stamp
            )
            if not self._stale and gate.store.meta.published == gate.store.meta.position:
                return
            require_packets(gate.folder)
            await self._set_aside_edits()
            async with gate.store.transaction() as tx:
                await self._catch_up(tx)
                await self._update_overview(tx)
                # Taken in the same transaction, so that state.json is never ahead of decisions.json.
                lines, stale, self._stale = list(self._lines.values()), self._stale, set()
            try:
                await asyncio.to_thread(self._write, stale, lines)
            finally:
                self._stale |= stale
            async with gate.store.transaction() as tx:
                await tx.remember(published=self._position)

    def _note_changes(self, tx: Transaction) -> None:
        for packet in tx.packets.changed.values():
            self._lines[packet.id] = packet_line(packet)
            self._stale.add(STATE)
            self._plan_may_have_changed |= packet.is_plan

    async def _catch_up(self, tx: Transaction, upto: int | None = None) -> None:
        last = tx.meta.position if upto is None else upto
        while self._position < last:
            for logged in await tx.entries.between_positions(self._position, last):
                self._decisions.append(logged.text)
                self._position = logged.position
            self._stale.add(DECISIONS)

    async def _update_overview(self, tx: Transaction) -> None:
        plan = await standing_plan(self.gate, tx) if self._plan_may_have_changed else self.overview.plan
        self._plan_may_have_changed = False
        if (overview := replace(self.overview, plan=plan, restored_at=tx.meta.restored_at)) != self.overview:
            self.overview = overview
            self._stale.add(STATE)

    def _entries_on_disk(self, met_before: bool) -> list[str] | None:
        try:
            return split_entries(read_decisions(self.gate.folder))
        except (GateError, OSError) as error:
            if met_before:
                return None
            path = self.gate.folder.root / DECISIONS
            raise GateError(
                f"Cannot use {path}: {cause_of(error)}. Mend it or move it; it is untouched."
            ) from None

    def _file_is_ours(self) -> bool:
        """After a write that failed, the file may be the old one or the new."""
        lengths = {self._length_on_disk, len(self._decisions)}
        return any(self._decisions.is_in(self.gate.folder, length) for length in lengths)

    async def _set_aside_edits(self) -> None:
        gate, now = self.gate, self.gate.clock()
        stamp = gate.folder.hint(DECISIONS)
        if stamp == self._stamps.get(DECISIONS) or self._file_is_ours():
            return
        copy = set_aside(gate.folder, DECISIONS, utc_label(now)) if stamp else ""
        self._stamps[DECISIONS] = gate.folder.hint(DECISIONS)
        log.warning(
            "%s was %s; restoring it.", DECISIONS, f"edited, and is kept as {copy}" if copy else "deleted"
        )
        async with gate.store.transaction() as tx:
            await tx.remember(restored_at=now)
            if abs(now - tx.meta.told_at.get("restored", 0)) >= DAY:
                await tx.note_told("restored", now)
                await post(tx, gate.message("notices.restored", copy=copy))

    def _write(self, stale: set[str], lines: list[bytes]) -> None:
        """Takes each file out of `stale` once it is written."""
        folder = self.gate.folder
        # The key is written only at a start, or after .gatebot/ was wiped.
        is_afresh = PUBLIC_KEY in stale
        if DECISIONS in stale:
            self._stamps[DECISIONS] = self._decisions.write(folder)
            self._length_on_disk = len(self._decisions)
            stale.remove(DECISIONS)
        if PUBLIC_KEY in stale:
            clear_way(folder, PUBLIC_KEY)
            ignore_in_git(folder)
            folder.write(
                PUBLIC_KEY, f"{public_key_text(self.gate.key)}\n".encode(), durable=False, shared=False
            )
            self._stamps[PUBLIC_KEY] = folder.hint(PUBLIC_KEY)
            stale.remove(PUBLIC_KEY)
        if STATE in stale:
            clear_way(folder, STATE)
            write_state(folder, self.overview, lines)
            self._stamps[STATE] = folder.hint(STATE)
            stale.remove(STATE)
        if is_afresh:
            restore_attachments(self.gate)
