"""The rows of the record, other than packets."""

import re
from dataclasses import dataclass, field
from datetime import tzinfo
from decimal import Decimal
from enum import StrEnum, auto
from typing import Self

from gatebot.core.content import Content, File, digest_of
from gatebot.core.jsontext import parse_object
from gatebot.core.manifest import Manifest
from gatebot.core.message import Message, Place
from gatebot.core.packet import Event, Packet, Person, Words
from gatebot.settings import Settings


@dataclass(frozen=True)
class Meta:
    """The record's one row of odds and ends. Positions count entries of decisions.json."""

    workspace: str = ""
    met_decisions: bool = False
    position: int = 0
    published: int = 0
    woke_for: int = 0
    restored_at: float | None = None

    owner: Person | None = None
    pairing_code: str = ""
    bot_id: int | None = None
    destination: Place | None = None
    moved_chats: dict[int, int] = field(default_factory=dict)

    digest_at: float | None = None
    digest_requests: tuple[Place, ...] = ()
    held_cards: int = 0
    told_at: dict[str, float] = field(default_factory=dict)
    slots: dict[str, tuple[int, int]] = field(default_factory=dict)

    def owner_ids(self, settings: Settings) -> tuple[int, ...]:
        return settings.owner_ids or ((self.owner.id,) if self.owner else ())

    def card_place(self, settings: Settings) -> Place | None:
        """With no owner, cards go nowhere."""
        if not (owners := self.owner_ids(settings)):
            return None
        chat_id = settings.chat_id or owners[0]
        return Place(self.moved_chats.get(chat_id, chat_id), settings.thread_id)


@dataclass(frozen=True)
class Revision:
    """Content as it was put to the owner, with what its card says of earlier ones."""

    packet_id: str
    number: int
    created_at: float
    fingerprint: str
    manifest_text: str
    files: tuple[File, ...] = ()
    title: str = ""
    command: tuple[str, ...] = ()
    asked: tuple[Words, ...] = ()
    after_shelving: bool = False
    changes: str = ""
    changes_from_plan: bool = False
    resembles: str = ""
    earlier_decision: str = ""

    def content(self, zone: tzinfo) -> Content:
        fields = parse_object(self.manifest_text)
        return Content(Manifest.parse(fields, zone), fields, self.files, self.fingerprint)

    @property
    def title_key(self) -> str | None:
        return " ".join(re.findall(r"[^\W\d_]+", self.title.casefold())) or None

    @property
    def files_key(self) -> str | None:
        hashes = sorted(file.sha256 for file in self.files if file.size)
        return digest_of(hashes) if hashes else None


@dataclass(frozen=True)
class Logged:
    """An entry of decisions.json as its exact text. One found there at first meeting has no packet."""

    position: int
    text: str
    packet_id: str | None = None
    event: Event | None = None
    at: float | None = None
    waited: float | None = None
    by_owner: bool = False
    # The packet that an entry from before this record names.
    about: str | None = None


@dataclass(frozen=True)
class Approval:
    """`released_by` is the event after which its amount no longer counts against the caps."""

    id: str
    packet_id: str
    revision: int
    at: float
    amount: Decimal | None = None
    currency: str | None = None
    is_plan: bool = False
    words: str = ""
    released_by: Event | None = None

    @classmethod
    def of(cls, packet: Packet) -> Self:
        assert packet.answer
        chosen = f"Chose: {packet.answer.choice}" if packet.answer.choice else ""
        words = "\n".join(filter(None, (chosen, packet.answer.words.text)))
        money = (packet.amount, packet.currency)
        return cls(
            packet.approval, packet.id, packet.revision, packet.answer.at, *money, packet.is_plan, words
        )


@dataclass(frozen=True)
class Card:
    """A packet's card. Once another takes its place, `closed_as` keeps the packet as it then stood.

    `version` rises with each change and `shown` catches up by an edit, once entry `after` is published.
    A `wanted` card is one that the owner asked for, so the hourly cap does not hold it.
    """

    ref: str
    packet_id: str
    revision: int
    queued: bool = True
    wanted: bool = False
    urgent: bool = False
    may_ring: bool = True
    due_at: float = 0
    attempts: int = 0
    parts_sent: int = 0
    undelivered: tuple[str, ...] = ()
    posted_at: float | None = None
    version: int = 0
    shown: int = 0
    edited_at: float = 0
    after: int = 0
    closed_as: Packet | None = None
    moved: bool = False

    @property
    def is_current(self) -> bool:
        return self.closed_as is None

    @property
    def is_stale(self) -> bool:
        return self.posted_at is not None and self.shown != self.version


class Role(StrEnum):
    CARD = auto()
    # Any other message of the bot's about a card or a question.
    NOTE = auto()
    OWNER = auto()


@dataclass(frozen=True)
class Link:
    """Ties a message in the chat to the card or question that it concerns."""

    chat_id: int
    message_id: int
    role: Role
    card: str = ""
    question: str = ""
    text: str = ""
    album: str = ""


class Topic(StrEnum):
    CHANGE = auto()
    MEANING = auto()
    WHICH_CARD = auto()
    UNDO = auto()
    SHELVE_ALL = auto()


@dataclass(frozen=True)
class Question:
    """Something that the bot asked an owner. `targets` are packets, each at the turn it was asked about."""

    ref: str
    topic: Topic
    owner_id: int
    at: float
    targets: tuple[tuple[str, int], ...]
    words: Words = field(default_factory=Words)
    is_open: bool = True


@dataclass(frozen=True)
class OutboxMessage:
    """A message waiting to be sent. With no `place`, it goes where the cards go.

    A letter with a `slot` takes the place of the last one sent with that slot.
    """

    ref: str
    message: Message
    place: Place | None = None
    reply_to: int | None = None
    edits: int | None = None
    picture_base64: str = ""
    silent: bool = False
    urgent: bool = False
    slot: str = ""
    card: str = ""
    question: str = ""
    after: int = 0
    due_at: float = 0
    attempts: int = 0


@dataclass(frozen=True)
class Seen:
    """An update that was taken. `deferred` holds one whose attachment has yet to be fetched."""

    key: str
    at: float
    deferred: str | None = None


@dataclass(frozen=True)
class Watched:
    packet_id: str
    paths: tuple[str, ...]
    stamp: int
