"""What a use case works with: one transaction, one moment, and the bot's rules."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from datetime import tzinfo
from functools import cached_property
from typing import Protocol

from nacl.signing import SigningKey

from gatebot.core.content import Content
from gatebot.core.message import Message
from gatebot.core.packet import Packet, PacketKey
from gatebot.core.rights import Team
from gatebot.core.secrets import is_secret_variable, keep_secret
from gatebot.core.standing import Standing
from gatebot.runtime.clock import Clock
from gatebot.runtime.hearing import Hearing
from gatebot.service.attachments import Attachments
from gatebot.service.workspaces import Workspace, Workspaces
from gatebot.settings import Settings
from gatebot.store.database import Store, Transaction
from gatebot.store.policy import Policy
from gatebot.store.records import Revision
from gatebot.store.snapshots import Snapshots

_SIZE = 32
# Past this many characters in all, the oldest go, since parsed JSON takes many times its own size.
_ROOM = 2**20


def own_secrets(settings: Settings, policy: Policy, key: SigningKey) -> tuple[str, ...]:
    """For `mask`: those that no packet has a reason to hold."""
    values = (value for name, value in policy.secret_variables if is_secret_variable(name, value))
    return (*settings.secrets, key.encode().hex(), *values)


class Messages(Protocol):
    """Words a message for the owner. The chat's side of the bot provides this."""

    def message(self, template: str, /, **values: object) -> Message: ...

    def with_open_cards_button(self, message: Message) -> Message: ...

    def with_tell_again_buttons(self, message: Message, ref: str, workspace: str) -> Message: ...


class ContentCache:
    """The latest revisions, so that a manifest is parsed once on its way to a card."""

    def __init__(self) -> None:
        self._kept: dict[tuple[str, str, int], tuple[Revision, Content]] = {}

    def add(self, revision: Revision, content: Content) -> None:
        self._kept[revision.workspace, revision.packet_id, revision.number] = (revision, content)
        while len(self._kept) > 1 and (len(self._kept) > _SIZE or self._size() > _ROOM):
            del self._kept[next(iter(self._kept))]

    def find(self, key: PacketKey, number: int, fingerprint: str) -> Content | None:
        kept = self._kept.get((*key, number))
        # A transaction that was rolled back may have left other content under the same number.
        if kept and kept[0].fingerprint == fingerprint:
            return kept[1]
        return None

    def get(self, revision: Revision, zone: tzinfo) -> Content:
        key = PacketKey(revision.workspace, revision.packet_id)
        if not (content := self.find(key, revision.number, revision.fingerprint)):
            content = revision.content(zone)
            self.add(revision, content)
        return content

    def _size(self) -> int:
        return sum(len(revision.manifest_text) for revision, _ in self._kept.values())


@dataclass(frozen=True)
class Service:
    store: Store
    clock: Clock
    hearing: Hearing
    settings: Settings
    policy: Policy
    key: SigningKey
    snapshots: Snapshots
    attachments: Attachments
    workspaces: Workspaces
    messages: Messages
    contents: ContentCache = field(default_factory=ContentCache)
    # When the caller that waits for each call last asked. It asks too often for that to be stored.
    callers: dict[PacketKey, float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        keep_secret(self.own_secrets)

    @asynccontextmanager
    async def begin(self) -> AsyncIterator["Unit"]:
        async with self.store.transaction() as tx:
            yield Unit(self, tx)

    @property
    def secrets(self) -> list[str]:
        """For `redact`: with every value that an action is given, however ordinary."""
        return [*self.own_secrets, *(value for _, value in self.policy.secret_variables)]

    @cached_property
    def own_secrets(self) -> tuple[str, ...]:
        return own_secrets(self.settings, self.policy, self.key)


class Unit:
    """A unit of work. All that is done with it commits together, or not at all."""

    def __init__(self, service: Service, tx: Transaction) -> None:
        self.service = service
        self.tx = tx
        self.now = service.clock()
        self.settings = service.settings
        self.zone = service.settings.timezone
        self.workspaces = service.workspaces
        self.message = service.messages.message

    def undo_window_of(self, packet: Packet) -> float:
        return 0 if packet.is_immediate else self.settings.undo_window

    @property
    def team(self) -> Team:
        policy = self.service.policy
        return Team(self.tx.meta.owner_ids(self.settings), policy.delegates, policy.second_approval)

    def workspace_of(self, packet: Packet) -> Workspace:
        return self.workspaces[packet.workspace]

    def content(self, revision: Revision) -> Content:
        return self.service.contents.get(revision, self.zone)

    async def latest_revision(self, packet: Packet) -> Revision:
        return await self.tx.revisions.require(*packet.key, packet.revision)

    async def approved_content(self, packet: Packet) -> Content | None:
        """What its approval covers. An amendment that was made after a backup is lost with a restore."""
        if not packet.amendment:
            return await self.latest_content(packet)
        owners = await self.tx.amendments.get(*packet.key, packet.revision, packet.amendment.fingerprint)
        return owners.content(self.zone) if owners else None

    async def standing_for(self, packet: Packet) -> Standing | None:
        """The standing approval that is in force for this packet's content."""
        if not packet.revision:
            return None
        content = await self.latest_content(packet)
        found = await self.tx.standing.for_content(packet.workspace, content.key)
        return next((standing for standing in found if standing.is_for(content, self.now)), None)

    async def is_owner_answering(self, packet: Packet) -> bool:
        dialogs = await self.tx.dialogs.open_at_turn(packet)
        return any(dialog.owner_id in self.team.owners for dialog in dialogs)

    async def is_paused(self, workspace: str) -> bool:
        return (await self.tx.progress.of(workspace)).paused_at is not None

    async def latest_content(self, packet: Packet) -> Content:
        kept = self.service.contents.find(packet.key, packet.revision, packet.fingerprint)
        return kept or self.content(await self.latest_revision(packet))
