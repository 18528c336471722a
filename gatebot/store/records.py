"""Rows about the bot, its workspaces, and what was put to the owner and decided."""

import re
from dataclasses import dataclass, field
from datetime import tzinfo
from decimal import Decimal
from typing import Self

from gatebot.core.content import Content, File, digest_of
from gatebot.core.jsontext import parse_object
from gatebot.core.manifest import Manifest
from gatebot.core.message import Place
from gatebot.core.packet import (
    CarriedOut,
    Event,
    Outcome,
    Packet,
    PacketKey,
    Person,
    State,
    Words,
)
from gatebot.settings import Settings

# Two revisions resemble each other if they share one of these. The surest comes first.
LIKENESS = ("fingerprint", "files_key", "summary_key", "title_key")


@dataclass(frozen=True)
class Meta:
    """The record's one row of odds and ends. `workspace` is the first workspace's path."""

    workspace: str = ""

    owner: Person | None = None
    pairing_code: str = ""
    bot_id: int | None = None
    destination: Place | None = None
    moved_chats: dict[int, int] = field(default_factory=dict)

    digest_at: float | None = None
    digest_requests: tuple[Place, ...] = ()
    # The repeats that were not sent since the last digest, by "workspace/id" of what they repeat.
    repeats: dict[str, int] = field(default_factory=dict)
    # Who paused all workspaces, so that one added meanwhile starts paused.
    all_paused_by: Person | None = None
    held_cards: int = 0
    # A checksum of the caps and the month that the open cards were last checked against.
    caps_on_cards: int = 0
    # When, in the last hour, a waiting call's card passed the hourly cap.
    calls_sent_ahead: tuple[float, ...] = ()
    # The first workspace's name as its open cards show it.
    name_on_cards: str = ""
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
class Registration:
    """A workspace as the owner gave it. `gatebot workspace` writes these rows, even while the bot runs."""

    id: str
    name: str
    path: str
    is_removed: bool = False


@dataclass(frozen=True)
class Progress:
    """How far the bot has got with a workspace. Positions count the entries of its decisions.json."""

    workspace: str
    # When the bot first met that file.
    met_at: float | None = None
    position: int = 0
    published: int = 0
    woke_for: int = 0
    # When the bot last undid an edit to that file.
    restored_at: float | None = None
    # The record came from a backup, so claims made since are unknown.
    is_from_backup: bool = False
    # Format version 1 kept approvals in the workspace, and these have yet to be taken over.
    has_tickets: bool = False
    is_closed: bool = False
    # For one that was removed: the workspace that was later added with its folder or its name.
    successor: str | None = None
    # The workspaces whose entries its folder held when it was added.
    came_from: tuple[str, ...] = ()
    paused_at: float | None = None
    # Who last paused or resumed it, while that has yet to become an entry.
    pause_to_log: Person | None = None

    @property
    def has_unpublished(self) -> bool:
        return self.published < self.position


@dataclass(frozen=True)
class Revision:
    """Content as it was put to the owner, with what its card says of earlier ones."""

    workspace: str
    packet_id: str
    number: int
    created_at: float
    fingerprint: str
    manifest_text: str
    files: tuple[File, ...] = ()
    title: str = ""
    # Only its start, to find what it resembles.
    summary: str = ""
    command: tuple[str, ...] = ()
    asked: tuple[Words, ...] = ()
    after_shelving: bool = False
    changes: str = ""
    changes_from_plan: bool = False
    resembles: str = ""
    earlier_decision: str = ""
    fingerprint_version: int = 1
    carried_out: CarriedOut | None = None
    content_key: str = ""

    def content(self, zone: tzinfo) -> Content:
        fields = parse_object(self.manifest_text)
        return Content(
            Manifest.parse(fields, zone, self.fingerprint_version),
            fields,
            self.files,
            self.fingerprint,
            self.fingerprint_version,
        )

    def is_like(self, other: Self) -> bool:
        return any(getattr(self, key) and getattr(self, key) == getattr(other, key) for key in LIKENESS)

    @property
    def title_key(self) -> str | None:
        return _words_of(self.title)

    @property
    def summary_key(self) -> str | None:
        words = _words_of(self.summary)
        return digest_of(words) if words else None

    @property
    def files_key(self) -> str | None:
        hashes = sorted(file.sha256 for file in self.files if file.size)
        return digest_of(hashes) if hashes else None


def _words_of(text: str) -> str | None:
    return " ".join(re.findall(r"[^\W\d_]+", text.casefold())) or None


@dataclass(frozen=True)
class EntryRow:
    """An entry of decisions.json as its exact text. One found there at first meeting has no packet."""

    workspace: str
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
    """`released_by` is the event after which its amount no longer counts against the caps.

    `claimed_by` names the request or the action that spent it.
    """

    id: str
    workspace: str
    packet_id: str
    revision: int
    at: float
    amount: Decimal | None = None
    currency: str | None = None
    is_plan: bool = False
    words: str = ""
    released_by: Event | None = None
    agent: str = ""
    claimed_by: str | None = None
    # What a run last reported of it.
    outcome: Outcome | None = None
    note: str = ""
    spent: Decimal | None = None
    title: str = ""
    by: str = ""
    by_id: int | None = None
    is_by_delegate: bool = False
    # Where two had to approve: the first of them.
    also_by: str = ""
    also_by_id: int | None = None
    standing: str | None = None
    # The fingerprint of the owner's version.
    amended_to: str | None = None
    # Its packet's last state and event while this was its approval, and when that was.
    state: State | None = None
    event: Event | None = None
    since: float | None = None
    # A restore lost this plan, or one that had taken its place.
    is_lost: bool = False

    @property
    def counted(self) -> Decimal | None:
        """What the caps count: the larger of what was approved and what was spent."""
        return max((amount for amount in (self.amount, self.spent) if amount is not None), default=None)

    @property
    def packet_key(self) -> PacketKey:
        return PacketKey(self.workspace, self.packet_id)

    @classmethod
    def of(cls, packet: Packet) -> Self:
        assert packet.answer
        chosen = f"Chose: {packet.answer.choice}" if packet.answer.choice else ""
        words = "\n".join(filter(None, (chosen, packet.answer.words.text)))
        first = packet.answer.also_by
        return cls(
            id=packet.approval,
            packet_id=packet.id,
            revision=packet.revision,
            at=packet.answer.at,
            amount=packet.approved_amount,
            currency=packet.currency,
            is_plan=packet.is_plan,
            words=words,
            workspace=packet.workspace,
            agent=packet.agent,
            title=packet.title,
            by=packet.answer.by.name,
            by_id=packet.answer.by.id,
            is_by_delegate=packet.answer.by.role == "delegate",
            also_by=first.name if first else "",
            also_by_id=first.id if first else None,
            standing=packet.answer.standing,
            amended_to=packet.amendment.fingerprint if packet.amendment else None,
            state=packet.state,
            event=packet.event,
            since=packet.since,
        )


@dataclass(frozen=True)
class Watched:
    workspace: str
    packet_id: str
    paths: tuple[str, ...]
    stamp: int
