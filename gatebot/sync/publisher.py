"""Keeps decisions.json and state.json equal to the record, whatever else touches them."""

import asyncio
import logging
from collections.abc import Callable

from gatebot.core.briefing import ONLY_TO_DO, Overview, Scope
from gatebot.core.decision import DECISIONS, split_entries
from gatebot.core.errors import GateError
from gatebot.core.signature import public_key_text
from gatebot.core.times import DAY, utc_label
from gatebot.folder import READABLE, Stamp
from gatebot.runtime.faults import EXPECTED, cause_of
from gatebot.runtime.worker import LOOK_AGAIN, Worker
from gatebot.service.briefing import overview
from gatebot.service.outbox import post
from gatebot.service.replay import adopt
from gatebot.service.unit import Service, Unit
from gatebot.service.workspaces import Workspace
from gatebot.store.database import Transaction
from gatebot.workspace.decisions import DecisionsText, read_decisions
from gatebot.workspace.layout import PUBLIC_KEY, STATE, clear_way, ignore_in_git, require_packets, set_aside
from gatebot.workspace.state import packet_line, write_state

log = logging.getLogger(__name__)

# The others may be thousands, and a command can tell them by their records.
_BRIEFED = Scope(limits=ONLY_TO_DO)
_STATE_LAG = 0.03


