"""Queries about packets and what was decided of them."""

import json
from collections import defaultdict
from collections.abc import Collection
from datetime import date, tzinfo
from decimal import Decimal

from aiosqlite import Connection
from pydantic import TypeAdapter

from gatebot.core.briefing import MAX_NOTICES, MAX_SHELVED
from gatebot.core.content import Content
from gatebot.core.digest import Happening
from gatebot.core.evidence import next_due
from gatebot.core.money import total
from gatebot.core.packet import LIVE, Event, Packet, State
from gatebot.store.records import Approval, Logged, Revision, Watched
from gatebot.store.table import Table, marks

# A revision ends when the next one is made or, for the latest, when its packet comes to rest.
_KEPT = f"""
    SELECT this.packet_id, this.number FROM revisions AS this
    JOIN packets ON packets.id = this.packet_id
    LEFT JOIN revisions AS later ON later.packet_id = this.packet_id AND later.number = this.number + 1
    WHERE iif(later.number IS NULL, state IN {marks(len(LIVE))} OR since >= ?, later.created_at >= ?)
"""


class PacketTable(Table[Packet]):
    name, key, adapter = "packets", ("id",), TypeAdapter(Packet)
    columns = ("state", "fingerprint", "since", "noticed_at", "due_at")

    def __init__(self, connection: Connection) -> None:
        super().__init__(connection)
        self.changed: dict[str, Packet] = {}

    async def put(self, row: Packet) -> Packet:
        self.changed[row.id] = row
        return await super().put(row)

    def _column(self, row: Packet, name: str) -> object:
        if name == "due_at":
            return due[0] if (due := next_due(row)) else None
        return super()._column(row, name)

    async def named(self, ids: Collection[str]) -> dict[str, Packet]:
        return {packet.id: packet for packet in await self._where(f"id IN {marks(len(ids))}", *ids)}

    async def in_state(self, *states: State) -> list[Packet]:
        """Oldest first."""
        return await self._where(f"state IN {marks(len(states))} ORDER BY since, rowid", *states)

    async def ids_in_state(self, *states: State) -> list[str]:
        rows = await self._sql(f"SELECT id FROM packets WHERE state IN {marks(len(states))}", *states)
        return [packet_id for (packet_id,) in rows]

    async def latest_sent(self, limit: int, *states: State) -> list[Packet]:
        sent_at = "json_extract(data, '$.sent_at')"
        order = f"ORDER BY max(noticed_at, {sent_at}) DESC, rowid DESC LIMIT ?"
        return await self._where(
            f"state IN {marks(len(states))} AND {sent_at} NOT NULL {order}", *states, limit
        )

    async def sent_before(self, state: State, moment: float) -> list[Packet]:
        """Those that have been both in the chat and in this state since then, oldest first."""
        clause = "state = ? AND since <= ? AND json_extract(data, '$.sent_at') <= ? ORDER BY since, rowid"
        return await self._where(clause, state, moment, moment)

    async def approved_actions(self) -> list[Packet]:
        return await self._where(
            "state = ? AND json_extract(data, '$.action') != '' ORDER BY since", State.APPROVED
        )

    async def counts(self) -> dict[str, int]:
        return dict(await self._sql("SELECT state, count(*) FROM packets GROUP BY state"))

    async def spelled_like(self, typed: str) -> list[Packet]:
        exact = await self.get(typed)
        if exact:
            return [exact]
        ids = [
            name
            for (name,) in await self._sql("SELECT id FROM packets")
            if name.casefold() == typed.casefold()
        ]
        return list((await self.named(ids)).values())

    async def twins(self, fingerprint: str, duplicate_of: str) -> tuple[Packet, ...]:
        return tuple(
            await self._where(
                "fingerprint = ? OR id = ? ORDER BY id != ?, rowid", fingerprint, duplicate_of, duplicate_of
            )
        )

    async def due(self, now: float) -> list[Packet]:
        return await self._where("due_at <= ? ORDER BY due_at LIMIT 100", now)

    async def next_due_at(self) -> float | None:
        due_at: float | None = await self._value("min(due_at)", "due_at IS NOT NULL")
        return due_at

    async def for_briefing(self) -> list[Packet]:
        """All that are live, and enough of the latest at rest to fill GATE.md's short lists."""
        packets = await self.in_state(*LIVE)
        for state in (state for state in State if state not in (*LIVE, State.CHANGED, State.MISSING)):
            latest = f"state = ? ORDER BY noticed_at DESC, id DESC LIMIT {2 * (MAX_SHELVED + MAX_NOTICES)}"
            packets += await self._where(latest, state)
        return packets


