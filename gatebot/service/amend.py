"""What the owner may change in a packet before approving it, and what those changes come to."""

import asyncio
from dataclasses import dataclass, field, replace
from typing import BinaryIO

from gatebot.core.actions import shown_command
from gatebot.core.amending import Edits, amended, amendment_of
from gatebot.core.caps import CapCheck
from gatebot.core.content import Content, File
from gatebot.core.money import MAX_AMOUNT
from gatebot.core.packet import Amendment, Packet, State
from gatebot.core.secrets import mask_if_sure
from gatebot.core.text import visible, width
from gatebot.service.caps import check_caps
from gatebot.service.unit import Unit

# So that the text fits one message, both ways.
MAX_TEXT = 3500
PICK_FROM = range(2, 21)


@dataclass(frozen=True)
class Amendable:
    """`texts` are the files that can be edited, each with its text. `files` are those to pick from."""

    amount: bool = False
    texts: dict[str, str] = field(default_factory=dict)
    files: tuple[str, ...] = ()

    def allows(self, edits: Edits) -> bool:
        if edits.amount is not None and not (self.amount and 0 <= edits.amount < MAX_AMOUNT):
            return False
        if edits.picked is not None and not (edits.picked and set(edits.picked) <= set(self.files)):
            return False
        return all(path in self.texts and text.strip() for path, text in edits.texts.items())


@dataclass(frozen=True)
class AmendedContent:
    """What an approval with some edits would cover, and how its amount stands against the caps."""

    original: Content
    content: Content
    caps: CapCheck


async def amendable(unit: Unit, packet: Packet) -> Amendable:
    if packet.state is not State.WAITING or packet.expects or packet.call_via:
        return Amendable()
    content = await unit.latest_content(packet)
    action = unit.service.policy.actions.get(packet.action)
    takes_amount = not packet.action or (action is not None and "amount" in action.placeholders)
    texts = {}
    for file in content.files:
        text = unit.service.snapshots.text(file) if file.size <= 4 * MAX_TEXT else None
        if not text or not text.strip() or width(text) > MAX_TEXT:
            continue
        # Text with hidden characters or a secret would not come back from the chat as it was.
        if mask_if_sure(text) == text and visible(text) == text.replace("\r\n", "\n"):
            texts[file.path] = text
    files = tuple(file.path for file in content.files) if len(content.files) in PICK_FROM else ()
    return Amendable(packet.amount is not None and takes_amount, texts, files)


async def preview(unit: Unit, packet: Packet, edits: Edits) -> AmendedContent:
    original = await unit.latest_content(packet)
    content = amended(packet.id, original, edits, unit.zone)
    caps = await check_caps(unit, replace(packet, amendment=amendment_of(original, content)))
    return AmendedContent(original, content, caps)


async def keep_amendment(unit: Unit, packet: Packet, edits: Edits) -> Amendment | None:
    """Stores the owner's version. None if the edits change nothing."""
    revision = await unit.latest_revision(packet)
    original = unit.content(revision)
    content = amended(packet.id, original, edits, unit.zone)
    if content is original:
        return None

    def write_text(file: File, target: BinaryIO) -> bool:
        return file.path in edits.texts and bool(target.write(edits.texts[file.path].encode()))

    if edits.texts:
        await asyncio.to_thread(unit.service.snapshots.keep, content, write_text)
    actions = unit.service.policy.actions
    await unit.tx.amendments.put(
        replace(
            revision,
            fingerprint=content.fingerprint,
            manifest_text=content.manifest_text,
            files=content.files,
            command=shown_command(actions, content.manifest) if packet.action in actions else (),
        )
    )
    return amendment_of(original, content)
