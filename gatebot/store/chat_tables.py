"""Queries about what was said in the chat, and what has yet to be."""

from pydantic import TypeAdapter

from gatebot.core.packet import OPEN, PacketKey, State
from gatebot.store.packet_tables import SERVED
from gatebot.store.records import Card, Link, OutboxMessage, Question, Role, Seen, Topic
from gatebot.store.table import Table

_QUEUE_ORDER = "ORDER BY wanted DESC, urgent DESC, rowid"
_IN_STATE = (
    f"is_current AND (workspace, packet_id) IN (SELECT workspace, id FROM packets WHERE {SERVED} AND state IN"
)
_OF_PACKET = "workspace = ? AND packet_id = ?"


def _is_published(table: str) -> str:
    """Nothing is shown as recorded before decisions.json has it."""
    return f"after <= coalesce((SELECT published FROM progress WHERE workspace = {table}.workspace), 0)"


class CardTable(Table[Card]):
    name, key, adapter = "cards", ("ref",), TypeAdapter(Card)
    columns = (
        "workspace",
        "packet_id",
        "is_current",
        "queued",
        "wanted",
        "urgent",
        "is_stale",
        "after",
        "due_at",
        "posted_at",
    )

    async def current(self, key: PacketKey) -> Card | None:
        return await self._first(f"{_OF_PACKET} AND is_current", *key)

    async def last_posted(self, key: PacketKey) -> Card | None:
        return await self._first(f"{_OF_PACKET} AND +posted_at IS NOT NULL ORDER BY rowid DESC", *key)

    async def rang_since(self, key: PacketKey, since: float) -> bool:
        return any(
            card.may_ring for card in await self._where(f"{_OF_PACKET} AND +posted_at > ?", *key, since)
        )

    async def next_queued(self, now: float) -> Card | None:
        return await self._first(f"queued AND due_at <= ? AND {_is_published(self.name)} {_QUEUE_ORDER}", now)

    async def held(self, limit: int) -> list[Card]:
        return await self._where(f"queued AND NOT wanted {_QUEUE_ORDER} LIMIT ?", limit)

    async def open(self) -> list[Card]:
        """Those that ask for an answer, from the top of the chat down, and then those not yet sent."""
        return await self._where(f"{_IN_STATE} (?, ?)) ORDER BY queued, posted_at, rowid", *OPEN)

    async def priced(self) -> list[Card]:
        return await self._where(
            f"{_IN_STATE} (?) AND json_extract(data, '$.amount') NOT NULL)", State.WAITING
        )

    async def resembling(self, key: PacketKey) -> list[Card]:
        """The open cards that mention this packet."""
        alike = (
            "SELECT revisions.workspace, packet_id FROM revisions"
            " JOIN packets ON (packets.workspace, id) = (revisions.workspace, packet_id)"
            " WHERE revisions.workspace = ? AND resembles = ? AND +state = ?"
        )
        return await self._where(f"is_current AND (workspace, packet_id) IN ({alike})", *key, State.WAITING)

    async def queue_length(self) -> int:
        return int(await self._value("count(*)", "queued"))

    async def capped_times(self, since: float) -> list[float]:
        """When each card that counts against the hourly cap was posted."""
        rows = await self._sql(
            "SELECT posted_at FROM cards WHERE posted_at > ? AND NOT wanted ORDER BY 1", since
        )
        return [posted_at for (posted_at,) in rows]

    async def next_stale(self, now: float) -> Card | None:
        return await self._first(
            f"is_stale AND due_at <= ? AND {_is_published(self.name)} ORDER BY after DESC", now
        )

    async def next_retry_at(self, now: float) -> float | None:
        times = [
            await self._value("min(due_at)", f"{kind} AND due_at > ?", now) for kind in ("queued", "is_stale")
        ]
        return min(filter(None, times), default=None)


class LinkTable(Table[Link]):
    name, key, adapter = "links", ("chat_id", "message_id"), TypeAdapter(Link)
    columns = ("role", "card", "album")

    async def copies_of(self, card: str) -> list[Link]:
        """More than one only if a send was repeated because its reply was lost."""
        return await self._where("card = ? AND role = ? ORDER BY message_id", card, Role.CARD)

    async def in_album(self, album: str) -> Link | None:
        return await self._first("album = ? AND album != '' ORDER BY message_id", album)


class QuestionTable(Table[Question]):
    name, key, adapter = "questions", ("ref",), TypeAdapter(Question)
    columns = ("topic", "owner_id", "is_open")

    async def open_prompts(self, owner_id: int) -> list[Question]:
        return await self._where(
            "is_open AND owner_id = ? AND topic = ? ORDER BY rowid DESC", owner_id, Topic.CHANGE
        )


class OutboxTable(Table[OutboxMessage]):
    name, key, adapter = "outbox", ("ref",), TypeAdapter(OutboxMessage)
    columns = ("slot", "workspace", "after", "due_at")

    async def next_due(self, now: float) -> OutboxMessage | None:
        return await self._first(f"due_at <= ? AND {_is_published(self.name)} ORDER BY rowid", now)

    async def next_retry_at(self, now: float) -> float | None:
        due_at: float | None = await self._value("min(due_at)", "due_at > ?", now)
        return due_at

    async def drop_slot(self, slot: str) -> None:
        await self._delete("slot = ?", slot)


class UpdateTable(Table[Seen]):
    name, key, adapter = "updates", ("key",), TypeAdapter(Seen)
    columns = ("at", "deferred")

    async def next_deferred(self) -> Seen | None:
        return await self._first("deferred IS NOT NULL ORDER BY at, rowid")

    async def forget_before(self, moment: float) -> None:
        await self._delete("at < ? AND deferred IS NULL", moment)
