"""Giving, using and ending standing approvals. Each use passes the same checks as a tap."""

import secrets
from dataclasses import replace

from gatebot.core.content import Content
from gatebot.core.packet import Answer, Event, Packet, PacketKey, Person, State
from gatebot.core.rights import Act
from gatebot.core.standing import SPANS, SPANS_FOR_CALLS, Standing
from gatebot.service.cards import show_standing_use
from gatebot.service.decide import Reason, Refusal, decide, remove_standing
from gatebot.service.lookup import current
from gatebot.service.outbox import post
from gatebot.service.team import allowed, takes_two
from gatebot.service.unit import Unit
from gatebot.service.workspaces import Workspace


async def spans_on_offer(unit: Unit, packet: Packet) -> tuple[int, ...]:
    """For how many seconds it can be approved for a while. Only a call, or what was approved before, can."""
    if packet.state is not State.WAITING or packet.expects or not packet.is_work:
        return ()
    if await takes_two(unit, packet):
        return ()
    content = await unit.latest_content(packet)
    if content.call:
        return () if content.call.has_input else SPANS_FOR_CALLS
    if await unit.tx.approvals.was_approved(packet, content.key):
        return SPANS
    return ()


async def approve_for_a_while(
    unit: Unit, key: PacketKey, turn: int, answer: Answer, span: int
) -> Packet | Refusal:
    """Approves the packet, as the first use of a new standing approval."""
    packet = await current(unit, key)
    if turn == packet.turn and span not in await spans_on_offer(unit, packet):
        return Refusal(Reason.NOT_OFFERED, packet)
    name = f"standing-{secrets.token_hex(4)}"
    approved = await decide(unit, key, turn, Event.APPROVE, replace(answer, standing=name))
    if isinstance(approved, Refusal):
        return approved
    content = await unit.latest_content(packet)
    same = content.key
    # Two for one content would let it through twice a day.
    for earlier in await unit.tx.standing.for_content(packet.workspace, same):
        await unit.tx.standing.delete(earlier.id)
    standing = Standing(
        id=name,
        workspace=packet.workspace,
        content_key=same,
        title=packet.title,
        by=answer.by,
        given_at=unit.now,
        until=unit.now + span,
        amount=packet.amount,
        currency=packet.currency,
        choice=answer.choice,
        command=_command(unit, packet),
        last_used_at=unit.now,
        is_call=bool(packet.call_via),
        commits=_commits(content),
    )
    await unit.tx.standing.put(standing)
    return approved


async def use_standing_approval(unit: Unit, packet: Packet) -> bool:
    """Answers a packet that waits, if one covers it. If not, the owner gets its card."""
    standing, content = await unit.standing_for(packet), await unit.latest_content(packet)
    if not standing or not standing.covers(content, _command(unit, packet), unit.now, unit.zone):
        return False
    answer = Answer(standing.by, unit.now, choice=standing.choice, standing=standing.id)
    approved = await decide(unit, packet.key, packet.turn, Event.APPROVE, answer)
    if isinstance(approved, Refusal):
        return False
    await unit.tx.standing.put(replace(standing, last_used_at=unit.now, commits=_commits(content)))
    await show_standing_use(unit.tx, approved)
    return True


async def use_for_caller(unit: Unit, key: PacketKey) -> None:
    """A pause or a hold may have kept a standing approval from a call when that was filed."""
    packet = await unit.tx.packets.get(*key)
    if packet and packet.call_via and packet.state is State.WAITING:
        await use_standing_approval(unit, packet)


async def end_standing_approval(unit: Unit, name: str, by: Person) -> Standing | None:
    """Returns it, or None if it had already ended. Approvals that it has given stay."""
    standing = await unit.tx.standing.get(name)
    if not standing or not await allowed(unit, by.id, Act.MANAGE):
        return None
    await remove_standing(unit, standing)
    return standing


async def end_those_that_take_two(unit: Unit, workspace: Workspace) -> None:
    """At a start, since the rules may be new."""
    if not unit.team.second_approvals:
        return
    for standing in await unit.tx.standing.in_force(unit.now):
        if standing.workspace != workspace.id:
            continue
        last = await unit.tx.approvals.last_under(standing.id)
        if not last:
            continue
        packet = await unit.tx.packets.require(*last.packet_key)
        if await takes_two(unit, replace(packet, amount=standing.amount, currency=standing.currency)):
            await remove_standing(unit, standing)
            await post(unit.tx, unit.message("team.standing_ended", standing=standing), silent=True)


def _commits(content: Content) -> tuple[str, ...]:
    return tuple(push.commit for push in content.call.pushes) if content.call else ()


def _command(unit: Unit, packet: Packet) -> tuple[str, ...]:
    action = unit.service.policy.actions.get(packet.action)
    return action.command if action else ()
