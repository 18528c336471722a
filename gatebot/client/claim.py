"""Taking up an approval, once, on a verified copy of what was approved."""

import secrets
from dataclasses import dataclass, replace
from pathlib import Path

from gatebot.client.desk import Desk
from gatebot.core.content import Content
from gatebot.core.decision import Entry
from gatebot.core.errors import PacketError
from gatebot.core.evidence import Evidence, as_of_now
from gatebot.core.lifecycle import Ticket
from gatebot.core.manifest import MANIFEST
from gatebot.core.packet import Packet, State
from gatebot.core.times import from_utc_text
from gatebot.workspace.layout import CLAIMS
from gatebot.workspace.tickets import Holder


@dataclass(frozen=True)
class Claim:
    packet: Packet
    entry: Entry
    path: Path


def claim(desk: Desk, packet_id: str) -> Claim | Packet:
    """The claim, or the packet in the state that refused it."""
    reading = desk.packets.read(packet_id)
    packet = desk.look(packet_id, reading)
    if packet.state is not State.APPROVED:
        return packet
    assert reading.content
    entry = desk.approval(packet)
    copy = f"{CLAIMS}/{packet.approval}-{secrets.token_hex(3)}"
    won = False
    try:
        if not _copy(desk, packet_id, reading.content, copy):
            return replace(packet, state=State.CHANGED)
        # After a copy that may have been slow. A plan's text never lapses, but the right to claim it does.
        ends = reading.content.manifest.claimable_until(from_utc_text(entry["at_utc"]))
        if desk.clock() >= (from_utc_text(entry["expires_utc"]) if entry["expires_utc"] else ends):
            return replace(packet, state=State.EXPIRED)
        won = desk.tickets.take(packet.approval, Holder(Ticket.CLAIMED))
    finally:
        if not won:
            desk.folder.remove(copy)
    if won:
        return Claim(packet, entry, desk.folder.root / copy)
    lost = as_of_now(packet, Evidence(ticket=desk.tickets.holder(packet.approval).ticket), desk.clock())
    return replace(lost, state=State.UNCONFIRMED) if lost.state is State.APPROVED else lost


def _copy(desk: Desk, packet_id: str, content: Content, target: str) -> bool:
    """Whether every byte that went into the copy was the approved one."""
    desk.folder.write(f"{target}/{MANIFEST}", content.manifest_text.encode(), durable=False)
    try:
        for file in content.files:
            with desk.folder.replacing(f"{target}/{file.path}", durable=False) as copy:
                if not desk.packets.copy(packet_id, file, copy):
                    return False
    except PacketError:
        return False
    return True
