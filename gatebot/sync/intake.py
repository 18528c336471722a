"""Takes packets in, once they have stopped changing."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from heapq import nsmallest
from stat import S_ISDIR

from gatebot.core.content import ANY_CONTENT, Reading
from gatebot.core.errors import PacketError
from gatebot.core.fields import MANIFEST
from gatebot.core.lifecycle import with_content
from gatebot.core.packet import LIVE, Packet, PacketKey, State
from gatebot.core.status import Status, classify
from gatebot.runtime.worker import Worker
from gatebot.service.asking import changes_since, revision_to_compare_with
from gatebot.service.reading import keep_snapshot, with_command
from gatebot.service.take_in import take_in
from gatebot.service.unit import Service
from gatebot.service.workspaces import Workspace
from gatebot.store.database import Transaction
from gatebot.sync.file_events import FileEvents
from gatebot.sync.folder_events import MAX_FOLDERS, FolderEvents
from gatebot.sync.scanner import ROUND, Scanner
from gatebot.workspace.layout import id_problem, require_packets
from gatebot.workspace.packets import Watch, is_listed

QUIET = 1
GRACE = 10
# After Modify, an agent that has changed only files may be about to change more.
QUIET_FOR_FILES_ALONE = 60
# A folder found different this many times running, which takes five minutes or more, is given up on.
RESTLESS = 1200
_RECHECK = 0.25
_BATCH = 25
# Past this many events, a folder that is still being written is looked at only by the clock.
_EVENTS_HEEDED = 20
# Where events arrive, the scanner's rounds are only for what they miss.
_BETWEEN_ROUNDS = 5


@dataclass
class _Change:
    """`order` puts deletions first and then the oldest, so that a copy is the duplicate, not its original."""

    order: int
    check_at: float
    changed_at: float = 0
    changes: int = 0
    watch: Watch | None = None
    failure: OSError | None = None
    is_finished: bool = False
    events: int = 0
    # It is read again only in case the policy has changed.
    is_backlog: bool = False


class Intake(Worker):
    job = "read the packets"
    needs_clock = True

    def __init__(
        self,
        service: Service,
        workspace: Workspace,
        events: FileEvents,
        timer: Callable[[], float] = time.monotonic,
    ) -> None:
        super().__init__()
        self.pending: dict[str, _Change] = {}
        self._service = service
        self._workspace = workspace
        self._packets = workspace.packets
        self._timer = timer
        self._scanner = Scanner(workspace.packets)
        self._events = events
        self._folders = FolderEvents(events, workspace.packets, self._on_event)
        self._told_of: set[str] = set()
        self._backlog: list[str] = []
        workspace.on_reread = self.wake

    async def load(self) -> None:
        async with self._service.store.transaction() as tx:
            async for watched in tx.watches.each(self._workspace.id):
                self._scanner.watch(watched.packet_id, Watch(watched.paths, watched.stamp))
            live = await tx.packets.keys_in_state(*LIVE)
            old = await tx.packets.long_waiting(self._workspace.id, MAX_FOLDERS)
        self._scanner.live.update(key.id for key in live if key.workspace == self._workspace.id)
        # The actions or the caps may have changed. For the old ones, an approval's own check has to do.
        self._backlog = list(self._scanner.live - old)

    def close(self) -> None:
        self._folders.close()

    def note_entry(self, name: str) -> bool:
        """An entry of packets/ has come, gone or changed. The scanner finds any that is no plain folder."""
        if not is_listed(name):
            self._scanner.note_told()
            return False
        if self._is_plain_folder(name):
            self._scanner.note_told()
            self._on_event(name)
        else:
            self._scanner.relist()
        return True

    def _is_plain_folder(self, name: str) -> bool:
        if id_problem(name):
            return False
        info = self._workspace.folder.stat(self._packets.path(name))
        return info is not None and S_ISDIR(info.st_mode)

    def _on_event(self, packet_id: str) -> None:
        if not (change := self.pending.get(packet_id)):
            self._told_of.add(packet_id)
        elif change.events < _EVENTS_HEEDED:
            change.events += 1
            change.check_at = 0
        self.wake()

    def note_commit(self, tx: Transaction) -> None:
        for packet in tx.changed.values():
            if packet.workspace != self._workspace.id:
                continue
            if packet.state in LIVE:
                self._scanner.live.add(packet.id)
            else:
                self._scanner.live.discard(packet.id)

    def unread(self) -> set[str]:
        """The packets whose folders are known to differ from the record, or to be new."""
        self._find_changes(self._timer())
        return {
            name
            for name, change in self.pending.items()
            if not (change.is_backlog and self.is_unchanged(name))
        }

    def note_finished_editing(self, packet_id: str) -> None:
        if not id_problem(packet_id) and self._packets.exists(packet_id) and not self.is_unchanged(packet_id):
            self._workspace.rereads.add(packet_id)
            self._find_changes(self._timer())
            change = self.pending[packet_id]
            change.is_finished = True
            change.check_at = self._timer()
            self.wake()

    def is_unchanged(self, packet_id: str) -> bool:
        return self._scanner.is_unchanged(packet_id)

    async def step(self) -> float:
        now = self._timer()
        self._find_changes(now)
        while self._backlog and len(self.pending) < _BATCH:
            self._add(self._backlog.pop(), now, is_backlog=True)
        if batch := self._next_batch(now):
            await self._take(batch)

        can_rest = self._events.are_arriving and self._scanner.checks_all_live_in_a_round
        between_rounds = _BETWEEN_ROUNDS if can_rest else ROUND
        next_look = min((change.check_at for change in self.pending.values()), default=now + between_rounds)
        wait = next_look - self._timer()
        if self._backlog and len(self.pending) < _BATCH:
            wait = 0
        failure = next((change.failure for change in self.pending.values() if change.failure), None)
        if failure and wait > 0:
            raise failure
        return wait

    def _next_batch(self, now: float) -> list[str]:
        def priority(packet_id: str) -> tuple[bool, float, int, str]:
            change = self.pending[packet_id]
            return change.is_backlog, change.check_at, change.order, packet_id

        due = (packet_id for packet_id, change in self.pending.items() if change.check_at <= now)
        return nsmallest(_BATCH, due, key=priority)

    def _find_changes(self, now: float) -> None:
        found = self._scanner.changed(now) | self._workspace.rereads
        for packet_id in found | {name for name in self._told_of if not self.is_unchanged(name)}:
            self._add(packet_id, now)
        self._workspace.rereads.clear()
        self._told_of.clear()

    def _add(self, packet_id: str, now: float, *, is_backlog: bool = False) -> None:
        if packet_id not in self.pending:
            self._folders.follow(packet_id)
            hint = self._workspace.folder.hint(self._packets.path(packet_id, MANIFEST))
            self.pending[packet_id] = _Change(hint[2] if hint else 0, check_at=now, is_backlog=is_backlog)
            self.wake()

    async def _take(self, batch: list[str]) -> None:
        workspace = self._workspace
        async with self._service.store.transaction() as tx:
            known = await tx.packets.named(workspace.id, batch)
        found = await asyncio.to_thread(self._examine_all, batch, known)
        if not found:
            return
        found = {
            name: await self._with_changes(known.get(name), name, reading) for name, reading in found.items()
        }
        require_packets(workspace.folder)
        async with self._service.begin() as unit:
            current = await unit.tx.packets.named(workspace.id, found)
            # One that moved meanwhile may have been read before the owner's answer, so it is read again.
            taken = {name: reading for name, reading in found.items() if current.get(name) == known.get(name)}
            for name, reading in taken.items():
                await take_in(
                    unit, PacketKey(workspace.id, name), current.get(name), reading, self.pending[name].watch
                )
        for name, reading in taken.items():
            watch = self.pending.pop(name).watch
            self._scanner.watch(name, watch if reading.present else None)
            if reading.present:
                # It may have changed again while it was being taken in.
                self._on_event(name)
            else:
                self._folders.forget(name)

    async def _with_changes(self, known: Packet | None, packet_id: str, reading: Reading) -> Reading:
        """Comparing long files is slow, so it is done before the transaction that needs it."""
        packet = known or Packet(packet_id, self._workspace.id)
        if (
            not reading.content
            or not reading.content.files
            or reading.content.fingerprint == packet.fingerprint
        ):
            return reading
        revised = replace(with_content(packet, reading), revision=packet.revision)
        if revised.is_work and not packet.revision:
            return reading
        async with self._service.begin() as unit:
            base = await revision_to_compare_with(unit, revised)
        if not base or not base.fingerprint or self._service.snapshots.lacking(reading.content):
            return reading
        changes = await asyncio.to_thread(changes_since, self._service, base, reading.content)
        return replace(reading, changes=(base.fingerprint, changes))

    def _examine_all(self, batch: list[str], known: dict[str, Packet]) -> dict[str, Reading]:
        found = {}
        for packet_id in batch:
            change = self.pending[packet_id]
            # Set first, since an event may bring it forward while the folder is being read.
            change.check_at = self._timer() + _RECHECK
            change.failure = None
            try:
                if reading := self._examine(packet_id, change, known.get(packet_id)):
                    found[packet_id] = reading
            except PacketError:
                change.watch = None
            except OSError as error:
                # Such as no room for one large snapshot, which must hold up no other packet.
                change.failure = error
        return found

    def _examine(self, packet_id: str, change: _Change, known: Packet | None) -> Reading | None:
        """The packet as it is, or None if its writer may still be at work."""
        packets, now = self._packets, self._timer()
        survey = packets.survey(packet_id)
        watch = survey.watch
        if watch != change.watch:
            change.watch = watch
            change.changed_at = now
            change.changes += 1
        quiet = now - change.changed_at
        is_complete = survey.manifest_is_newest and (not known or not known.revision or change.is_finished)
        is_as_it_was = change.is_backlog and self.is_unchanged(packet_id)
        if quiet < QUIET and not is_complete and not is_as_it_was:
            if change.changes < RESTLESS:
                return None
            cause = f"{packets.path(packet_id)}: it keeps changing; finish writing it"
            return Reading(status=survey.status, error=cause, refused=ANY_CONTENT)
        packet = known or Packet(packet_id, self._workspace.id)
        is_half_revised = packet.state is State.MODIFY and survey.manifest_stamp == packet.manifest_stamp
        if (
            is_half_revised
            and quiet < QUIET_FOR_FILES_ALONE
            and not change.is_finished
            and not self.is_unchanged(packet_id)
        ):
            return None
        reading = with_command(self._service.policy, self._workspace, packet, packets.read(packet, survey))
        if reading.unfinished and quiet < GRACE:
            return None
        if packets.stamp(packet_id, watch.paths) != watch.stamp:
            return None
        # Copied here, in a thread, so that no tap waits for it.
        if packet.state in LIVE or classify(reading.status or "") is Status.WAITING:
            keep_snapshot(self._service.snapshots, self._workspace, packet_id, reading)
        return reading
