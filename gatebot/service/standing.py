"""Giving, using and ending standing approvals. Each use passes the same checks as a tap."""

import secrets
from dataclasses import replace

from gatebot.core.packet import Answer, Event, Packet, PacketKey, Person, State
from gatebot.core.standing import SPANS, SPANS_FOR_CALLS, Standing
from gatebot.service.cards import bring_back
from gatebot.service.decide import Reason, Refusal, decide, is_owner
from gatebot.service.lookup import current
from gatebot.service.unit import Unit


async def spans_on_offer(unit: Unit, packet: Packet) -> tuple[int, ...]:
    """For how many seconds it can be approved for a while. Only a call, or what was approved before, can."""
    if packet.state is not State.WAITING or packet.expects or not packet.is_work:
        return ()
    if packet.call_via:
        return SPANS_FOR_CALLS
    key = (await unit.latest_content(packet)).key
    if await unit.tx.approvals.was_approved(packet, key):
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
    same = (await unit.latest_content(packet)).key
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
    )
    await unit.tx.standing.put(standing)
    return approved


async def use_standing_approval(unit: Unit, packet: Packet) -> None:
    """Answers a packet that has just been asked, if one covers it. If not, the owner gets its card."""
    standing, content = await unit.standing_for(packet), await unit.latest_content(packet)
    if not standing or not standing.covers(content, _command(unit, packet), unit.now, unit.zone):
        return
    answer = Answer(standing.by, unit.now, choice=standing.choice, standing=standing.id)
    approved = await decide(unit, packet.key, packet.turn, Event.APPROVE, answer)
    if isinstance(approved, Packet):
        await unit.tx.standing.put(replace(standing, last_used_at=unit.now))
        await bring_back(unit.tx, approved, may_ring=False)


async def end_standing_approval(unit: Unit, name: str, by: Person) -> Standing | None:
    """Returns it, or None if it had already ended. Approvals that it has given stay."""
    standing = await unit.tx.standing.get(name)
    if not standing or not is_owner(unit, by.id):
        return None
    await unit.tx.standing.delete(name)
    return standing


def _command(unit: Unit, packet: Packet) -> tuple[str, ...]:
    action = unit.service.policy.actions.get(packet.action)
    return action.command if action else ()
