"""Queries about what was decided: entries and approvals."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable
from decimal import Decimal
from typing import NamedTuple

from pydantic import TypeAdapter

from gatebot.core import plan
from gatebot.core.digest import DigestEntry
from gatebot.core.lifecycle import ABOUT_NO_PACKET
from gatebot.core.money import EXACT, total
from gatebot.core.packet import Event, Packet, PacketKey
from gatebot.store.packet_tables import IN_WORKSPACE, SERVED
from gatebot.store.records import Approval, EntryRow
from gatebot.store.table import Table, marks

_OWN = f"at IS NOT NULL AND {IN_WORKSPACE}"
# The approvals that a standing approval gave unasked. Its first was the owner's own tap.
_STANDING = "json_extract(data, '$.standing')"
IS_STANDING_USE = f"""{_STANDING} NOT NULL AND rowid NOT IN (
    SELECT min(rowid) FROM approvals WHERE {_STANDING} NOT NULL GROUP BY {_STANDING}
)"""


class Committed(NamedTuple):
    """The amounts that count against the caps, by currency."""

    in_period: dict[str | None, Decimal]
    ever: dict[str | None, Decimal]


def _from_entry(field: str) -> str:
    return f"json_extract(json_extract(entries.data, '$.text'), '$.{field}')"


class EntryTable(Table[EntryRow]):
    name, key, adapter = "entries", ("workspace", "position"), TypeAdapter(EntryRow)
    columns = ("packet_id", "at", "by_owner", "about")

    async def between_positions(self, workspace: str, after: int, last: int) -> list[EntryRow]:
        """The first batch of them."""
        clause = "workspace = ? AND position > ? AND position <= ? ORDER BY position LIMIT 250"
        return await self._where(clause, workspace, after, last)

    async def for_agent(
        self, workspace: str, agent: str, after: int, last: int, holding: str = ""
    ) -> list[str]:
        """The first thousand texts, `holding` these words, that are about its packets or about none."""
        text = "json_extract(data, '$.text')"
        is_general = f"{_from_entry('decision')} IN ({', '.join(map(repr, map(str, ABOUT_NO_PACKET)))})"
        rows = await self._sql(
            f"SELECT {text} FROM entries WHERE workspace = ? AND position > ? AND position <= ?"
            f" AND instr({text}, ?) AND ({is_general} OR lower({_from_entry('agent')}) = lower(?))"
            " ORDER BY position LIMIT 1000",
            workspace,
            after,
            last,
            holding,
            agent,
        )
        return [found for (found,) in rows]

    async def between(self, start: float, end: float) -> list[DigestEntry]:
        """Less the uses of standing approvals, which are nobody's answer."""
        topic = f"coalesce({_from_entry('topic')}, '')"
        columns = f"json_extract(data, '$.event'), at, json_extract(data, '$.waited'), {topic}"
        uses = f"SELECT id FROM approvals WHERE {IS_STANDING_USE}"
        clause = f"at >= ? AND at < ? AND {_from_entry('id')} NOT IN ({uses})"
        rows = await self._sql(f"SELECT {columns} FROM entries WHERE {clause}", start, end)
        return [DigestEntry(Event(event), *rest) for event, *rest in rows if event]

    async def with_id(self, key: PacketKey, entry_id: str) -> EntryRow:
        has_id = f"{_from_entry('id')} = ?"
        (logged,) = await self._where(f"workspace = ? AND packet_id = ? AND {has_id} LIMIT 1", *key, entry_id)
        return logged

    async def workspaces_by_id(self) -> dict[str, str]:
        """For each of the bot's own entries, the workspace that recorded it."""
        return dict(
            await self._sql(f"SELECT {_from_entry('id')}, workspace FROM entries WHERE at IS NOT NULL")
        )

    async def pause_missing_from(self, workspace: str, other: str) -> EntryRow | None:
        """The workspace's last `paused` entry, unless the other has it too."""
        is_pause = f"workspace = ? AND packet_id IS NULL AND {_from_entry('decision')} = 'paused'"
        last = await self._first(f"{is_pause} ORDER BY position DESC", workspace)
        if last and await self._first(
            f"{is_pause} AND {_from_entry('id')} = ?", other, json.loads(last.text)["id"]
        ):
            return None
        return last

    async def count_own(self, workspace: str | None) -> int:
        return int(await self._value("count(*)", _OWN, workspace))

    async def page(self, workspace: str | None, skip: int, size: int) -> list[EntryRow]:
        """The bot's own entries, newest first."""
        order = "ORDER BY at DESC, rowid DESC LIMIT ? OFFSET ?"
        return await self._where(f"{_OWN} {order}", workspace, size, skip)

    async def earlier_decision(self, key: PacketKey) -> str:
        """The last word on a packet from before this record began."""
        logged = await self._first("workspace = ? AND about = ? ORDER BY rowid DESC", *key)
        return str(json.loads(logged.text).get("decision")) if logged else ""

    async def owners_decisions(self, key: PacketKey) -> set[str]:
        clause = f"workspace = ? AND packet_id = ? AND by_owner AND {_from_entry('by.role')} IS NULL"
        return {json.loads(logged.text)["decision"] for logged in await self._where(clause, *key)}

    async def last_answered_revision(self, key: PacketKey) -> int:
        clause = "workspace = ? AND packet_id = ? AND by_owner"
        return int(await self._value(f"max({_from_entry('revision')})", clause, *key) or 0)

    async def latest_answer(self) -> EntryRow | None:
        return await self._first(f"by_owner = 1 AND packet_id NOT NULL AND +{SERVED} ORDER BY rowid DESC")

    async def latest_answer_after(self, workspace: str, position: int) -> EntryRow | None:
        clause = "workspace = ? AND position > ? AND by_owner ORDER BY position DESC"
        return await self._first(clause, workspace, position)