class Publisher(Worker):
    job = "write decisions.json"

    def __init__(self, service: Service, workspace: Workspace, on_failure: Callable[[], object]) -> None:
        super().__init__()
        self._service = service
        self._workspace = workspace
        self._folder = workspace.folder
        self._on_failure = on_failure
        self._lock = asyncio.Lock()
        self._decisions = DecisionsText()
        self._position = 0
        self._length_on_disk = 0
        self._lines: dict[str, bytes] = {}
        # Each file's stamp when it was last known to be the bot's own, and those that lag the record.
        self._stamps: dict[str, Stamp] = {}
        self._stale = {DECISIONS, STATE, PUBLIC_KEY}

    async def load(self, unit: Unit) -> None:
        """Meets the file as it was left."""
        tx, workspace = unit.tx, self._workspace
        progress = await tx.progress.of(workspace.id)
        async for packet in tx.packets.each(workspace.id):
            self._lines[packet.id] = packet_line(packet)
        await self._catch_up(tx, progress.published)
        published_length, stamp = len(self._decisions), self._folder.hint(DECISIONS)
        await self._catch_up(tx, progress.position)
        self._length_on_disk = len(self._decisions)
        met_before = progress.met_at is not None
        is_ours = met_before and self._file_is_ours()
        if not is_ours and (texts := self._entries_on_disk(met_before)) is not None:
            await adopt(unit, workspace, texts)
            await self._catch_up(tx, (await tx.progress.of(workspace.id)).position)
            found = DecisionsText()
            for text in texts:
                found.append(text)
            # A crash leaves it short of entries that were not yet marked as published.
            is_ours = self._decisions.begins_with(found) and len(found) >= published_length
            if is_ours:
                self._length_on_disk = len(found)
        if is_ours:
            self._stamps[DECISIONS] = stamp

    def note_commit(self, tx: Transaction) -> None:
        if self._workspace.id not in tx.changed_workspaces:
            return
        for packet in tx.changed.values():
            if packet.workspace == self._workspace.id:
                self._lines[packet.id] = packet_line(packet)
        self._stale.add(STATE)
        if self._workspace.id in tx.appended_to:
            self.wake()
        else:
            # A card goes first, since nobody is waiting for state.json.
            asyncio.get_running_loop().call_later(_STATE_LAG, self.wake)

    async def step(self) -> float:
        try:
            await self.publish()
        except EXPECTED as error:
            self._workspace.publish_failure = error
            self._on_failure()
            raise
        self._workspace.publish_failure = None
        return LOOK_AGAIN

    async def publish(self) -> None:
        workspace = self._workspace
        async with self._lock:
            self._stale.update(
                path for path, stamp in self._stamps.items() if self._folder.hint(path) != stamp
            )
            if not self._stale:
                return
            require_packets(self._folder)
            await self._set_aside_edits()
            async with self._service.begin() as unit:
                await self._catch_up(unit.tx, (await unit.tx.progress.of(workspace.id)).position)
                # Taken in the same transaction, so that state.json is never ahead of decisions.json.
                state = (
                    await overview(unit, workspace),
                    await unit.tx.packets.briefed_ids(
                        workspace.id, self._service.clock.trusted_time(), _BRIEFED
                    ),
                    list(self._lines.values()),
                )
                stale, self._stale = self._stale, set()
            try:
                await asyncio.to_thread(self._write, stale, *state)
                # Left stale until the position is noted, so that a commit which fails is tried again.
                stale.add(STATE)
                async with self._service.store.transaction() as tx:
                    await tx.progress.note(workspace.id, published=self._position)
                stale.clear()
            finally:
                self._stale |= stale

    async def _catch_up(self, tx: Transaction, last: int) -> None:
        while self._position < last:
            for logged in await tx.entries.between_positions(self._workspace.id, self._position, last):
                self._decisions.append(logged.text)
                self._position = logged.position
            self._stale.add(DECISIONS)

    def _entries_on_disk(self, met_before: bool) -> list[str] | None:
        try:
            return split_entries(read_decisions(self._folder))
        except (GateError, OSError) as error:
            if met_before:
                return None
            path = self._folder.root / DECISIONS
            raise GateError(
                f"Cannot use {path}: {cause_of(error)}. Mend it or move it; it is untouched."
            ) from None

    def _file_is_ours(self) -> bool:
        """After a write that failed, the file may be the old one or the new."""
        lengths = {self._length_on_disk, len(self._decisions)}
        return any(self._decisions.is_in(self._folder, length) for length in lengths)

    def _file_is_an_older_one(self) -> bool:
        """As a checkout leaves it, if the file is tracked in git. Nothing in it is forged."""
        found = DecisionsText()
        try:
            data = read_decisions(self._folder)
            for text in split_entries(data):
                found.append(text.replace("\r\n", "\n"))
        except (GateError, OSError):
            return False
        return bool(data.strip()) and self._decisions.begins_with(found)

    async def _set_aside_edits(self) -> None:
        folder, now = self._folder, self._service.clock()
        stamp = folder.hint(DECISIONS)
        if stamp == self._stamps.get(DECISIONS) or self._file_is_ours():
            return
        is_older = await asyncio.to_thread(self._file_is_an_older_one)
        if is_older:
            return
        copy = set_aside(folder, DECISIONS, utc_label(now)) if stamp else ""
        self._stamps[DECISIONS] = folder.hint(DECISIONS)
        log.warning(
            "%s was %s; restoring it.",
            folder.root / DECISIONS,
            f"edited, and is kept as {copy}" if copy else "deleted",
        )
        subject = f"restored {self._workspace.id}".strip()
        async with self._service.begin() as unit:
            await unit.tx.progress.note(self._workspace.id, restored_at=now)
            unit.tx.changed_workspaces.add(self._workspace.id)
            if abs(now - unit.tx.meta.told_at.get(subject, 0)) >= DAY:
                await unit.tx.note_told(subject, now)
                await post(
                    unit.tx, unit.message("announcements.restored", workspace=self._workspace.id, copy=copy)
                )

    def _write(self, stale: set[str], overview: Overview, briefed: list[str], lines: list[bytes]) -> None:
        """Takes each file out of `stale` once it is written."""
        folder = self._folder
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
                PUBLIC_KEY, f"{public_key_text(self._service.key)}\n".encode(), durable=False, mode=READABLE
            )
            self._stamps[PUBLIC_KEY] = folder.hint(PUBLIC_KEY)
            stale.remove(PUBLIC_KEY)
        if STATE in stale:
            clear_way(folder, STATE)
            write_state(folder, self._workspace.id, overview, briefed, lines)
            self._stamps[STATE] = folder.hint(STATE)
            stale.remove(STATE)
        if is_afresh:
            self._service.attachments.restore(self._workspace)