class RevisionTable(Table[Revision]):
    name, key, adapter = "revisions", ("packet_id", "number"), TypeAdapter(Revision)
    columns = ("created_at", "fingerprint", "title_key", "files_key", "resembles")

    async def content_of(self, packet: Packet, zone: tzinfo) -> Content:
        """That of its latest revision."""
        return (await self.require(packet.id, packet.revision)).content(zone)

    async def kept_hashes(self, since: float) -> set[str]:
        """The files of revisions that have not ended, or ended after `since`."""
        files = "SELECT json_extract(value, '$.sha256') FROM revisions, json_each(data, '$.files')"
        rows = await self._sql(f"{files} WHERE (packet_id, number) IN ({_KEPT})", *LIVE, since, since)
        return {sha256 for (sha256,) in rows}

    async def resembling(self, revision: Revision, since: float) -> Revision | None:
        for column in ("fingerprint", "files_key", "title_key"):
            clause = f"{column} = ? AND created_at >= ? AND packet_id != ? ORDER BY created_at DESC"
            if found := await self._first(clause, getattr(revision, column), since, revision.packet_id):
                return found
        return None


class EntryTable(Table[Logged]):
    name, key, adapter = "entries", ("position",), TypeAdapter(Logged)
    columns = ("packet_id", "at", "by_owner", "about")

    async def between_positions(self, after: int, last: int) -> list[Logged]:
        """The first batch of them."""
        return await self._where("position > ? AND position <= ? ORDER BY position LIMIT 250", after, last)

    async def between(self, start: float, end: float) -> list[Happening]:
        topic = "coalesce(json_extract(json_extract(data, '$.text'), '$.topic'), '')"
        query = (
            f"SELECT json_extract(data, '$.event'), at, json_extract(data, '$.waited'), {topic} FROM entries"
        )
        rows = await self._sql(f"{query} WHERE at >= ? AND at < ?", start, end)
        return [Happening(Event(event), *rest) for event, *rest in rows]

    async def count_own(self) -> int:
        return int(await self._value("count(*)", "packet_id IS NOT NULL"))

    async def page(self, skip: int, size: int) -> list[Logged]:
        """The bot's own entries, newest first."""
        return await self._where("packet_id IS NOT NULL ORDER BY position DESC LIMIT ? OFFSET ?", size, skip)

    async def earlier_decision(self, packet_id: str) -> str:
        """The last word on a packet from before this record began."""
        logged = await self._first("about = ? ORDER BY position DESC", packet_id)
        return str(json.loads(logged.text).get("decision")) if logged else ""

    async def latest_answer(self, after: int) -> Logged | None:
        return await self._first("position > ? AND by_owner ORDER BY position DESC", after)


class ApprovalTable(Table[Approval]):
    name, key, adapter = "approvals", ("id",), TypeAdapter(Approval)
    columns = ("at", "amount", "currency", "is_plan", "released_by")

    async def kept(self, since: float) -> set[str]:
        """The approvals of revisions that have not ended, or ended after `since`."""
        revision = "(json_extract(data, '$.packet_id'), json_extract(data, '$.revision'))"
        rows = await self._sql(f"SELECT id FROM approvals WHERE {revision} IN ({_KEPT})", *LIVE, since, since)
        return {approval for (approval,) in rows}

    async def spent(
        self, start: float = 0, end: float = float("inf"), *, leaving_out: str = ""
    ) -> dict[str | None, Decimal]:
        rows = await self._sql(
            "SELECT currency, amount FROM approvals"
            " WHERE amount IS NOT NULL AND released_by IS NULL AND at >= ? AND at < ? AND id != ?"
            " ORDER BY currency",
            start,
            end,
            leaving_out,
        )
        amounts = defaultdict(list)
        for currency, amount in rows:
            amounts[currency].append(Decimal(amount))
        return {currency: total(listed) for currency, listed in amounts.items()}

    async def standing_plan(self) -> Approval | None:
        """The most recently submitted plan whose approval was not taken back."""
        submitted = (
            "SELECT rowid FROM revisions WHERE packet_id = json_extract(approvals.data, '$.packet_id')"
            " AND number = json_extract(approvals.data, '$.revision')"
        )
        return await self._first(
            f"is_plan AND released_by IS NOT ? ORDER BY ({submitted}) DESC, at DESC", Event.UNDO
        )


class WatchTable(Table[Watched]):
    name, key, adapter = "watches", ("packet_id",), TypeAdapter(Watched)


class DaysUp:
    """The owner's calendar days on which the bot reached Telegram."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    async def add(self, day: date) -> None:
        await self._connection.execute_fetchall(
            "INSERT OR IGNORE INTO days_up VALUES (?)", (day.isoformat(),)
        )

    async def since(self, day: date) -> set[date]:
        rows = await self._connection.execute_fetchall(
            "SELECT day FROM days_up WHERE day >= ?", (day.isoformat(),)
        )
        return {date.fromisoformat(row[0]) for row in rows}
