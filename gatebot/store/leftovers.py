"""Queries for pruning. Each covers one batch of a table's rows, so that none holds up a tap."""

import json
from collections.abc import Collection
from typing import Any, NamedTuple

from aiosqlite import Connection

from gatebot.core.packet import LIVE, PacketKey, State
from gatebot.store.conversation import Role, Topic
from gatebot.store.packet_tables import SERVED

BATCH = 500


class Batch(NamedTuple):
    """The rows of a table whose rowid is above `after`, up to `last`."""

    table: str
    after: int
    last: int


class Cutoff(NamedTuple):
    """What ended before `moment`, which falls on `day`, is old. Updates are old sooner."""

    moment: float
    day: str
    for_updates: float


def _field(name: str) -> str:
    return f"json_extract(data, '$.{name}')"


# A closed question stays while it decides how a message is read. It shows that an owner's message about
# no card has had its effect, and that a prompt which can still be replied to is closed.
_NEEDED_QUESTIONS = f"""
    SELECT {_field("question")} FROM links WHERE role = '{Role.OWNER}' AND card = ''
    UNION SELECT {_field("question")} FROM outbox
"""
_ASKED_IN_CHAT = f"SELECT {_field('question')} FROM links WHERE role = '{Role.NOTE}'"

# By table, in the order in which they are pruned: the rows that can go.
DEAD_ROWS = {
    "updates": "at < :for_updates AND deferred IS NULL",
    "questions": f"""
        NOT is_open AND {_field("at")} < :moment AND {_field("shelving")} IS NULL
        AND (ref IN ({_NEEDED_QUESTIONS})) IS NOT 1
        AND (topic != '{Topic.CHANGE}' OR (ref IN ({_ASKED_IN_CHAT})) IS NOT 1)
    """,
    "links": f"""
        role = '{Role.NOTE}' AND +card = ''
        AND NOT EXISTS (SELECT 1 FROM questions WHERE ref = json_extract(links.data, '$.question'))
    """,
    "uploads": f"{_field('at')} < :moment",
    "standing": "until < :moment",
    "instructions": f"NOT (is_open OR is_rule) AND coalesce({_field('done_at')}, {_field('at')}) < :moment",
    "watches": f"NOT {SERVED}",
    "days_up": "day < :day",
}


def _is_kept(packet_id: str, number: str) -> str:
    """A revision ends when the next one is made or, for the latest, when its packet comes to rest."""
    live = ", ".join(f"'{state}'" for state in LIVE)
    return f"""coalesce(
        (SELECT created_at >= :moment FROM revisions AS later
            WHERE (later.workspace, later.packet_id) = (this.workspace, {packet_id})
            AND later.number = {number} + 1),
        (SELECT state IN ({live}) OR since >= :moment FROM packets
            WHERE (packets.workspace, packets.id) = (this.workspace, {packet_id}))
    )"""


_IN_BATCH = "this.rowid > :after AND this.rowid <= :last"
_HASHES = "SELECT json_extract(value, '$.sha256') FROM {} AS this, json_each(this.data, '$.files')"
WITH_FILES = ("revisions", "amendments")


class Leftovers:
    """A table's name never comes from outside the code."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    async def batch(self, table: str, after: int) -> Batch | None:
        rows = f"SELECT rowid AS number FROM {table} WHERE rowid > :after ORDER BY rowid LIMIT {BATCH}"
        ((last,),) = await self._sql(f"SELECT max(number) FROM ({rows})", after=after)
        return None if last is None else Batch(table, after, last)

    async def delete_dead(self, batch: Batch, cutoff: Cutoff) -> None:
        await self._sql(
            f"DELETE FROM {batch.table} WHERE rowid > :after AND rowid <= :last AND {DEAD_ROWS[batch.table]}",
            **batch._asdict(),
            **cutoff._asdict(),
        )

    async def blank_packets(self, batch: Batch, moment: float) -> list[PacketKey]:
        """Those that were never asked, have long been idle, and are named by no entry or question."""
        last_seen = f"max(since, noticed_at, coalesce({_field('caller_waits_until')}, 0))"
        query = f"""
            SELECT workspace, id FROM packets AS this
            WHERE {_IN_BATCH} AND +state = '{State.IDLE}' AND +fingerprint = '' AND {last_seen} < :moment
            AND {_field("revision")} IS NULL
            AND NOT EXISTS (SELECT 1 FROM entries WHERE (workspace, packet_id) = (this.workspace, this.id))
            AND id NOT IN (
                SELECT json_extract(value, '$[0]') FROM questions, json_each(questions.data, '$.targets')
            )
        """
        return [PacketKey(*row) for row in await self._sql(query, **batch._asdict(), moment=moment)]

    async def kept_hashes(self, batch: Batch, moment: float) -> set[str]:
        """The files of revisions that have not ended, or ended after `moment`."""
        is_kept = _is_kept("this.packet_id", "this.number")
        query = f"{_HASHES.format(batch.table)} WHERE {_IN_BATCH} AND {is_kept}"
        return {sha256 for (sha256,) in await self._sql(query, **batch._asdict(), moment=moment)}

    async def hashes_of(self, keys: Collection[PacketKey]) -> set[str]:
        """The files of every revision of these packets."""
        listed = "SELECT json_extract(value, '$[0]'), json_extract(value, '$[1]') FROM json_each(:keys)"
        clause = f"(workspace, packet_id) IN ({listed})"
        query = " UNION ".join(f"{_HASHES.format(table)} WHERE {clause}" for table in WITH_FILES)
        return {sha256 for (sha256,) in await self._sql(query, keys=json.dumps(list(keys)))}

    async def kept_approvals(self, batch: Batch, moment: float) -> set[str]:
        """The approvals of revisions that have not ended, or ended after `moment`."""
        is_kept = _is_kept("json_extract(this.data, '$.packet_id')", "json_extract(this.data, '$.revision')")
        query = f"SELECT id FROM approvals AS this WHERE {_IN_BATCH} AND {is_kept}"
        return {approval for (approval,) in await self._sql(query, **batch._asdict(), moment=moment)}

    async def _sql(self, statement: str, **values: object) -> list[Any]:
        return list(await self._connection.execute_fetchall(statement, values))
