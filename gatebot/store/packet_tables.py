"""Queries about packets and their revisions."""

import json
from collections.abc import Collection
from typing import ClassVar

from pydantic import TypeAdapter

from gatebot.core.briefing import COUNTED, MAX_NEWS, Scope, listed_for
from gatebot.core.content import Content
from gatebot.core.digest import Backlog, Shortlist
from gatebot.core.evidence import named_twins, next_due
from gatebot.core.packet import LIVE, OPEN, Event, Packet, PacketKey, State
from gatebot.core.packet_json import PACKET_JSON
from gatebot.store.records import LIKENESS, Revision, Watched
from gatebot.store.table import ReadOnlyTable, Table, marks

# Packets of a workspace that was removed are history: no list shows them, and no id finds them.
SERVED = "workspace NOT IN (SELECT workspace FROM progress WHERE json_extract(data, '$.is_closed'))"
# Takes a workspace's id, or None for any.
IN_WORKSPACE = "workspace = coalesce(?, workspace)"
_AT_REST = (State.SHELVED, State.EXPIRED, State.DONE, State.FAILED, State.DUPLICATE, State.IDLE)
_SENT_AT = "json_extract(data, '$.sent_at')"
_IS_HELD = "json_extract(data, '$.hold') NOT NULL"
_SHORTLIST = 5


class PacketTable(ReadOnlyTable[Packet]):
    name, key, adapter = "packets", ("workspace", "id"), PACKET_JSON
    columns = ("state", "fingerprint", "since", "noticed_at", "due_at")

    def _column(self, row: Packet, name: str) -> object:
        if name == "due_at":
            due = next_due(row)
            return due[0] if due else None
        return super()._column(row, name)

    async def named(self, workspace: str, ids: Collection[str]) -> dict[str, Packet]:
        clause = "workspace = ? AND id IN (SELECT value FROM json_each(?))"
        packets = await self._where(clause, workspace, json.dumps(list(ids)))
        return {packet.id: packet for packet in packets}

    async def in_state(self, *states: State) -> list[Packet]:
        """Those of every workspace, oldest first."""
        return await self._where(f"state IN {marks(len(states))} AND {SERVED} ORDER BY since, rowid", *states)

    async def half_approved(self) -> list[Packet]:
        states = (State.WAITING, State.UNCONFIRMED, State.FAILED)
        clause = f"state IN {marks(len(states))} AND json_extract(data, '$.first') NOT NULL"
        return await self._where(clause, *states)

    async def count_waiting_of(self, workspace: str, agent: str) -> int:
        clause = "state = ? AND workspace = ? AND json_extract(data, '$.agent') = ?"
        return int(await self._value("count(*)", clause, State.WAITING, workspace, agent))

    async def count_sent(self, before: float, *states: State) -> int:
        clause = f"state IN {marks(len(states))} AND {SERVED} AND {_SENT_AT} < ?"
        return int(await self._value("count(*)", clause, *states, before))

    async def turns_in_state(self, state: State) -> list[tuple[str, int, str]]:
        """The id, turn and workspace of each, oldest first."""
        query = "SELECT id, coalesce(json_extract(data, '$.turn'), 0), workspace FROM packets"
        return await self._sql(f"{query} WHERE state = ? AND {SERVED} ORDER BY since, rowid", state)

    async def open_page(self, skip: int, size: int, workspace: str | None) -> list[Packet]:
        """Those that wait for the owner: the urgent ones first, and then the oldest."""
        order = "ORDER BY json_extract(data, '$.urgent') IS NOT 1, since, rowid LIMIT ? OFFSET ?"
        clause = f"state IN {marks(len(OPEN))} AND {SERVED} AND {IN_WORKSPACE}"
        return await self._where(f"{clause} {order}", *OPEN, workspace, size, skip)

    async def backlog(self, workspace: str | None, failed_since: float) -> Backlog:
        async def listed(state: State, clause: str = "1", *values: object, order: str = "ASC") -> Shortlist:
            clause = f"state = ? AND {clause} AND {SERVED} AND {IN_WORKSPACE}"
            values = (state, *values, workspace)
            first = await self._where(
                f"{clause} ORDER BY since {order}, rowid {order} LIMIT {_SHORTLIST}", *values
            )
            return Shortlist(await self._value("count(*)", clause, *values), first)

        is_work = "json_extract(data, '$.is_plan') IS NOT 1"
        not_dropped = "json_extract(data, '$.event') IS NOT ?"
        return Backlog(
            waiting=await listed(State.WAITING),
            unsent=await listed(State.WAITING, f"{_SENT_AT} IS NULL"),
            being_revised=await listed(State.MODIFY),
            on_hold=await listed(State.APPROVED, _IS_HELD),
            not_picked_up=await listed(State.APPROVED, f"{is_work} AND NOT ({_IS_HELD})"),
            under_way=await listed(State.CLAIMED, is_work),
            unconfirmed=await listed(State.UNCONFIRMED),
            failed=await listed(
                State.FAILED, f"since >= ? AND {not_dropped}", failed_since, Event.DROP, order="DESC"
            ),
            broken=await listed(State.INVALID),
        )

    async def of_workspace(self, workspace: str, *states: State) -> list[Packet]:
        clause = f"workspace = ? AND state IN {marks(len(states))} ORDER BY since, rowid"
        return await self._where(clause, workspace, *states)

    async def keys_in_state(self, *states: State) -> list[PacketKey]:
        query = f"SELECT workspace, id FROM packets WHERE state IN {marks(len(states))} AND {SERVED}"
        return [PacketKey(*row) for row in await self._sql(query, *states)]

    async def long_waiting(self, workspace: str, but_latest: int) -> set[str]:
        """The ids of those that wait and have no action, less the latest so many."""
        clause = "state = ? AND workspace = ? AND json_extract(data, '$.action') IS NULL"
        query = f"SELECT id FROM packets WHERE {clause} ORDER BY noticed_at DESC LIMIT -1 OFFSET ?"
        return {name for (name,) in await self._sql(query, State.WAITING, workspace, but_latest)}

    async def latest_sent(self, limit: int, *states: State) -> list[Packet]:
        clause = f"state IN {marks(len(states))} AND {SERVED} AND {_SENT_AT} NOT NULL"
        order = f"ORDER BY max(noticed_at, {_SENT_AT}) DESC, rowid DESC LIMIT ?"
        return await self._where(f"{clause} {order}", *states, limit)

    async def sent_before(self, state: State, moment: float) -> list[Packet]:
        """Those that have been both in the chat and in this state since then, oldest first."""
        clause = f"state = ? AND {SERVED} AND since <= ? AND {_SENT_AT} <= ? ORDER BY since, rowid"
        return await self._where(clause, state, moment, moment)

    async def approved_actions(self) -> list[Packet]:
        clause = "state = ? AND json_extract(data, '$.action') != '' ORDER BY since"
        return await self._where(clause, State.APPROVED)

    async def counts(self, workspace: str | None, *states: State) -> dict[str, int]:
        clause = f"state IN {marks(len(states))} AND {SERVED} AND {IN_WORKSPACE}"
        query = f"SELECT state, count(*) FROM packets WHERE {clause} GROUP BY state"
        return dict(await self._sql(query, *states, workspace))

    async def spelled_like(self, workspace: str, typed: str) -> list[Packet]:
        """The packet with that id or, failing that, those whose ids differ from it only in letter case."""
        if exact := await self.get(workspace, typed):
            return [exact]
        rows = await self._sql("SELECT id FROM packets WHERE workspace = ?", workspace)
        ids = [name for (name,) in rows if name.casefold() == typed.casefold()]
        return list((await self.named(workspace, ids)).values())

    async def twins(self, packet: Packet, content: Content) -> tuple[Packet, ...]:
        """The packets that this content may repeat, starting with the one that it is known to."""
        ids = named_twins(packet, content)
        named = await self.named(packet.workspace, ids) if ids else {}
        alike = await self._where(
            "fingerprint = ? AND +workspace = ? ORDER BY rowid", content.fingerprint, packet.workspace
        )
        return (*(named[name] for name in ids if name in named), *alike)

    async def due(self, workspaces: Collection[str], now: float) -> list[Packet]:
        clause = f"due_at <= ? AND +workspace IN {marks(len(workspaces))} ORDER BY due_at LIMIT 100"
        return await self._where(clause, now, *workspaces)

    async def next_due_at(self, workspaces: Collection[str]) -> float | None:
        clause = f"due_at IS NOT NULL AND +workspace IN {marks(len(workspaces))}"
        due_at: float | None = await self._value("min(due_at)", clause, *workspaces)
        return due_at

    async def briefed_ids(self, workspace: str, now: float, scope: Scope) -> list[str]:
        """The packets of a briefing: all that are live, and those that came to rest lately."""
        queries, all_values = [], []
        for state in (*LIVE, *_AT_REST):
            clause, values = _briefed(workspace, now, state, scope.agent)
            queries.append(
                f"SELECT * FROM (SELECT id FROM packets WHERE {clause} ORDER BY noticed_at DESC LIMIT ?)"
            )
            # Finished work that the news has no room for is not listed at all.
            limit = MAX_NEWS if state is State.DONE else scope.limits.get(state, -1)
            all_values += [*values, limit]
        return [name for (name,) in await self._sql(" UNION ALL ".join(queries), *all_values)]

    async def left_out(self, workspace: str, now: float, scope: Scope) -> dict[State, int]:
        """How many more there are of those that a briefing counts."""
        counts = {}
        for state in COUNTED:
            if limit := scope.limits.get(state):
                clause, values = _briefed(workspace, now, state, scope.agent)
                counts[state] = max(await self._value("count(*)", clause, *values) - limit, 0)
        return counts