class ApprovalTable(Table[Approval]):
    name, key, adapter = "approvals", ("id",), TypeAdapter(Approval)
    columns = ("workspace", "at", "amount", "currency", "is_plan", "released_by", "claimed_by")

    def _column(self, row: Approval, name: str) -> object:
        return super()._column(row, "counted" if name == "amount" else name)

    async def spend(self, approval: str, claimant: str) -> bool:
        """One conditional update, so that an approval has one claimant whatever else goes wrong."""
        spent = await self._sql(
            "UPDATE approvals SET claimed_by = ?1, data = json_set(data, '$.claimed_by', ?1)"
            " WHERE id = ?2 AND claimed_by IS NULL AND released_by IS NULL RETURNING id",
            claimant,
            approval,
        )
        return bool(spent)

    async def was_approved(self, packet: Packet, content_key: str) -> bool:
        """Whether this content has had an approval in its workspace, under any id, that was not undone."""
        query = f"""
            SELECT 1 FROM revisions JOIN entries USING (workspace, packet_id)
            JOIN approvals ON approvals.id = {_from_entry("id")}
            WHERE revisions.rowid IN (
                SELECT rowid FROM revisions WHERE workspace = ?1 AND fingerprint = ?2
                UNION SELECT rowid FROM revisions WHERE workspace = ?1 AND content_key = ?3
            ) AND {_from_entry("revision")} = number
                AND released_by IS NOT ?4 AND {_from_entry("decision")} = 'approved' LIMIT 1
        """
        values = (packet.workspace, packet.fingerprint, content_key, Event.UNDO)
        return bool(await self._sql(query, *values))

    async def standing_uses(self, start: float, end: float) -> list[Approval]:
        """What standing approvals let through unasked, less what has been released."""
        clause = f"at >= ? AND at < ? AND released_by IS NULL AND {IS_STANDING_USE} ORDER BY at"
        return await self._where(clause, start, end)

    async def by_delegates(self, start: float, end: float) -> list[Approval]:
        clause = "at >= ? AND at < ? AND released_by IS NULL AND json_extract(data, '$.is_by_delegate')"
        return await self._where(f"{clause} ORDER BY at", start, end)

    async def count_under(self, standing: str) -> int:
        return int(await self._value("count(*)", f"{_STANDING} = ?", standing))

    async def given_since(self, moment: float) -> list[Approval]:
        return await self._where("at >= ? AND NOT is_plan ORDER BY at", moment)

    async def last_under(self, standing: str) -> Approval | None:
        return await self._first(f"{_STANDING} = ? ORDER BY at DESC, rowid DESC", standing)

    async def approved_between(self, start: float, end: float) -> dict[str | None, Decimal]:
        """The sums by currency, less what has been released."""
        amount = "json_extract(data, '$.amount')"
        rows = await self._sql(
            f"SELECT currency, {amount}, count(*) FROM approvals"
            f" WHERE at >= ? AND at < ? AND released_by IS NULL AND {amount} NOT NULL GROUP BY 1, 2",
            start,
            end,
        )
        return {currency: approved for currency, approved in _totals(rows).items() if approved}

    async def moved_between(self, start: float, end: float) -> list[Approval]:
        """Those that came to their present state in this time, the latest first. Plans are left out."""
        since = "json_extract(data, '$.since')"
        clause = f"NOT is_plan AND {since} >= ? AND {since} < ? ORDER BY {since} DESC, rowid DESC"
        return await self._where(clause, start, end)

    async def spent_by(self, workspace: str, claimant: str) -> Approval | None:
        return await self._first("claimed_by = ? AND +workspace = ?", claimant, workspace)

    async def committed(
        self, workspaces: Collection[str], start: float, *, leaving_out: str = ""
    ) -> Committed:
        rows = await self._sql(
            "SELECT currency, amount, sum(at >= ?), count(*)"
            " FROM approvals INDEXED BY approvals_that_count"
            " WHERE amount IS NOT NULL AND released_by IS NULL AND id != ?"
            f" AND workspace IN {marks(len(workspaces))} GROUP BY currency, amount",
            start,
            leaving_out,
            *workspaces,
        )
        return Committed(
            _totals((currency, amount, in_period) for currency, amount, in_period, _ in rows if in_period),
            _totals((currency, amount, ever) for currency, amount, _, ever in rows),
        )

    async def plans(self, workspace: str) -> list[Approval]:
        """Those that were neither taken back nor lost. The latest comes first."""
        clause = "is_plan AND workspace = ? ORDER BY at DESC, rowid DESC"
        plans = await self._where(clause, workspace)
        return [one for one in plans if one.released_by not in plan.ENDED_BY and not one.is_lost]

    async def approved_plans(self, workspace: str) -> list[Approval]:
        """The latest for each agent."""
        latest: dict[str, Approval] = {}
        for approval in await self.plans(workspace):
            latest.setdefault(approval.agent.casefold(), approval)
        return list(latest.values())


def _totals(rows: Iterable[tuple[str | None, str, int]]) -> dict[str | None, Decimal]:
    amounts = defaultdict(list)
    for currency, amount, times in rows:
        amounts[currency].append(EXACT.multiply(Decimal(amount), times))
    return {currency: total(listed) for currency, listed in amounts.items()}
