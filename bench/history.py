"""A long history, made by the bot's own ledger."""

import json
import time
from pathlib import Path

from gatebot.workspace.tickets import Holder

from gatebot.core.lifecycle import Ticket
from gatebot.core.packet import Answer, Event, Packet, Person, Receipt
from gatebot.core.times import DAY
from gatebot.daemon.startup import open_gate
from gatebot.runtime.clock import Clock
from gatebot.service.ledger import Ledger
from gatebot.service.outbox import mark_posted
from gatebot.settings import Settings
from gatebot.store.records import Link, Role, Watched
from gatebot.sync.publisher import Publisher


def write_packet(folder: Path, status: str = "awaiting_owner") -> None:
    folder.mkdir(exist_ok=True)
    summary = f"Run {folder.name} for one week. Last month's version brought in 41 orders."
    manifest = {"title": f"Launch {folder.name}", "summary": summary, "amount": "25.00", "currency": "USD"}
    (folder / "manifest.json").write_text(json.dumps(manifest | {"topic": "launch", "status": status}))


async def add_finished(settings: Settings, count: int) -> None:
    """Packets that were approved, claimed and done three days ago, and that the bot has read since."""
    async with open_gate(settings, Clock(lambda: time.time() - 3 * DAY)) as gate:
        publisher = Publisher(gate)
        await publisher.load()
        async with gate.store.transaction() as tx:
            ledger = Ledger(gate, tx)
            answer = Answer(Person(settings.owner_ids[0], "Owner"), ledger.now)
            await tx.remember(digest_at=ledger.now)
            for number in range(count):
                name = f"finished-{number}"
                write_packet(gate.folder.root / "packets" / name)
                (gate.folder.root / "packets" / name / "post.md").write_text(f"The text of post {number}.")
                await ledger.settle(Packet(name), gate.packets.read(name))
                card = await tx.cards.current(name)
                assert card
                await mark_posted(tx, Link(0, number, Role.NOTE, card.ref), ledger.now)
                packet = await ledger.answer(await tx.packets.require(name), Event.APPROVE, answer)
                assert packet
                gate.tickets.take(packet.approval, Holder(Ticket.CLAIMED))
                await ledger.settle(packet, receipt=Receipt(packet.approval, note="It is live."))
                write_packet(gate.folder.root / "packets" / name, "done")
                await ledger.settle(await tx.packets.require(name), gate.packets.read(name))
                await tx.watches.put(Watched(name, *gate.packets.watch(name, gate.packets.survey(name))))
        await publisher.publish()