def _briefed(workspace: str, now: float, state: State, agent: str) -> tuple[str, list[object]]:
    clause, values = (
        "state = ? AND workspace = ? AND noticed_at >= ?",
        [state, workspace, now - listed_for(state)],
    )
    if state is State.DONE:
        clause += " AND json_extract(data, '$.call_via') IS NULL"
    if agent:
        clause += " AND casefold(coalesce(json_extract(data, '$.agent'), '')) IN ('', ?)"
        values.append(agent.casefold())
    return clause, values


class RevisionTable(Table[Revision]):
    name, adapter = "revisions", TypeAdapter(Revision)
    key: ClassVar[tuple[str, ...]] = ("workspace", "packet_id", "number")
    columns: ClassVar[tuple[str, ...]] = (
        "created_at",
        "fingerprint",
        "title_key",
        "files_key",
        "summary_key",
        "content_key",
        "resembles",
    )

    async def resembling(self, revision: Revision, since: float) -> Revision | None:
        for column in LIKENESS:
            clause = f"workspace = ? AND {column} = ? AND created_at >= ? AND packet_id != ?"
            values = (revision.workspace, getattr(revision, column), since, revision.packet_id)
            if found := await self._first(f"{clause} ORDER BY created_at DESC", *values):
                return found
        return None


class AmendmentTable(RevisionTable):
    """The owner's own versions. Each has the number of the revision that it amends."""

    name, key, columns = "amendments", ("workspace", "packet_id", "number", "fingerprint"), ()


class WatchTable(Table[Watched]):
    name, key, adapter = "watches", ("workspace", "packet_id"), TypeAdapter(Watched)
