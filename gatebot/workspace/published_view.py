"""The view that a command has while the bot is stopped: state.json, and the reports that wait."""

import os
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from heapq import nlargest
from zoneinfo import ZoneInfo

from gatebot.core.briefing import ONLY_TO_DO, Overview, Scope
from gatebot.core.content import Content, Reading
from gatebot.core.decision import DECISIONS, Entry, parse_entries
from gatebot.core.errors import GateError
from gatebot.core.evidence import Evidence, as_of_now, from_report, is_answered, named_twins, step
from gatebot.core.fields import MANIFEST
from gatebot.core.lifecycle import Decision
from gatebot.core.packet import Packet, Report, State
from gatebot.core.signature import is_signed
from gatebot.core.unstated_money import under_caps
from gatebot.folder import Folder
from gatebot.workspace.layout import HEARTBEAT, MAX_RECORD_BYTES, PUBLIC_KEY, STATE
from gatebot.workspace.packets import Packets
from gatebot.workspace.reports import leave_report, waiting_reports
from gatebot.workspace.state import Published, read_state
from gatebot.workspace.view import View

# In place of an id, for a folder that no bot has served.
_NO_WORKSPACE = "none"
_READ_AFRESH = 200
_SLOWEST_INTAKE_NS = 360 * 10**9
_RESTORED_SOON = "A running bot restores its files within seconds; try again then."


class PublishedView(View):
    """Reads each of the bot's files once, so make a new one to look again."""

    def __init__(self, folder: Folder, now: float) -> None:
        self.folder = folder
        self._published = read_state(folder) or self._before_any_bot()
        try:
            zone = ZoneInfo(self._published.overview.timezone)
        except (LookupError, ValueError):
            raise GateError(f"{STATE} names an unknown time zone. Install tzdata.") from None
        super().__init__(self._published.workspace, Packets(folder, zone), now)
        self._reports = waiting_reports(folder)

    def overview(self) -> Overview:
        overview, reported = self._published.overview, {report.approval for report in self._reports}
        instructions = (
            replace(one, is_open=one.is_open and one.id not in reported) for one in overview.instructions
        )
        is_served = overview.is_served and not self._is_a_copy()
        return replace(overview, instructions=tuple(instructions), is_served=is_served)

    def _is_a_copy(self) -> bool:
        """That is known only where the original can be seen too."""
        original = self._published.overview.path
        if not original or not os.path.exists(f"{original}/{STATE}"):
            return False
        return not os.path.samefile(original, self.folder.location)

    def is_paused(self) -> bool:
        return self._published.overview.paused_at is not None

    def recorded(self, packet_id: str) -> Packet:
        packet = self._published.packet(packet_id)
        if packet.state is State.APPROVED:
            self._check_signature(packet)
        for report in self._reports:
            if event := from_report(packet, report):
                packet = step(packet, event, Evidence(report=report), self.now)
        return packet

    def twins(self, packet: Packet, content: Content) -> tuple[Packet, ...]:
        ids = [*named_twins(packet, content), *self._by_fingerprint.get(content.fingerprint, ())]
        twins = (self._published.packet(name) for name in ids)
        return tuple(replace(twin, present=self.packets.exists(twin.id)) for twin in twins)

    def briefed(self, scope: Scope) -> list[Packet]:
        """Only the folders that a run may act on, or that have changed since the bot stopped, are read."""
        records, present = self._published.records, self.packets.ids()
        ids = {*self._published.briefed, *self._not_taken_in(present)}
        wanted = [state for state in ONLY_TO_DO if scope.limits.get(state) != 0]
        others = [
            name
            for name, record in records.items()
            if record.get("state", State.IDLE) in wanted and name not in ids
        ]
        # With thousands of them, what the bot last saw has to do.
        ids.update(name for name in others if name not in present or len(others) <= _READ_AFRESH)
        as_recorded = (
            as_of_now(self.recorded(name), Evidence(), self.now) for name in others if name not in ids
        )
        return [*map(self.look, ids), *as_recorded]

    def add_report(self, report: Report) -> None:
        leave_report(self.folder, report)
        self._reports.append(report)

    def with_command(self, packet: Packet, reading: Reading) -> Reading:
        if self._published.overview.capped_currencies and not is_answered(packet, reading):
            # The agent is not told the limits, so the bot checks against those when it starts.
            return under_caps(packet.id, reading, limits={})
        return reading

    def can_claim(self, packet: Packet) -> bool:
        return False

    def _not_taken_in(self, present: Iterable[str]) -> list[str]:
        """Those that are new or were changed after the bot stopped, or too shortly before."""
        stopped_at = max(map(self._changed_at, (STATE, HEARTBEAT)))
        after, just_before = [], []
        for packet_id in present:
            changed_at = self._changed_at(self.packets.path(packet_id, MANIFEST))
            if packet_id not in self._published.records or changed_at >= stopped_at:
                after.append(packet_id)
            elif changed_at >= stopped_at - _SLOWEST_INTAKE_NS:
                just_before.append((changed_at, packet_id))
        return after + [packet_id for _, packet_id in nlargest(_READ_AFRESH, just_before)]

    def _before_any_bot(self) -> Published:
        if any(isinstance(entry, dict) and "signature" in entry for entry in self._entries):
            raise GateError(f"{STATE} is missing, so nothing is approved. {_RESTORED_SOON}")
        return Published(_NO_WORKSPACE, Overview(is_served=False), {}, [])

    def _check_signature(self, packet: Packet) -> None:
        """state.json is unsigned, so its word alone approves nothing."""
        entry = self._last_entries.get(packet.id, {})
        expected = {"id": packet.approval, "decision": Decision.APPROVED, "fingerprint": packet.fingerprint}
        if packet.amendment:
            expected |= {
                "decision": Decision.AMENDED,
                "fingerprint": packet.amendment.fingerprint,
                "amends": packet.fingerprint,
            }
        is_the_same = all(entry.get(name) == value for name, value in expected.items())
        if not is_the_same or not is_signed(entry, self._key):
            raise GateError(
                f"The last entry for {packet.id} in {DECISIONS} is not the bot's signed approval, "
                f"or {PUBLIC_KEY} is damaged, so it is not approved. Never edit those. {_RESTORED_SOON}"
            )

    def _changed_at(self, path: str) -> int:
        stamp = self.folder.hint(path)
        return stamp[3] if stamp else 0

    @cached_property
    def _by_fingerprint(self) -> dict[str, list[str]]:
        ids: dict[str, list[str]] = {}
        for packet_id, record in self._published.records.items():
            ids.setdefault(str(record.get("fingerprint")), []).append(packet_id)
        return ids

    @cached_property
    def _key(self) -> str:
        return self._read(PUBLIC_KEY, 200).decode(errors="replace").strip()

    @cached_property
    def _entries(self) -> list[object]:
        try:
            return parse_entries(self._read(DECISIONS, MAX_RECORD_BYTES))
        except GateError as error:
            raise GateError(f"{error}. Nothing is approved. {_RESTORED_SOON}") from None

    @cached_property
    def _last_entries(self) -> dict[str, Entry]:
        return {str(entry.get("packet_id")): entry for entry in self._entries if isinstance(entry, dict)}

    def _read(self, path: str, limit: int) -> bytes:
        try:
            return self.folder.read(path, limit)
        except FileNotFoundError:
            return b""
        except OSError as error:
            raise GateError(f"Cannot read {path}: {error.strerror}") from None
