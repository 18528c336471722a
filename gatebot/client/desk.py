"""The workspace as an agent's command sees it: the published record, brought up to the present."""

import os
import time
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from zoneinfo import ZoneInfo

from gatebot.core.briefing import Overview
from gatebot.core.content import Reading
from gatebot.core.decision import DECISIONS, Entry, is_signed, parse_entries
from gatebot.core.errors import GateError
from gatebot.core.evidence import Evidence, as_of_now
from gatebot.core.lifecycle import Decision
from gatebot.core.packet import Packet, Receipt, State
from gatebot.workspace.folder import Folder
from gatebot.workspace.layout import MAX_RECORD_BYTES, PUBLIC_KEY, STATE, WorkspaceError, require_packets
from gatebot.workspace.packets import Packets
from gatebot.workspace.presence import clock_correction
from gatebot.workspace.state import Published, read_state
from gatebot.workspace.tickets import Receipts, Tickets

_RESTORED_SOON = "A running bot restores its files within seconds; try again then."


class Desk:
    """Reads each file once, so ask for one `afresh` to look again."""

    def __init__(self, root: Path, clock: Callable[[], float] = time.time) -> None:
        self.folder = Folder(Path(os.path.realpath(os.path.expanduser(root))))
        self._system_clock = clock
        self.tickets = Tickets(self.folder)
        self.receipts = Receipts(self.folder)

    def afresh(self) -> "Desk":
        return Desk(self.folder.root, self._system_clock)

    @cached_property
    def published(self) -> Published:
        try:
            require_packets(self.folder)
        except WorkspaceError as error:
            raise GateError(
                f"{error}. Run this in the workspace, or give --workspace; to start one, `mkdir packets`."
            ) from None
        if published := read_state(self.folder):
            return published
        if any(isinstance(entry, dict) and "signature" in entry for entry in self._entries):
            raise GateError(f"{STATE} is missing, so nothing is approved. {_RESTORED_SOON}")
        return Published(Overview(), {})

    @cached_property
    def packets(self) -> Packets:
        try:
            return Packets(self.folder, ZoneInfo(self.published.overview.timezone))
        except (LookupError, ValueError):
            raise GateError(f"{STATE} names an unknown time zone. Install tzdata.") from None

    @property
    def bot_is_up(self) -> bool:
        return self._clock_correction is not None

    def clock(self) -> float:
        """The bot's time if it is running, so that a wrong system clock expires nothing here either."""
        return self._system_clock() + (self._clock_correction or 0)

    @cached_property
    def _clock_correction(self) -> int | None:
        return clock_correction(self.folder, self._system_clock())

    def look(self, packet_id: str, reading: Reading | None = None) -> Packet:
        """The packet's state now: approved only if decisions.json holds the bot's signed word for it."""
        packet = self.published.packet(packet_id)
        reading = reading or self.packets.read(packet_id)
        ticket = self.tickets.holder(packet.approval).ticket if packet.has_ticket else None
        evidence = Evidence(reading, ticket, self._receipt(packet), self._twins(packet, reading))
        packet = as_of_now(packet, evidence, self.clock())
        if packet.state is State.APPROVED:
            self.approval(packet)
        return packet

    def approval(self, packet: Packet) -> Entry:
        entry = self._last_entries.get(packet.id, {})
        expected = {"id": packet.approval, "decision": Decision.APPROVED, "fingerprint": packet.fingerprint}
        if any(entry.get(name) != value for name, value in expected.items()) or not is_signed(
            entry, self._key
        ):
            raise GateError(
                f"The last entry for {packet.id} in {DECISIONS} is not the bot's signed approval, "
                f"or {PUBLIC_KEY} is damaged, so it is not approved. Never edit those. {_RESTORED_SOON}"
            )
        return entry

    def _receipt(self, packet: Packet) -> Receipt | None:
        approvals = {packet.approval, *(attempt.approval for attempt in packet.attempts)}
        return next((receipt for receipt in reversed(self._receipts) if receipt.approval in approvals), None)

    def _twins(self, packet: Packet, reading: Reading) -> tuple[Packet, ...]:
        fingerprint = reading.content.fingerprint if reading.content else None
        if not fingerprint or (
            fingerprint == packet.fingerprint and packet.state not in (State.IDLE, State.DUPLICATE)
        ):
            return ()
        ids = [*filter(None, [packet.duplicate_of]), *self._by_fingerprint.get(fingerprint, ())]
        return tuple(self.published.packet(name) for name in ids if self.folder.stat(self.packets.path(name)))

    @cached_property
    def _by_fingerprint(self) -> dict[str, list[str]]:
        ids: dict[str, list[str]] = {}
        for packet_id, record in self.published.records.items():
            ids.setdefault(str(record.get("fingerprint")), []).append(packet_id)
        return ids

    @cached_property
    def _receipts(self) -> list[Receipt]:
        return self.receipts.all()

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
