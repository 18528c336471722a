"""Queries about what was said in the chat, and what has yet to be."""

from pydantic import TypeAdapter

from gatebot.core.packet import OPEN, State
from gatebot.store.records import Card, Link, OutboxMessage, Question, Role, Seen, Topic
from gatebot.store.table import Table

_QUEUE_ORDER = "ORDER BY wanted DESC, urgent DESC, rowid"
_IN_STATE = "is_current AND packet_id IN (SELECT id FROM packets WHERE state IN"


class CardTable(Table[Card]):
    name, key, adapter = "cards", ("ref",), TypeAdapter(Card)
    columns = (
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

    async def current(self, packet_id: str) -> Card | None:
        return await self._first("packet_id = ? AND is_current", packet_id)

    async def last_posted(self, packet_id: str) -> Card | None:
        return await self._first("packet_id = ? AND posted_at IS NOT NULL ORDER BY rowid DESC", packet_id)

    async def rang_since(self, packet_id: str, since: float) -> bool:
        return any(
            card.may_ring for card in await self._where("packet_id = ? AND +posted_at > ?", packet_id, since)
        )

    async def next_queued(self, now: float, published: int) -> Card | None:
        return await self._first(f"queued AND due_at <= ? AND after <= ? {_QUEUE_ORDER}", now, published)

    async def held(self, limit: int) -> list[Card]:
        return await self._where(f"queued AND NOT wanted {_QUEUE_ORDER} LIMIT ?", limit)

    async def open(self) -> list[Card]:
        """Those that ask for an answer, from the top of the chat down, and then those not yet sent."""
        return await self._where(f"{_IN_STATE} (?, ?)) ORDER BY queued, posted_at, rowid", *OPEN)

    async def priced(self) -> list[Card]:
        return await self._where(
            f"{_IN_STATE} (?) AND json_extract(data, '$.amount') NOT NULL)", State.WAITING
        )

    async def resembling(self, packet_id: str) -> list[Card]:
        """The open cards that mention this packet."""
        revisions = "revisions JOIN packets ON id = packet_id"
        alike = f"SELECT packet_id FROM {revisions} WHERE resembles = ? AND +state = ?"
        return await self._where(f"is_current AND packet_id IN ({alike})", packet_id, State.WAITING)

    async def queue_length(self) -> int:
        return int(await self._value("count(*)", "queued"))

    async def capped_times(self, since: float) -> list[float]:
        """When each card that counts against the hourly cap was posted."""
        rows = await self._sql(
            "SELECT posted_at FROM cards WHERE posted_at > ? AND NOT wanted ORDER BY 1", since
        )
        return [posted_at for (posted_at,) in rows]

    async def next_stale(self, now: float, published: int) -> Card | None:
        return await self._first(
            "is_stale AND due_at <= ? AND after <= ? ORDER BY after DESC", now, published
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
    name, key, adapter = "letters", ("ref",), TypeAdapter(OutboxMessage)
    columns = ("slot", "after", "due_at")

    async def next_due(self, now: float, published: int) -> OutboxMessage | None:
        return await self._first("due_at <= ? AND after <= ? ORDER BY rowid", now, published)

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
