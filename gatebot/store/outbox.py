"""Messages that wait to be sent, other than cards."""

from dataclasses import dataclass

from pydantic import TypeAdapter

from gatebot.core.message import Message, Place
from gatebot.core.month import Month
from gatebot.core.stored_names import stored_as
from gatebot.store.table import Table
from gatebot.store.workspace_tables import is_published


@dataclass(frozen=True)
class ExportRequest:
    """The file is built when its turn comes, so the record never holds it."""

    month: Month | None = None
    workspace: str | None = None


@dataclass(frozen=True)
class OutboxMessage:
    """A message waiting to be sent. With no `place`, it goes where the cards go.

    One with a `slot` takes the place of the last one sent with that slot. One with a `workspace` waits
    until that workspace's entry `after` is published.
    """

    __pydantic_config__ = stored_as(dialog="question")

    ref: str
    message: Message
    place: Place | None = None
    reply_to: int | None = None
    edits: int | None = None
    picture_base64: str = ""
    export: ExportRequest | None = None
    silent: bool = False
    urgent: bool = False
    slot: str = ""
    card: str = ""
    dialog: str = ""
    workspace: str | None = None
    after: int = 0
    due_at: float = 0
    attempts: int = 0
    deletes: int | None = None
    # A message that keeps its text, and gets this one's buttons.
    trims: int | None = None
    # Only for a message that says nothing of any packet.
    to_any_chat: bool = False


class OutboxTable(Table[OutboxMessage]):
    name, key, adapter = "outbox", ("ref",), TypeAdapter(OutboxMessage)
    columns = ("slot", "workspace", "after", "due_at")

    async def next_due(self, now: float) -> OutboxMessage | None:
        return await self._first(f"+due_at <= ? AND {is_published(self.name)} ORDER BY rowid", now)

    async def next_retry_at(self, now: float) -> float | None:
        first = await self._first("due_at > ? ORDER BY due_at", now)
        return first.due_at if first else None

    async def drop_slot(self, slot: str) -> None:
        await self._delete("slot = ?", slot)

    async def drop_edits_of(self, chat_id: int, message_id: int | None) -> None:
        """One that was put off would otherwise undo a later one."""
        clause = "json_extract(data, '$.place.chat_id') = ? AND json_extract(data, '$.edits') = ?"
        await self._delete(clause, chat_id, message_id)
