"""A card as the record has it."""

import asyncio
from dataclasses import replace

from gatebot.core.packet import Packet, State
from gatebot.core.rights import Act
from gatebot.service.amend import amendable
from gatebot.service.caps import check_caps
from gatebot.service.standing import spans_on_offer
from gatebot.service.team import delegates_who_may, takes_two
from gatebot.service.unit import Service, Unit
from gatebot.store.cards import Card
from gatebot.store.conversation import Target
from gatebot.store.records import Revision
from gatebot.telegram.outbound.card import CardView
from gatebot.telegram.outbound.parts import can_deliver

_SMALL = 4096


async def view_of(unit: Unit, card: Card) -> CardView:
    tx = unit.tx
    packet = card.closed_as or await tx.packets.require(*card.packet_key)
    revision = await tx.revisions.require(*card.packet_key, card.revision)
    is_open = card.is_current and packet.state is State.WAITING
    too_large_or_empty = (file.path for file in revision.files if not can_deliver(file))
    command, edited_texts = revision.command, {}
    if amendment := packet.amendment or (packet.first.amendment if packet.first else None):
        # A restore may have lost it, and the agent's command is not the one that was approved.
        amended = await tx.amendments.get(*packet.key, card.revision, amendment.fingerprint)
        command = amended.command if amended else ()
        for file in amended.files if amended else ():
            if file.path in amendment.edited:
                edited_texts[file.path] = unit.service.snapshots.text(file) or ""
    needs_two = is_open and await takes_two(unit, packet)
    delegates = (
        tuple(await delegates_who_may(unit, Act.ANSWER if packet.expects else Act.APPROVE, packet))
        if is_open
        else ()
    )
    ways = None
    if is_open and any(Target.of(packet) in prompt.targets for prompt in await tx.dialogs.open_prompts()):
        ways = await amendable(unit, packet)
    similar, is_revised_away = await _similar(unit, revision) if is_open else (None, False)
    place = tx.meta.card_place(unit.settings)
    view = CardView(
        ref=card.ref,
        packet=packet,
        content=unit.content(revision),
        command=command,
        asked=revision.asked,
        after_shelving=revision.after_shelving,
        changes=revision.changes,
        changes_from_plan=revision.changes_from_plan,
        resembles=similar,
        resembles_earlier_version=is_revised_away,
        earlier_decision=revision.earlier_decision,
        caps=await check_caps(unit, packet) if is_open else None,
        undelivered=(*too_large_or_empty, *card.undelivered),
        undo_window=unit.settings.undo_window,
        carried_out=revision.carried_out,
        offers_standing=is_open and bool(await spans_on_offer(unit, packet)),
        caller_waits=is_open and packet.caller_waits(unit.now) and not needs_two,
        takes_two=needs_two,
        only_delegates=delegates if len(delegates) < len(unit.team.delegates) else None,
        is_paused=await unit.is_paused(card.workspace),
        is_closed=not card.is_current,
        is_moved=card.moved,
        is_removed=unit.workspace_of(packet).is_removed,
        is_in_group=place is not None and place.chat_id < 0,
        edited_texts=edited_texts,
        ways=ways,
        is_small=not revision.files and len(revision.manifest_text) + len(revision.changes) < _SMALL,
    )
    if packet.call_via and packet.approval and packet.answer and (name := packet.answer.standing):
        standing = await tx.standing.get(name)
        until = standing.until if standing and standing.until > unit.now and card.is_current else None
        view = replace(view, standing_uses=await tx.approvals.count_under(name), standing_until=until)
    return _with_withheld(unit.service, view)


async def _similar(unit: Unit, revision: Revision) -> tuple[Packet | None, bool]:
    """The packet that it resembled, and whether that one has since been revised into something else."""
    packet = await unit.tx.packets.get(revision.workspace, revision.resembles) if revision.resembles else None
    # In a workspace that was added again, it may never have been put to the owner.
    if not packet or not packet.revision:
        return None, False
    return packet, not revision.is_like(await unit.latest_revision(packet))


async def scanned(service: Service, view: CardView) -> CardView:
    """For use outside a transaction: files kept before the bot's last start are not scanned yet."""
    await asyncio.to_thread(service.snapshots.scan, view.content)
    return _with_withheld(service, view)


def _with_withheld(service: Service, view: CardView) -> CardView:
    if not view.content.files:
        return view
    withheld = tuple(file.path for file in view.content.files if service.snapshots.is_withheld(file))
    others = (path for path in view.undelivered if path not in (*view.withheld, *withheld))
    return replace(view, withheld=withheld, undelivered=(*dict.fromkeys(others), *withheld))
