"""What was said in the chat: which message is about what, and the bot's open questions."""

from dataclasses import dataclass, field
from enum import StrEnum, auto
from typing import Any, NamedTuple

from pydantic import TypeAdapter

from gatebot.core.amending import Edits
from gatebot.core.message import Keyboard, Place
from gatebot.core.packet import Packet, PacketKey, Person, Words
from gatebot.core.stored_names import stored_as
from gatebot.store.table import Table


class Role(StrEnum):
    CARD = auto()
    # Any other message of the bot's about a card or a dialog.
    NOTE = auto()
    OWNER = auto()


@dataclass(frozen=True)
class Link:
    """Ties a message in the chat to the card or dialog that it concerns."""

    __pydantic_config__ = stored_as(dialog="question")

    chat_id: int
    message_id: int
    role: Role
    card: str = ""
    dialog: str = ""
    text: str = ""
    album: str = ""
    file: str = ""
    # For a copy of a card: it is a file's caption, and the reply that holds what it has no room for.
    is_caption: bool = False
    overflow: int | None = None


class Topic(StrEnum):
    # Any prompt that opens the reply box. The others have buttons.
    CHANGE = auto()
    MEANING = auto()
    WHICH_CARD = auto()
    UNDO = auto()
    SHELVE_ALL = auto()
    # Which file to edit, the owner's version of a packet, and what their figure may mean.
    WAYS = auto()
    DRAFT = auto()
    READING = auto()
    NUMBER = auto()
    SPAN = auto()
    TELL = auto()
    # It asks nothing, but has Undo for the words that were just recorded.
    RECEIPT = auto()


class Want(StrEnum):
    """What a prompt asks for, other than words for the agent."""

    AMOUNT = auto()
    TEXT = auto()
    ANSWER = auto()


class Target(NamedTuple):
    """A packet, at the turn that it was asked about."""

    packet_id: str
    turn: int
    workspace: str

    @classmethod
    def of(cls, packet: Packet) -> "Target":
        return cls(packet.id, packet.turn, packet.workspace)

    @property
    def key(self) -> PacketKey:
        return PacketKey(self.workspace, self.packet_id)


@dataclass(frozen=True)
class Shelving:
    """A "shelve all" that is under way: how many targets have had their turn, and how many were shelved."""

    by: Person
    place: Place
    message_id: int | None
    tried: int = 0
    shelved: int = 0


@dataclass(frozen=True)
class Dialog:
    """Something that the bot itself asked an owner. A question is what an agent asks."""

    ref: str
    topic: Topic
    owner_id: int
    at: float
    targets: tuple[Target, ...]
    words: Words = field(default_factory=Words)
    is_open: bool = True
    # The approval that it is about waits for the answer.
    holds: bool = False
    wants: Want | None = None
    # The owner's edits so far, what they may have meant to add, and the file whose text is wanted.
    edits: Edits = field(default_factory=Edits)
    readings: tuple[Edits, ...] = ()
    path: str = ""
    has_ticks: bool = False
    shelving: Shelving | None = None
    # As the chat shows them.
    buttons: Keyboard = ()

    @property
    def awaits_a_tap(self) -> bool:
        return self.is_open and self.topic not in (Topic.CHANGE, Topic.WAYS, Topic.RECEIPT)


@dataclass(frozen=True)
class HandledUpdate:
    """An update that was taken. `deferred` holds one whose attachment has yet to be fetched."""

    key: str
    at: float
    deferred: str | None = None


_SHELVING: TypeAdapter[Any] = TypeAdapter(Shelving | None)


class LinkTable(Table[Link]):
    name, key, adapter = "links", ("chat_id", "message_id"), TypeAdapter(Link)
    columns = ("role", "card", "album")

    async def copies_of(self, card: str) -> list[Link]:
        """More than one only if a send was repeated because its reply was lost."""
        return await self._where("card = ? AND role = ? ORDER BY message_id", card, Role.CARD)

    async def asking(self, dialog: str) -> list[Link]:
        """The bot's messages that put this dialog."""
        return await self._where("+role = ? AND json_extract(data, '$.question') = ?", Role.NOTE, dialog)

    async def in_album(self, album: str) -> Link | None:
        return await self._first("album = ? AND album != '' ORDER BY message_id", album)


class DialogTable(Table[Dialog]):
    name, key, adapter = "questions", ("ref",), TypeAdapter(Dialog)
    columns = ("topic", "owner_id", "is_open")

    async def open_prompts(self) -> list[Dialog]:
        return await self._where("is_open AND topic = ? ORDER BY +rowid DESC", Topic.CHANGE)

    async def open_about(self, key: PacketKey) -> list[Dialog]:
        names_it = (
            "SELECT 1 FROM json_each(data, '$.targets')"
            " WHERE json_extract(value, '$[2]') = ? AND json_extract(value, '$[0]') = ?"
        )
        return await self._where(f"is_open AND EXISTS ({names_it}) ORDER BY +rowid", *key)

    async def open_at_turn(self, packet: Packet) -> list[Dialog]:
        return [one for one in await self.open_about(packet.key) if Target.of(packet) in one.targets]

    async def holding(self) -> list[Dialog]:
        return await self._where("is_open AND json_extract(data, '$.holds')")

    async def being_shelved(self) -> tuple[str, Shelving] | None:
        """A dialog's ref and how far it has got, without its targets, which may be thousands."""
        shelving = "json_extract(data, '$.shelving')"
        query = f"SELECT ref, {shelving} FROM questions WHERE {shelving} IS NOT NULL ORDER BY ref LIMIT 1"
        rows = await self._sql(query)
        if rows:
            return (rows[0][0], _SHELVING.validate_json(rows[0][1]))
        return None

    async def note_shelving(self, ref: str, shelving: Shelving | None) -> None:
        statement = "UPDATE questions SET data = json_set(data, '$.shelving', json(?)) WHERE ref = ?"
        await self._sql(statement, _SHELVING.dump_json(shelving).decode(), ref)

    async def latest_open(self, owner_id: int) -> Dialog | None:
        return await self._first("owner_id = ? AND +is_open ORDER BY rowid DESC", owner_id)


class UpdateTable(Table[HandledUpdate]):
    name, key, adapter = "updates", ("key",), TypeAdapter(HandledUpdate)
    columns = ("at", "deferred")

    async def next_deferred(self) -> HandledUpdate | None:
        return await self._first("deferred IS NOT NULL ORDER BY at, rowid")
