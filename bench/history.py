"""A long history, made by the bot's own use cases."""

import json
import time
from pathlib import Path

from gatebot.core.packet import FIRST_WORKSPACE, Answer, Event, Packet, PacketKey, Person, Report
from gatebot.core.times import DAY
from gatebot.daemon.serve import open_bot
from gatebot.runtime.clock import Clock
from gatebot.service.caps import refresh_under_new_caps
from gatebot.service.cards import mark_posted, note_shown
from gatebot.service.decide import decide
from gatebot.service.report import take_report
from gatebot.service.take_in import take_in
from gatebot.service.unit import Unit
from gatebot.service.workspaces import Workspace
from gatebot.settings import Settings
from gatebot.store.conversation import Link, Role
from gatebot.telegram.destination import follow_destination


def write_packet(folder: Path, status: str = "awaiting_owner") -> None:
    folder.mkdir(exist_ok=True)
    summary = f"Run {folder.name} for one week. Last month's version brought in 41 orders."
    manifest = {"title": f"Launch {folder.name}", "summary": summary, "amount": "25.00", "currency": "USD"}
    manifest |= {"topic": "launch", "agent": "ci", "status": status}
    (folder / "manifest.json").write_text(json.dumps(manifest))


async def add_history(settings: Settings, finished: int, waiting: int) -> None:
    """Packets that were approved and done three days ago, and packets that were sent then."""
    age = 0.0

    def then() -> float:
        return time.time() - age

    async with open_bot(settings, Clock(then, then)) as bot:
        workspace = bot.service.workspaces[FIRST_WORKSPACE]
        async with bot.service.begin() as unit:
            # As a bot that has been running has done, or its first start would go over every card.
            await follow_destination(unit)
            await refresh_under_new_caps(unit)
        age = 3 * DAY
        async with bot.service.begin() as unit:
            await unit.tx.remember(digest_at=unit.now)
            for number in range(finished):
                packet = await _send(unit, workspace, f"finished-{number}", number)
                await _finish(unit, workspace, packet)
            for number in range(waiting):
                await _send(unit, workspace, f"waiting-{number}", finished + number)
        await bot.workspaces.workers[FIRST_WORKSPACE].publisher.publish()


async def _send(unit: Unit, workspace: Workspace, name: str, number: int) -> Packet:
    folder = workspace.folder.root / "packets" / name
    write_packet(folder)
    (folder / "post.md").write_text(f"The text of post {number}.")
    key = await _read(unit, workspace, name)
    card = await unit.tx.cards.current(key)
    assert card
    await mark_posted(unit.tx, Link(0, number, Role.NOTE, card.ref), unit.now)
    await _show(unit, key)
    return await unit.tx.packets.require(*key)


async def _finish(unit: Unit, workspace: Workspace, packet: Packet) -> None:
    answer = Answer(Person(unit.settings.owner_ids[0], "Owner"), unit.now)
    approved = await decide(unit, packet.key, packet.turn, Event.APPROVE, answer)
    assert isinstance(approved, Packet)
    await take_report(unit, workspace, Report(approved.approval, note="It is live."))
    write_packet(workspace.folder.root / "packets" / packet.id, "done")
    await _show(unit, await _read(unit, workspace, packet.id))


async def _show(unit: Unit, key: PacketKey) -> None:
    card = await unit.tx.cards.current(key)
    assert card
    await note_shown(unit, card)


async def _read(unit: Unit, workspace: Workspace, name: str) -> PacketKey:
    key, survey = PacketKey(workspace.id, name), workspace.packets.survey(name)
    reading = workspace.packets.read_surveyed(name, survey)
    await take_in(unit, key, await unit.tx.packets.get(*key), reading, survey.watch)
    return key
