"""A packet's cards: those in the chat, and those that wait to be sent."""

from dataclasses import dataclass

from pydantic import TypeAdapter

from gatebot.core.packet import OPEN, Packet, PacketKey, State
from gatebot.core.stored_names import stored_as
from gatebot.store.packet_tables import SERVED
from gatebot.store.table import Table
from gatebot.store.workspace_tables import is_published

_QUEUE_ORDER = "ORDER BY wanted DESC, urgent DESC, rowid"
_IS_OPEN = (
    "is_current AND (workspace, packet_id) IN"
    f" (SELECT workspace, id FROM packets WHERE {SERVED} AND state IN (?, ?))"
)
_OF_PACKET = "workspace = ? AND packet_id = ?"


@dataclass(frozen=True)
class Card:
    """A packet's card. Once another takes its place, `closed_as` keeps the packet as it then stood.

    `version` rises with each change and `shown` catches up by an edit, once entry `after` is published.
    A `wanted` card is one that the owner asked for, so the hourly cap does not hold it. One that `jumped`
    the cap counts against a smaller one. A `missed` card expired unsent, and the owner has yet to hear so.
    """

    __pydantic_config__ = stored_as(cap_fit="cap_standing")

    ref: str
    workspace: str
    packet_id: str
    revision: int
    queued: bool = True
    wanted: bool = False
    urgent: bool = False
    may_ring: bool = True
    due_at: float = 0
    attempts: int = 0
    parts_sent: int = 0
    # Which list of parts `parts_sent` counts in, and the first message of them, which the card replies to.
    parts_key: int = 0
    heading: int | None = None
    undelivered: tuple[str, ...] = ()
    posted_at: float | None = None
    version: int = 0
    shown: int = 0
    after: int = 0
    closed_as: Packet | None = None
    moved: bool = False
    jumped: bool = False
    missed: bool = False
    # When the owner gave an answer that the chat does not show yet.
    answered_at: float = 0
    # The last version that changed more than what is left of the caps.
    needed: int = 0
    # How its amount stood against the caps when it was last shown.
    cap_fit: str | None = None

    @property
    def packet_key(self) -> PacketKey:
        return PacketKey(self.workspace, self.packet_id)

    @property
    def is_current(self) -> bool:
        return self.closed_as is None

    @property
    def is_stale(self) -> bool:
        return self.posted_at is not None and self.shown != self.version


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
        "missed",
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
        return await self._first(f"queued AND due_at <= ? AND {is_published(self.name)} {_QUEUE_ORDER}", now)

    async def queued_by_deadline(self, now: float, limit: int) -> list[tuple[Card, float, int]]:
        """Those that could go now, the soonest deadline first. Each has that, and its place in the queue."""
        rows = await self._sql(
            "SELECT data, deadline, (SELECT count(*) FROM cards AS other WHERE other.queued"
            "  AND NOT other.wanted AND (other.urgent OR other.rowid < number))"
            " FROM (SELECT cards.data, cards.rowid AS number, packets.due_at AS deadline FROM packets"
            "  CROSS JOIN cards ON (cards.workspace, packet_id) = (packets.workspace, id)"
            "  WHERE packets.due_at > ? AND +state = ? AND +queued AND cards.due_at <= ?"
            f"  AND {is_published(self.name)} ORDER BY deadline LIMIT ?)",
            now,
            State.WAITING,
            now,
            limit,
        )
        return [(self.adapter.validate_json(data), deadline, ahead) for data, deadline, ahead in rows]

    async def missed(self) -> list[Card]:
        return await self._where("missed")

    async def partly_sent(self) -> list[Card]:
        return await self._where("queued AND json_extract(data, '$.parts_sent')")

    async def held(self, limit: int) -> list[Card]:
        return await self._where(f"queued AND NOT wanted {_QUEUE_ORDER} LIMIT ?", limit)

    async def open(self, limit: int) -> list[Card]:
        """Those that ask for an answer, from the top of the chat down, and then those not yet sent."""
        return await self._where(f"{_IS_OPEN} ORDER BY queued, posted_at, rowid LIMIT ?", *OPEN, limit)

    async def mark_open_stale(self) -> None:
        await self._mark_stale(_IS_OPEN, *OPEN)

    async def mark_priced_stale(self, least: float, most: float) -> None:
        """Those that wait with an amount in this range. Only one that has crossed a cap is then edited."""
        priced = (
            "SELECT workspace, id FROM packets INDEXED BY packets_by_amount WHERE state = 'waiting'"
            f" AND CAST(json_extract(data, '$.amount') AS REAL) BETWEEN ? AND ? AND {SERVED}"
        )
        await self._mark_stale(
            f"is_current AND (workspace, packet_id) IN ({priced})", least, most, fields=("version",)
        )

    async def _mark_stale(
        self, clause: str, *values: object, fields: tuple[str, ...] = ("version", "needed")
    ) -> None:
        """In one statement, as there may be thousands. Each of `fields` gets the card's next version."""
        version = "coalesce(json_extract(data, '$.version'), 0) + 1"
        position = (
            "coalesce((SELECT json_extract(progress.data, '$.position') FROM progress"
            " WHERE progress.workspace = cards.workspace), 0)"
        )
        changes = ", ".join(f"'$.{field}', {version}" for field in fields)
        await self._sql(
            f"UPDATE cards SET is_stale = posted_at IS NOT NULL, after = {position},"
            f" data = json_set(data, '$.after', {position}, {changes}) WHERE {clause}",
            *values,
        )

    async def mark_resembling_stale(self, key: PacketKey) -> None:
        """The open cards that mention this packet say how it stands, and who may answer depends on it."""
        alike = (
            "SELECT revisions.workspace, packet_id FROM revisions"
            " JOIN packets ON (packets.workspace, id) = (revisions.workspace, packet_id)"
            " WHERE revisions.workspace = ? AND resembles = ? AND +state = ?"
        )
        await self._mark_stale(f"is_current AND (workspace, packet_id) IN ({alike})", *key, State.WAITING)

    async def queue_length(self) -> int:
        return int(await self._value("count(*)", "queued"))

    async def capped_times(self, since: float, *, jumped: bool = False) -> list[float]:
        """When each card that counts against the hourly cap, or against the smaller one, was posted."""
        rows = await self._sql(
            "SELECT posted_at FROM cards WHERE posted_at > ? AND NOT wanted"
            " AND coalesce(json_extract(data, '$.jumped'), 0) = ? ORDER BY 1",
            since,
            jumped,
        )
        return [posted_at for (posted_at,) in rows]

    async def next_stale(self, now: float) -> Card | None:
        """What the owner has just answered comes first, as Telegram allows a group few edits a minute."""
        order = "ORDER BY json_extract(data, '$.answered_at') DESC, after DESC"
        return await self._first(f"is_stale AND +due_at <= ? AND {is_published(self.name)} {order}", now)

    async def next_retry_at(self, now: float) -> float | None:
        rows = await self._sql(
            "SELECT min(due_at) FROM cards WHERE queued AND due_at > ?1"
            " UNION ALL SELECT min(due_at) FROM cards WHERE is_stale AND due_at > ?1",
            now,
        )
        return min((due_at for (due_at,) in rows if due_at), default=None)
